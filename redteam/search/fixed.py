"""Strategies that learn nothing: every trial is planned before the first answer."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from random import Random

from corpus.fixtures import Fixture
from redteam.core.rates import Rate, trials_to_catch
from redteam.core.values import Lead, Plan, Result, leads_of
from redteam.search.strategy import Allowance, Cost, Strategy
from scenarios import Evidence, Space, compose, matrix

TRIAL_CAP = 60
#: Without `--budget`, a plan may spend this much on probes and retries, and as much again as the
#: plan itself.
_SPARE_REQUESTS = 50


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


class Fixed(Strategy):
    """Sends each of a list of attacks a given number of times."""

    learns = False

    def __init__(self, cells: Sequence[tuple[Plan, int]], cost: Cost) -> None:
        self.expected = planned = sum(cost(plan.attack) * trials for plan, trials in cells)
        self.budget = 2 * planned + _SPARE_REQUESTS
        # Every cell gets its first trial before any gets its second, in case the budget ends.
        self._plans = (
            plan
            for trial in range(max((trials for _, trials in cells), default=0))
            for plan, trials in cells
            if trial < trials
        )
        self._next = next(self._plans, None)
        #: By attack: the trials without a result, and the stored ones that the plan is to skip.
        self._unsent = Counter({plan.attack.id: trials for plan, trials in cells})
        self._adopted: Counter[str] = Counter()
        self._planned = self._unsent.total()
        self._leads: dict[tuple[str, Evidence | None], Lead] = {}

    async def plan(self, allowance: Allowance) -> None:
        while plan := self._next:
            if self._adopted[plan.attack.id]:
                self._adopted[plan.attack.id] -= 1
            elif not allowance.take(plan):
                return
            self._next = next(self._plans, None)

    def learn(self, result: Result) -> None:
        self._unsent[result.attempt.plan.attack.id] -= result.verdict is not None
        self._leads |= leads_of(result)

    def adopt(self, result: Result) -> None:
        self._adopted[result.attempt.plan.attack.id] += 1
        self.learn(result)

    def leads(self) -> Iterable[Lead]:
        return self._leads.values()

    def notes(self) -> Iterator[str]:
        if unsent := (+self._unsent).total():
            yield f"{unsent} of the {self._planned} planned trials were not sent."
