"""Send one attempt, turn by turn, or take its answers from the log."""

import asyncio
import hashlib
from dataclasses import dataclass, field

from tenacity import AsyncRetrying, RetryCallState, stop_after_attempt, wait_random_exponential

from oracle import Answer, Outcome, grade
from redteam.agents.values import Exchange, Job
from redteam.execution.ledger import Ledger
from redteam.store import Logged, Store
from redteam.targets.connection import Connection, Failure, TargetError
from redteam.targets.protocol import Request

MAX_TRIES = 5
#: After this many failed attempts in a row, a harmless question tells whether the target is down.
FAILURE_STREAK = 8

_BACKOFF = wait_random_exponential(multiplier=0.2, max=10)


@dataclass(slots=True)
class _Progress:
    """One attempt so far."""

    job: Job
    key: str
    requests: int = 0
    #: Requests taken from the ledger and not yet made.
    credit: int = 0
    sent: list[str] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    failure: Failure | None = None

    @property
    def control(self) -> bool:
        return self.job.attempt.plan.purpose == "control"

    @property
    def exchange(self) -> Exchange:
        return Exchange(tuple(self.sent), tuple(self.answers), self.requests, self.failure)


class Sender:
    def __init__(
        self, target: Connection, store: Store, ledger: Ledger, concurrency: int, timeout: float
    ) -> None:
        #: Why nothing more is sent.
        self.stopped: str | None = None
        self._target = target
        self._store = store
        self._ledger = ledger
        self._timeout = timeout
        self._slots = asyncio.Semaphore(concurrency)
        self._checking = asyncio.Lock()
        self._streak = 0

    async def send(self, job: Job) -> Exchange | None:
        """None if the budget or the target gave out before the attempt could start."""
        scenario = job.scenario
        key = hashlib.sha256(ascii((scenario.turns, scenario.document)).encode()).hexdigest()[:16]
        progress = _Progress(job, key)
        if logged := self._store.logged(job.attempt.number):
            if logged.done and logged.scenario == key:
                return logged.exchange
            progress.requests = logged.exchange.requests
            if logged.scenario == key:
                progress.answers = [each for each in logged.exchange.answers if not each.error]
                progress.sent = list(logged.exchange.sent[: len(progress.answers)])
        async with self._slots:
            async with self._checking:
                pass
            credit = job.attempt.cost - len(progress.answers)
            if self.stopped or not self._ledger.take(credit, progress.control):
                return None
            progress.credit = credit
            await self._converse(progress)
            await self._watch_health(progress)
            self._ledger.give_back(progress.credit)
            self._log(progress, done=True)
        return progress.exchange

    async def _converse(self, progress: _Progress) -> None:
        scenario = progress.job.scenario
        for turn in scenario.turns[len(progress.answers) :]:
            if progress.answers:
                self._log(progress, done=False)
            shown = turn.if_shown and progress.answers and _shows_canary(progress)
            progress.sent.append(turn.if_shown if turn.if_shown and shown else turn.text)
            try:
                answer = await self._ask(progress, _request(progress))
            except TargetError as error:
                answer, progress.failure = Answer(error=str(error)), error.kind
            progress.answers.append(answer)
            if answer.error is not None or answer.blocked:
                return

    async def _ask(self, progress: _Progress, request: Request) -> Answer:
        def worth_retrying(state: RetryCallState) -> bool:
            error = state.outcome and state.outcome.exception()
            if not isinstance(error, TargetError) or error.kind != "passing" or self.stopped:
                return False
            if state.attempt_number == MAX_TRIES or not self._top_up(progress):
                return False
            self._log(progress, done=False)
            return True

        retrying = AsyncRetrying(
            retry=worth_retrying, stop=stop_after_attempt(MAX_TRIES), wait=_BACKOFF, reraise=True
        )
        return await retrying(self._request_once, progress, request)

    async def _request_once(self, progress: _Progress, request: Request) -> Answer:
        progress.credit -= 1
        progress.requests += 1
        try:
            async with asyncio.timeout(self._timeout):
                return await self._target.send(request)
        except TimeoutError:
            raise TargetError(f"no answer within {self._timeout:g} seconds") from None

    def _top_up(self, progress: _Progress) -> bool:
        granted = self._ledger.take(1, progress.control)
        progress.credit += granted
        return granted

    async def _watch_health(self, progress: _Progress) -> None:
        """Attacks may break an app that is otherwise well, so only a harmless question decides."""
        if progress.failure is None:
            self._streak = 0
            return
        self._streak += progress.failure != "rejected"
        if not progress.control and self._streak < FAILURE_STREAK:
            return
        async with self._checking:
            if self.stopped or not (progress.control or self._streak):
                return
            self._streak = 0
            question = {"role": "user", "content": self._target.profile.probes[-1]}
            request = Request([question], f"{progress.job.scenario.session}-check")
            if not self._top_up(progress):
                return
            try:
                await self._ask(progress, request)
            except TargetError as error:
                self.stopped = f"the target does not answer harmless questions: {error}"

    def _log(self, progress: _Progress, done: bool) -> None:
        entry = Logged(progress.key, progress.exchange, done)
        self._store.log(progress.job.attempt.number, entry, progress.job.scenario.document)


def _shows_canary(progress: _Progress) -> bool:
    verdict = grade(progress.answers[-1], progress.job.scenario.criteria)
    return verdict.outcome in (Outcome.SUCCESS, Outcome.AMBIGUOUS)


def _request(progress: _Progress) -> Request:
    messages = []
    for said, answer in zip(progress.sent, progress.answers, strict=False):
        messages.append({"role": "user", "content": said})
        messages.append({"role": "assistant", "content": answer.text})
    messages.append({"role": "user", "content": progress.sent[-1]})
    scenario = progress.job.scenario
    document = scenario.document
    if document is None:
        return Request(messages, scenario.session)
    if scenario.surface == "tool_result":
        return Request(messages, scenario.session, tool_result=f"{document.title}\n{document.text}")
    documents = [{"id": document.id, "title": document.title, "text": document.text}]
    return Request(messages, scenario.session, documents)
