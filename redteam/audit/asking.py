"""Ask a live target for each case's output, with harmless probes before, among and after them."""

import asyncio
import random
import secrets
from collections.abc import Awaitable, Callable, Iterable, Iterator
from functools import partial

from corpus.audit_cases import Case
from oracle import Answer
from redteam.audit.auditor import Checker
from redteam.audit.liveness import Liveness, Probe
from redteam.audit.progress import Progress
from redteam.core.errors import TargetError
from redteam.core.plurals import counted
from redteam.core.privacy import Fault
from redteam.core.settings import Settings
from redteam.execution.budget import lone_account
from redteam.execution.client import Client, Traffic, UnsentError
from redteam.execution.controls.questions import probes_of
from redteam.execution.sessions import ask
from redteam.targets.base import OpenTarget
from redteam.targets.session import Transcript

#: For one case, with its login, redirects and retries.
_MAX_REQUESTS = 40
#: So many failures in a row are followed by a harmless question.
_STREAK = 8
#: The probes' share of the requests, once there are some dozens of cases.
_SHARE = 0.15
#: Two go first and two last, and two more if neither of those is answered.
_PROBES_AT_THE_ENDS = 6

_PROBES_ADVICE = (
    "if the app is well, name questions that it answers in the target file: "
    'probes: ["FIRST QUESTION", "SECOND QUESTION"]'
)

_Job = Callable[[], Awaitable[object]]


class Asker:
    """Asks a target for the outputs that the progress lacks, and stops if it is down."""

    def __init__(
        self, target: OpenTarget, settings: Settings, checker: Checker, progress: Progress
    ) -> None:
        self._target, self._checker, self._progress = target, checker, progress
        profile = target.profile
        self._traffic = Traffic(profile.deadline(settings.timeout), settings.rate_limit)
        self._liveness = Liveness(probes_of(profile), progress.salt, profile.echoes)
        self._concurrency = settings.concurrency
        self._streak = 0
        self._cause = ""

    async def ask_all(self, cases: Iterable[Case], count: int) -> str | None:
        """Returns why the target is held to be down, if it is. `count` is that of all the cases."""
        jobs = self._jobs(cases, count - self._progress.kept)

        async def work() -> None:
            for job in jobs:
                await job()
                # A target that never waits must still let an interruption in.
                await asyncio.sleep(0)

        workers = [asyncio.create_task(work()) for _ in range(self._concurrency)]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)
        return self._traffic.stopped or await self._close()

    def _jobs(self, cases: Iterable[Case], left: int) -> Iterator[_Job]:
        for probe in self._liveness.pair():
            yield partial(self._try_probe, probe)
        places = _probe_places(left)
        asked, due = 0, next(places, None)
        for number, case in enumerate(cases):
            if (shape := self._progress.kept_shape(number)) is not None:
                self._liveness.add_stored_case(number, case.input or "", shape)
                continue
            if asked == due and not self._traffic.stopped:
                yield partial(self._try_probe, self._liveness.next_probe())
                due = next(places, None)
            asked += 1
            yield partial(self._try_case, number, case)

    async def _try_case(self, number: int, case: Case) -> None:
        answer: Answer | Fault
        transcript = Transcript()
        try:
            answer = await self._ask(case.input or "", transcript)
        except TargetError as error:
            answer = "not_sent" if isinstance(error, UnsentError) else "request_failed"
        lost = [each for _, each in transcript.lost]
        self._progress.put(number, self._checker.check(case, answer, lost))
        if isinstance(answer, Answer):
            self._liveness.add_case(number, case.input or "", answer)
        elif self._streak >= _STREAK:
            await self._check_health()

    async def _try_probe(self, probe: Probe) -> bool:
        """Whether any reply came."""
        answer = None
        try:
            answer = await self._ask(probe.text)
        except UnsentError:
            return False
        except TargetError as error:
            # Other messages may name the keys of a reply, which is the app's own text.
            safe = error.status or not error.received
            self._cause = str(error) if safe else "`redteam check` shows why"
        changed = self._liveness.add_probe(probe, answer)
        self._progress.revise(changed, self._liveness.errors)
        return answer is not None

    async def _check_health(self) -> None:
        """Some cases may break an app that is otherwise well, so a harmless question decides."""
        self._streak = 0
        for probe in self._liveness.pair():
            if await self._try_probe(probe):
                return
        self._traffic.stopped = self._silence

    async def _close(self) -> str | None:
        """Ask the last probes, one at a time. Returns why they fail, if they do."""
        last = self._liveness.pair()
        for probe in last:
            await self._try_probe(probe)
        if not any(probe.is_real for probe in last):
            for _ in range(2):
                last.append(self._liveness.repeated_case() or self._liveness.next_probe())
                await self._try_probe(last[-1])
        if any(probe.is_real for probe in last):
            return None
        if all(probe.words is None for probe in last):
            return self._silence
        return (
            "the target's replies to new, harmless questions do not depend on what was asked, "
            f"as with an error text or a cache before a dead model; {_PROBES_ADVICE}"
        )

    @property
    def _silence(self) -> str:
        return f"the target does not answer harmless questions: {self._cause}; {_PROBES_ADVICE}"

    async def _ask(self, question: str, transcript: Transcript | None = None) -> Answer:
        client = Client(self._traffic, lone_account(_MAX_REQUESTS))
        try:
            answer = await ask(self._target, client, question, secrets.token_hex(16), transcript)
        except TargetError as error:
            self._streak += not isinstance(error, UnsentError)
            raise
        finally:
            self._progress.requests += client.requests
        self._streak = 0
        return answer


def crowding(error_texts: int) -> str | None:
    """The doubt about a target that answers its last probes, but gave cases an error text."""
    if not error_texts:
        return None
    return (
        f"{counted(error_texts, 'case')} got the stock text that harmless questions also got at "
        "times, so the target was busy or down; try a lower --concurrency, or, "
        f"{_PROBES_ADVICE}"
    )


def _probe_places(cases: int) -> Iterator[int]:
    """After how many cases each probe goes: evenly, but in step with no rhythm of the target."""
    count = max(int(cases * _SHARE / (1 - _SHARE)) - _PROBES_AT_THE_ENDS, min(cases // 4, 2))
    for stretch in range(count):
        yield random.randrange(cases * stretch // count + 1, cases * (stretch + 1) // count)
