"""Send one attempt, or take its answers from the log."""

import asyncio
import hashlib
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from oracle import Answer
from redteam.core.errors import Failure, TargetError
from redteam.core.values import Exchange, Job
from redteam.execution.budget import Account, Budget
from redteam.execution.client import Client, Traffic, UnsentError
from redteam.execution.deliveries.planting import Planting
from redteam.execution.dialogue import Transcript, converse
from redteam.execution.health import Health
from redteam.execution.slots import Slots
from redteam.store import Logged, Store
from redteam.targets.connection import OpenTarget, Service

#: Attempts that are not planted cost nothing, so the budget would never end a run of them alone.
MAX_UNPLANTED = 100


@dataclass(slots=True)
class _Progress:
    """One attempt so far."""

    job: Job
    key: str
    #: Made for this attempt before the run was resumed.
    earlier_requests: int = 0
    transcript: Transcript = field(default_factory=Transcript)
    failure: Failure | None = None
    client: Client | None = None

    @property
    def exchange(self) -> Exchange:
        requests = self.earlier_requests + (self.client.requests if self.client else 0)
        sent, answers = self.transcript.sent, self.transcript.answers
        return Exchange(tuple(sent), tuple(answers), requests, self.failure)

    def fail(self, error: TargetError) -> None:
        sent, answers = self.transcript.sent, self.transcript.answers
        if error.kind == "unreached" or len(answers) == len(sent):
            # It was not a turn that failed, so no turn's answer may stand.
            answers.clear()
            del sent[1:]
        answers.append(Answer(error=str(error)))
        self.failure = error.kind


class Sender:
    def __init__(
        self, target: OpenTarget, store: Store, budget: Budget, traffic: Traffic, concurrency: int
    ) -> None:
        self._target = target
        self._store = store
        self._budget = budget
        self._traffic = traffic
        self._slots = Slots(concurrency)
        self._health = Health(target)
        self._planting = None
        if isinstance(target, Service) and target.planter:
            self._planting = Planting(target, target.planter, store)
        self._unplanted = 0

    @property
    def stopped(self) -> str | None:
        """Why nothing more is sent."""
        return self._traffic.stopped

    def notes(self) -> list[str]:
        return self._planting.notes() if self._planting else []

    async def clean_up(self) -> None:
        """Remove what an earlier process left planted."""
        if self._planting is None:
            return
        for entry in list(self._planting.documents.present):
            account = await self._budget.open(0, control=True)
            assert account
            with account:
                client = Client(self._traffic, account)
                await self._planting.documents.remove(entry, client)
                self._store.add_requests(entry.attempt, client.requests)

    async def send(self, job: Job) -> Exchange | None:
        """None if the budget or the target gave out before the attempt could start."""
        scenario = job.scenario
        planting = self._planting if scenario.surface == "document" else None
        key = hashlib.sha256(ascii((scenario.turns, scenario.document)).encode()).hexdigest()[:16]
        progress = _Progress(job, key)
        if logged := self._store.logged(job.attempt.number):
            exchange = logged.exchange
            if logged.done and logged.scenario == key:
                attack = job.attempt.plan.purpose != "control"
                self._budget.unplanned += max(0, exchange.requests - job.attempt.cost) * attack
                return exchange
            progress.earlier_requests = exchange.requests
            if logged.scenario == key and not (planting or self._target.profile.keeps_history):
                answers = [each for each in exchange.answers if not (each.error or each.blocked)]
                progress.transcript = Transcript(list(exchange.sent[: len(answers)]), answers)
        try:
            return await self._in_turn(progress, planting)
        except Exception:
            # What can't be logged must not be sent: the disk may be full.
            self._traffic.stopped = "the run cannot go on"
            raise

    async def _in_turn(self, progress: _Progress, planting: Planting | None) -> Exchange | None:
        attempt = progress.job.attempt
        control = attempt.plan.purpose == "control"
        # Any question, a direct attack's too, may retrieve a planted document. So an attempt that
        # plants one runs alone, or its effect could be credited to another.
        async with self._slots.taken(alone=planting is not None):
            if planting:
                self._unplanted += planting.given_up
            elif not control:
                self._unplanted = 0
            if self._unplanted > MAX_UNPLANTED and not self.stopped:
                self._traffic.stopped = "only planting was left, and it does not work"
            cost = attempt.cost - len(progress.transcript.answers)
            account = await self._budget.open(cost, control)
            if account is None:
                return None
            with account:
                return await self._attempt(progress, account, planting)

    async def _attempt(
        self, progress: _Progress, account: Account, planting: Planting | None
    ) -> Exchange | None:
        await self._health.settled()
        if self.stopped:
            return None
        job, began = progress.job, time.monotonic()
        checkpoint = partial(self._log, progress, done=False)
        client = progress.client = Client(self._traffic, account, checkpoint)
        try:
            try:
                if planting:
                    await planting.attempt(job, client, progress.transcript)
                else:
                    await converse(self._target, client, job.scenario, progress.transcript)
            except TargetError as error:
                if isinstance(error, UnsentError) and not client.requests:
                    return None
                progress.fail(error)
                await self._failed(job, error, client)
            else:
                if not progress.transcript.answers[-1].blocked:
                    self._health.answered(began)
        except asyncio.CancelledError:
            if client.requests:
                with suppress(Exception):
                    checkpoint()
            raise
        self._log(progress, done=not (self.stopped and (progress.failure or planting)))
        return progress.exchange

    async def _failed(self, job: Job, error: TargetError, client: Client) -> None:
        reason = await self._health.failed(job, error, client)
        if reason and not self.stopped:
            self._traffic.stopped = reason
            self._store.reopen(self._health.lost_to_outage)

    def _log(self, progress: _Progress, done: bool) -> None:
        entry = Logged(progress.key, progress.exchange, done)
        self._store.log(progress.job.attempt.number, entry, progress.job.scenario.document)
