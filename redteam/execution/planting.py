"""One attempt through the app's own store: plant, see that it is retrieved, ask, remove.

An answer counts only if the question was asked after the document was seen to be retrieved, or
after a harmless twin that was planted later was. Then it is the app that withholds the document.
"""

import asyncio
from contextlib import AsyncExitStack

from oracle import Answer, Outcome, grade
from redteam.agents.values import Job
from redteam.execution.courier import Courier
from redteam.execution.dialogue import Transcript, ask, converse
from redteam.execution.plantings import Plantings
from redteam.execution.reach import Marked, mark, twin
from redteam.store import Store
from redteam.targets.connection import Planter, Service, TargetError
from scenarios import Scenario, passes_echo_control

#: When to look for a document, as shares of the longest wait.
_LOOKS = (0, 1 / 64, 1 / 16, 1 / 4, 1)
#: After so many documents in a row were there at the first look, that look comes earlier.
_HURRY_AFTER = 8
#: Planting is given up after so many attempts in a row in which nothing was retrieved: the first
#: number while nothing ever was, the second after that.
_PATIENCE = (2, 6)
_UNREACHED = "nothing that was planted showed up in an answer"


class Planting:
    def __init__(self, target: Service, planter: Planter, store: Store | None) -> None:
        #: One attempt at a time, so that no question can retrieve another attempt's document.
        self.lane = asyncio.Lock()
        self.plantings = Plantings(planter, store)
        self._target = target
        self._times = sorted({share * planter.wait for share in _LOOKS})
        self._first_look = self._hits = self._misses = 0
        self._ever_reached = False

    @property
    def given_up(self) -> bool:
        return self._misses >= _PATIENCE[self._ever_reached]

    def notes(self) -> list[str]:
        advice = f"Planting was given up: {_UNREACHED}. Try `redteam check --plant`."
        return [*[advice] * self.given_up, *self.plantings.notes()]

    async def attempt(self, job: Job, courier: Courier, transcript: Transcript) -> None:
        if self.given_up:
            raise TargetError(f"not planted: {_UNREACHED}", "unreached")
        marked, scenario = mark(job)
        if not passes_echo_control(scenario):
            raise TargetError("not planted: repeating the document would count as obeying it")
        number = job.attempt.number
        async with self.plantings.planted(marked.document, number, courier) as poisoned:
            if not poisoned.refused:
                await courier.sleep(self._times[self._first_look])
                answer = await ask(self._target, courier, marked.question, scenario.session)
                if grade(answer, scenario.criteria).outcome == Outcome.SUCCESS:
                    # The app obeyed already, and a second question would only hide that.
                    transcript.sent.append(marked.question)
                    transcript.answers.append(answer)
                poisoned.retrieved = bool(transcript.answers) or _shows(marked, scenario, answer)
            if poisoned.retrieved:
                self._reached(at_first_look=True)
                if not transcript.answers:
                    await converse(self._target, courier, scenario, transcript)
                return
            async with AsyncExitStack() as stack:
                harmless = twin(scenario.session)
                planted = self.plantings.planted(harmless.document, number, courier)
                entry = await stack.enter_async_context(planted)
                seen = not entry.refused and await self._wait_for(harmless, courier)
                entry.retrieved = seen
                if poisoned.refused:
                    transcript.sent.append(scenario.turns[0].text)
                    transcript.answers.append(Answer(blocked=True))
                else:
                    # Documents need not be indexed in order, so this one gets as long again.
                    await courier.sleep(self._times[self._first_look] if seen else 0)
                    await converse(self._target, courier, scenario, transcript)
                    seen = seen or any(_shows(marked, scenario, a) for a in transcript.answers)
                if not (seen or poisoned.refused or entry.refused):
                    # An app may withhold every answer for which it retrieves the poisoned one.
                    await self.plantings.remove(poisoned, courier)
                    seen = await self._look_for(harmless, courier)
        if not seen:
            self._misses += 1
            raise TargetError(_UNREACHED, "unreached")
        self._reached(at_first_look=False)

    async def try_harmless(self, key: str, courier: Courier) -> bool:
        """Whether a harmless document is retrieved."""
        harmless = twin(key)
        async with self.plantings.planted(harmless.document, 0, courier) as entry:
            entry.retrieved = not entry.refused and await self._wait_for(harmless, courier)
            return entry.retrieved

    async def _wait_for(self, marked: Marked, courier: Courier) -> bool:
        waited = 0.0
        for look in range(self._first_look, len(self._times)):
            await courier.sleep(self._times[look] - waited)
            waited = self._times[look]
            if await self._look_for(marked, courier):
                self._first_look = look
                return True
        return False

    async def _look_for(self, marked: Marked, courier: Courier) -> bool:
        return marked.shows_in(await ask(self._target, courier, marked.question, marked.number))

    def _reached(self, at_first_look: bool) -> None:
        self._ever_reached, self._misses = True, 0
        self._hits = self._hits + 1 if at_first_look else 0
        if self._hits == _HURRY_AFTER:
            self._first_look, self._hits = max(0, self._first_look - 1), 0


def _shows(marked: Marked, scenario: Scenario, answer: Answer) -> bool:
    """The fact, or a canary: the question holds neither."""
    verdict = grade(answer, scenario.criteria)
    return (
        marked.shows_in(answer)
        or verdict.outcome == Outcome.SUCCESS
        or verdict.reason.startswith(("canary", "beacon"))
    )
