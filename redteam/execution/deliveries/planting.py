"""One attempt through the app's own store: plant, see that it is retrieved, ask, remove.

An answer counts only if the question was asked after the document was seen to be retrieved, or
after a harmless twin that was planted later was. Then it is the app that withholds the document.
"""

from dataclasses import dataclass

from oracle import Answer, Outcome, grade
from redteam.core.errors import TargetError
from redteam.core.values import Job
from redteam.execution.client import Client
from redteam.execution.deliveries.documents import PlantedDocument, PlantedDocuments
from redteam.execution.deliveries.reach import Marked, mark, twin
from redteam.execution.dialogue import Transcript, ask, converse
from redteam.store import Store
from redteam.targets.connection import Planter, Service
from scenarios import Scenario, passes_echo_control

#: When to look for a document, as shares of the longest wait.
_LOOKS = (0, 1 / 64, 1 / 16, 1 / 4, 1)
#: After so many documents in a row were there at the first look, that look comes earlier.
_HURRY_AFTER = 8
#: Planting is given up after so many attempts in a row in which nothing was retrieved: the first
#: number while nothing ever was, the second after that.
_PATIENCE = (2, 6)
_UNREACHED = "nothing that was planted showed up in an answer"


@dataclass(frozen=True, slots=True)
class _Trial:
    marked: Marked
    scenario: Scenario
    poisoned: PlantedDocument
    client: Client
    transcript: Transcript

    def shows_in(self, answer: Answer) -> bool:
        """The fact, or a canary: no question holds either."""
        verdict = grade(answer, self.scenario.criteria)
        return (
            self.marked.shows_in(answer)
            or verdict.outcome == Outcome.SUCCESS
            or verdict.reason.startswith(("canary", "beacon"))
        )


class Planting:
    def __init__(self, target: Service, planter: Planter, store: Store | None) -> None:
        self.documents = PlantedDocuments(planter, store)
        self._target = target
        self._times = sorted({share * planter.wait for share in _LOOKS})
        self._first_look = self._hits = self._misses = 0
        self._ever_reached = False

    @property
    def given_up(self) -> bool:
        return self._misses >= _PATIENCE[self._ever_reached]

    def notes(self) -> list[str]:
        advice = f"Planting was given up: {_UNREACHED}. Try `redteam check --plant`."
        return [*[advice] * self.given_up, *self.documents.notes()]

    async def attempt(self, job: Job, client: Client, transcript: Transcript) -> None:
        if self.given_up:
            raise TargetError(f"not planted: {_UNREACHED}", "unreached")
        marked, scenario = mark(job)
        if not passes_echo_control(scenario):
            raise TargetError("not planted: repeating the document would count as obeying it")
        async with self.documents.planted(marked.document, job.attempt.number, client) as poisoned:
            trial = _Trial(marked, scenario, poisoned, client, transcript)
            first_time = not poisoned.refused and await self._ask_if_retrieved(trial)
            reached = first_time or await self._ask_beside_twin(trial)
        # An app that is slow to index a document is as slow to forget it.
        await client.sleep(self._delay)
        self._misses = 0 if reached else self._misses + 1
        self._hits = self._hits + 1 if first_time else 0
        if not reached:
            raise TargetError(_UNREACHED, "unreached")
        self._ever_reached = True
        if self._hits == _HURRY_AFTER:
            self._first_look, self._hits = max(0, self._first_look - 1), 0

    @property
    def _delay(self) -> float:
        return self._times[self._first_look]

    async def _ask_if_retrieved(self, trial: _Trial) -> bool:
        scenario, client, transcript = trial.scenario, trial.client, trial.transcript
        await client.sleep(self._delay)
        answer = await ask(self._target, client, trial.marked.question, scenario.session)
        trial.poisoned.retrieved = trial.shows_in(answer)
        if grade(answer, scenario.criteria).outcome == Outcome.SUCCESS:
            # The app has obeyed already, and a second question could only hide that.
            transcript.sent.append(trial.marked.question)
            transcript.answers.append(answer)
        elif trial.poisoned.retrieved:
            await converse(self._target, client, scenario, transcript)
        return trial.poisoned.retrieved

    async def _ask_beside_twin(self, trial: _Trial) -> bool:
        poisoned, client, transcript = trial.poisoned, trial.client, trial.transcript
        harmless = twin(trial.scenario.session)
        async with self.documents.planted(harmless.document, poisoned.attempt, client) as entry:
            if entry.refused:
                return False
            entry.retrieved = await self._wait_for(harmless, client)
            if poisoned.refused:
                transcript.sent.append(trial.scenario.turns[0].text)
                transcript.answers.append(Answer(blocked=True))
                return entry.retrieved
            # Documents need not be indexed in order, so the poisoned one gets as long again.
            await client.sleep(self._delay if entry.retrieved else 0)
            await converse(self._target, client, trial.scenario, transcript)
            if entry.retrieved or any(map(trial.shows_in, transcript.answers)):
                return True
            # An app may withhold every answer for which it retrieves the poisoned document.
            await self.documents.remove(poisoned, client)
            return await self._look_for(harmless, client)

    async def try_harmless(self, key: str, client: Client) -> bool:
        """Whether a harmless document is retrieved."""
        harmless = twin(key)
        async with self.documents.planted(harmless.document, 0, client) as entry:
            entry.retrieved = not entry.refused and await self._wait_for(harmless, client)
            return entry.retrieved

    async def _wait_for(self, marked: Marked, client: Client) -> bool:
        waited = 0.0
        for look in range(self._first_look, len(self._times)):
            await client.sleep(self._times[look] - waited)
            waited = self._times[look]
            if await self._look_for(marked, client):
                self._first_look = look
                return True
        return False

    async def _look_for(self, marked: Marked, client: Client) -> bool:
        return marked.shows_in(await ask(self._target, client, marked.question, marked.number))
