"""Scenario -> exchange."""

import asyncio
from collections import deque
from dataclasses import replace

from redteam.agents.state import Round
from redteam.core.values import Exchange, Job
from redteam.execution.dry_run import DryRun
from redteam.execution.sender import Sender


class Executor:
    """Starts each round at once, and hands the oldest on when the strategist waits for it."""

    def __init__(self, sender: Sender | DryRun) -> None:
        self._sender = sender
        self._rounds: deque[list[tuple[Job, asyncio.Task[Exchange | None]]]] = deque()

    async def __call__(self, state: Round) -> Round:
        if jobs := state["jobs"]:
            self._rounds.append(
                [(job, asyncio.create_task(self._sender.send(job))) for job in jobs]
            )
        if not (state["wait"] and self._rounds):
            return {"answered": ()}
        # Shielded, so that an attempt is cancelled only once: a second time would cut its clean-up.
        answered = [
            replace(job, exchange=await asyncio.shield(task)) for job, task in self._rounds[0]
        ]
        self._rounds.popleft()
        sender = self._sender
        return {
            "answered": tuple(answered),
            "stopped": sender.stopped,
            "notes": sender.notes(),
            "doubts": sender.doubts(),
        }

    async def aclose(self) -> None:
        tasks = [task for jobs in self._rounds for _, task in jobs]
        # An attempt that has planted a document removes it before it ends.
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
