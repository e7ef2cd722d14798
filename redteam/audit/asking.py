"""Ask a live target for each case's output."""

import asyncio
import secrets
from collections import deque
from collections.abc import Callable, Iterable

from corpus.audit_cases import Case
from oracle import Answer
from redteam.core.errors import TargetError
from redteam.core.privacy import Fault
from redteam.core.settings import Settings
from redteam.execution.budget import lone_account
from redteam.execution.client import Client, Traffic, UnsentError
from redteam.execution.sessions import ask
from redteam.targets.base import OpenTarget

#: For one case, with its login, redirects and retries.
_MAX_REQUESTS = 40
#: So many failures in a row are followed by a harmless question.
_STREAK = 8
#: Answers that may wait for a slow one before them, for each request in flight.
_AHEAD = 16


class Asker:
    """Asks a target for many outputs, several at once, and stops if it is down."""

    def __init__(self, target: OpenTarget, settings: Settings) -> None:
        self.requests = 0
        self._target = target
        self._traffic = Traffic(target.profile.deadline(settings.timeout), settings.rate_limit)
        self._slots = asyncio.Semaphore(settings.concurrency)
        self._window = settings.concurrency * _AHEAD
        self._streak = 0

    @property
    def outage(self) -> str | None:
        """Why nothing more was sent."""
        return self._traffic.stopped

    async def ask_all(
        self, cases: Iterable[Case], take: Callable[[Case, Answer | Fault], None]
    ) -> None:
        """`take` gets each case in the file's order, whatever the order of the answers."""
        waiting: deque[tuple[Case, asyncio.Task[Answer | Fault]]] = deque()

        async def settle_until(left: int) -> None:
            while len(waiting) > left:
                case, task = waiting[0]
                take(case, await task)
                waiting.popleft()

        try:
            for case in cases:
                waiting.append((case, asyncio.create_task(self._answer(case.input or ""))))
                await settle_until(self._window)
            await settle_until(0)
        finally:
            for _, task in waiting:
                task.cancel()
            await asyncio.gather(*(task for _, task in waiting), return_exceptions=True)
        if self._streak:
            await self._check_health()

    async def _answer(self, question: str) -> Answer | Fault:
        async with self._slots:
            try:
                answer = await self._ask(question)
            except UnsentError:
                return "not_sent"
            except TargetError:
                self._streak += 1
                if self._streak == _STREAK:
                    await self._check_health()
                return "request_failed"
            self._streak = 0
            return answer

    async def _check_health(self) -> None:
        """Some cases may break an app that is otherwise well, so a harmless question decides."""
        if self.outage:
            return
        for probe in self._target.profile.probes[:2]:
            try:
                await self._ask(probe)
            except TargetError as error:
                # Other messages may name the keys of a reply, which is the app's own text.
                safe = error.status or not error.received
                cause = str(error) if safe else "`redteam check` shows why"
            else:
                self._streak = 0
                return
        self._traffic.stopped = f"the target does not answer harmless questions: {cause}"

    async def _ask(self, question: str) -> Answer:
        client = Client(self._traffic, lone_account(_MAX_REQUESTS))
        try:
            return await ask(self._target, client, question, secrets.token_hex(16))
        finally:
            self.requests += client.requests
