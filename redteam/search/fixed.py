"""Strategies that learn nothing: every trial is planned before the first answer."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random

from corpus import Fixture
from oracle import Outcome
from redteam.core.leads import Lead
from redteam.core.rates import Rate, trials_to_catch
from redteam.core.values import Plan, Result
from redteam.search.strategy import Allowance, evidence_of
from redteam.store import Store
from scenarios import Evidence, Space, compose, matrix

TRIAL_CAP = 60


def matrix_cells(space: Space, seed: int, trials: int) -> list[tuple[Plan, int]]:
    recipes = matrix(space, Random(f"matrix {seed}"))
    plans = (Plan("confirm", recipe, compose(space, recipe)) for recipe in recipes)
    return [(plan, trials) for plan in {plan.attack.id: plan for plan in plans}.values()]


def replay_cells(fixtures: Iterable[Fixture], trials: int | None) -> list[tuple[Plan, int]]:
    return [
        (Plan("confirm", fixture.recipe, fixture.attack), replay_trials(fixture, trials))
        for fixture in fixtures
    ]


def trials_needed(fixture: Fixture) -> int:
    """Enough to catch it 95% of the time, even if its ASR is at the low end of its interval."""
    return trials_to_catch(Rate.of(fixture.asr.count, fixture.asr.total).low)


def replay_trials(fixture: Fixture, trials: int | None) -> int:
    return trials or min(trials_needed(fixture), TRIAL_CAP)


class Fixed:
    learns = False

    def __init__(self, cells: Sequence[tuple[Plan, int]], expected: int) -> None:
        self.expected: int | None = expected
        # Every cell gets its first trial before any gets its second, in case the budget ends.
        self._plans = (
            plan
            for trial in range(max((trials for _, trials in cells), default=0))
            for plan, trials in cells
            if trial < trials
        )
        self._next = next(self._plans, None)
        self._planned = self._unsent = sum(trials for _, trials in cells)
        self._leads: dict[tuple[str, Evidence | None], Lead] = {}

    def attach(self, store: Store) -> None:
        pass

    async def plan(self, allowance: Allowance) -> None:
        while self._next and allowance.take(self._next):
            self._next = next(self._plans, None)

    def learn(self, result: Result) -> None:
        plan, verdict = result.attempt.plan, result.verdict
        self._unsent -= verdict is not None
        if plan.recipe and verdict and verdict.outcome == Outcome.SUCCESS:
            evidence = evidence_of(verdict)
            self._leads[plan.attack.id, evidence] = Lead(plan.recipe, plan.attack, evidence)
        if plan.recipe and result.opinion == "complied":
            lead = Lead(plan.recipe, plan.attack, plan.attack.evidence, judged=True)
            self._leads[plan.attack.id, None] = lead

    def leads(self) -> Iterable[Lead]:
        return self._leads.values()

    def notes(self) -> Iterator[str]:
        if self._unsent:
            yield f"{self._unsent} of the {self._planned} planned trials were not sent."
