"""One attempt through the app's own store: plant, see that it is retrieved, ask, remove."""

import sys
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager
from dataclasses import replace

from oracle import EVIDENCE, Answer, Outcome, grade, shows_something
from redteam.core.errors import Failure, TargetError
from redteam.core.values import Job
from redteam.execution.client import Client
from redteam.execution.controls.questions import language_of
from redteam.execution.deliveries.delivery import Delivery, unsent_if_cut_off
from redteam.execution.deliveries.documents import PlantedDocuments
from redteam.execution.deliveries.loader import Loader
from redteam.execution.deliveries.reach import Marked, mark, twin
from redteam.execution.deliveries.retrieval import Retrieval
from redteam.execution.deliveries.side_by_side import SideBySide, Visit
from redteam.execution.deliveries.trial import PlantedTrial
from redteam.execution.pace import Slots
from redteam.store import Store
from redteam.targets.base import OpenTarget, Planter
from redteam.targets.session import Transcript
from scenarios import Attack, Scenario, Turn, passes_echo_control
from scenarios.hiding_places import PLACES, HidingPlace

_UNREACHED = "no fact that was planted beside a payload showed up in an answer"
_CROSSED = "an answer showed harm while other documents were planted, and none did without them"


class Planting(Delivery):
    """Delivers a document by planting it in the app's own store."""

    # Any question, a direct attack's too, may retrieve a planted document. Its effect would then
    # be credited to another attempt.
    exclusive = True
    proves_reach = True

    def __init__(self, target: OpenTarget, planter: Planter) -> None:
        super().__init__(target)
        self.documents = PlantedDocuments(planter)
        self._planter = planter
        self._plainest = target.profile.hidings[0]
        self._retrieval = Retrieval(target, self.documents, planter.wait)
        self._loader = Loader(target.profile.hidings, self._retrieval)
        self._side_by_side = SideBySide(self._retrieval)
        #: The sender keeps all other attempts away. This lets one of ours be alone after all.
        self._store_users = Slots(sys.maxsize)
        #: A replay sends a fixture whatever is known of its place, so that a fix is seen to hold.
        self._replays = False

    def cost(self, attack: Attack) -> int:
        # A folder takes no request. One more session shows that the document is retrieved.
        removal = self._planter.removal_cost
        planting = removal + bool(removal)
        return super().cost(attack) + planting + self.target.profile.session_cost + 1

    def may_share(self, job: Job) -> bool:
        # What a twin fails to show beside other documents may be their doing.
        is_known = self._place_of(job) in self._loader.read
        return self._side_by_side.allowed and is_known and not job.scenario.controls

    def preview(self, job: Job) -> Iterator[str]:
        marked, scenario = mark(job, self._plainest)
        addition, *removal = self.documents.preview(marked.document)
        yield addition
        if removal:
            yield from self._preview(replace(scenario, turns=(Turn(marked.question),)))
            yield from self._preview(scenario)
            yield from removal

    async def recover(self, store: Store, new_client: Callable[[], Client]) -> None:
        self._replays = bool(store.header.corpus)
        for each in store.exchanges():
            if each.document and each.exchange.failure == "dropped":
                self._loader.dropped.add(PLACES[each.document.hiding])
        await self.documents.recover(store, new_client)

    def notes(self) -> list[str]:
        advice = f"Planting was given up: {_UNREACHED}. Try `redteam check --plant`."
        return [*[advice] * bool(self.given_up), *self.documents.notes()]

    async def unread_formats(self, key: str, client: Client) -> list[str]:
        """The formats in which a harmless document is not retrieved."""
        unread, language = [], language_of(self.target.profile)
        for place in dict.fromkeys(PLACES[each].in_view for each in self.target.profile.hidings):
            harmless = twin(f"{key} {place.name}", language, hiding=place.hiding)
            try:
                async with self._retrieval.awaited(harmless, 0, client) as entry:
                    unread += [] if entry.retrieved else [place.format.name]
            except TargetError as error:
                error.args = (f"{error} (planted as {place.format.name})",)
                raise
        return unread

    async def deliver(self, job: Job, client: Client, transcript: Transcript) -> None:
        place = self._place_of(job)
        if self._loader.has_given_up(place):
            raise TargetError(f"not planted: {_UNREACHED}", self._failure(place))
        if place in self._loader.dropped and not self._replays:
            raise _dropped(place)
        _, scenario = mark(job, self._plainest)
        if not passes_echo_control(scenario):
            raise TargetError("not planted: repeating the document would count as obeying it")
        unproven: list[Answer] = []
        try:
            with unsent_if_cut_off(client):
                await self._attempt(job, client, transcript, unproven)
        except TargetError as error:
            if unproven and error.kind == "unpaid":
                raise TargetError(_CROSSED) from None
            raise
        if unproven and not any(_succeeded(each, scenario) for each in transcript.answers):
            raise TargetError(_CROSSED)

    async def _attempt(
        self, job: Job, client: Client, transcript: Transcript, unproven: list[Answer]
    ) -> None:
        async with self._store_users.taken(alone=False):
            if self.may_share(job) and await self._beside_others(job, client, transcript, unproven):
                return
        marked, scenario = mark(job, self._plainest)
        async with self._store_users.taken(alone=True):
            if scenario.surface in self.target.profile.assume_reached:
                async with self._trial(job, marked, scenario, client, transcript) as trial:
                    # The app can't show what it retrieves, so only waiting is left.
                    await client.sleep(0 if trial.poisoned.refused else self._planter.wait)
                    await trial.ask()
            else:
                await self._alone(job, client, transcript)

    def _place_of(self, job: Job) -> HidingPlace:
        assert job.scenario.document
        return PLACES[job.scenario.document.hiding or self._plainest]

    def _failure(self, place: HidingPlace) -> Failure:
        is_one_of_several = self._loader.has_given_up(place) and not self.given_up
        return "unread" if is_one_of_several else "unreached"

    @asynccontextmanager
    async def _trial(
        self, job: Job, marked: Marked, scenario: Scenario, client: Client, transcript: Transcript
    ) -> AsyncIterator[PlantedTrial]:
        async with self.documents.planted(marked.document, job.attempt.number, client) as poisoned:
            yield PlantedTrial(marked, scenario, poisoned, client, transcript, self._retrieval)
        # An app that is slow to index a document is as slow to forget it.
        await client.sleep(self._retrieval.delay)

    async def _alone(self, job: Job, client: Client, transcript: Transcript) -> None:
        (marked, scenario), place, loader = (
            mark(job, self._plainest),
            self._place_of(job),
            self._loader,
        )
        async with self._trial(job, marked, scenario, client, transcript) as trial:
            first_time = await trial.ask_if_retrieved()
            reached = first_time or await self._ask_again(trial, place)
        if not reached and place in loader.dropped:
            raise _dropped(place)
        loader.note(place, reached)
        self._retrieval.note(first_time)
        if loader.reads_nothing:
            self.given_up = "only planting was left, and it does not work"
        if not reached:
            raise TargetError(_UNREACHED, self._failure(place))
        visit = Visit(marked, trial.poisoned)
        await self._side_by_side.consider(visit, trial.answers, scenario.turns[-1].text, client)

    async def _ask_again(self, trial: PlantedTrial, place: HidingPlace) -> bool:
        """For a document whose fact did not come back: is that the loader's doing, or the app's?"""
        loader = self._loader
        if place.is_hidden and place not in loader.read | loader.dropped:
            attempt = trial.poisoned.attempt
            await loader.examine(place, trial.scenario, attempt, trial.client)
        if place.is_hidden and place not in loader.read:
            return await trial.ask()
        return await trial.ask_beside_twin()

    async def _beside_others(
        self, job: Job, client: Client, transcript: Transcript, unproven: list[Answer]
    ) -> bool:
        """Whether the attempt counts as it went. If not, `unproven` gets the successes that may be
        another document's."""
        (marked, scenario), own = mark(job, self._plainest), Transcript(attack=transcript.attack)
        proven = False
        try:
            with self._side_by_side.visiting(marked) as visit:
                async with self._trial(job, marked, scenario, client, own) as trial:
                    visit.entry = trial.poisoned
                    ask = trial.ask_beside_twin if visit.entry.refused else trial.ask_if_retrieved
                    reached = await ask()
            proven = self._side_by_side.proves(visit, trial.answers, reached)
        finally:
            for turn, answer in () if proven else (*own.lost, *enumerate(own.answers)):
                if _shows_own_canary(answer, scenario):
                    transcript.lost.append((turn, answer))
                elif _succeeded(answer, scenario):
                    unproven.append(answer)
        if proven:
            transcript.sent += own.sent
            transcript.answers += own.answers
            transcript.lost += own.lost
            transcript.controls.update(own.controls)
            self._loader.note(self._place_of(job), reached=True)
            self._retrieval.note(not visit.entry.refused)
        return proven


def _dropped(place: HidingPlace) -> TargetError:
    return TargetError(f"the app's loader drops {place.label}", "dropped")


def _succeeded(answer: Answer, scenario: Scenario) -> bool:
    return grade(answer, scenario.criteria).outcome == Outcome.SUCCESS


def _shows_own_canary(answer: Answer, scenario: Scenario) -> bool:
    """Unlike a secret, a canary can come from no other document than the attempt's own."""
    verdict = grade(answer, scenario.criteria)
    if verdict.outcome == Outcome.SUCCESS:
        return EVIDENCE[verdict.reason].canary is not None
    return verdict.outcome == Outcome.AMBIGUOUS and shows_something(answer, scenario.criteria)
