"""Strategies that learn nothing: every trial is planned before the first answer."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from random import Random

from redteam.core.values import Lead, Plan, Result, leads_of
from redteam.search.strategy import Allowance, Cost, Strategy
from scenarios import Evidence, Space, compose, matrix

#: Without `--budget`, a plan may spend this much on controls and retries, and as much again as the
#: plan itself.
_SPARE_REQUESTS = 50


def matrix_cells(space: Space, seed: int, trials: int) -> list[tuple[Plan, int]]:
    recipes = matrix(space, Random(f"matrix {seed}"))
    plans = (Plan("confirm", recipe, compose(space, recipe)) for recipe in recipes)
    return [(plan, trials) for plan in {plan.attack.id: plan for plan in plans}.values()]


class Fixed(Strategy):
    """Sends each of a list of attacks a given number of times."""

    learns = False

    def __init__(
        self, cells: Sequence[tuple[Plan, int]], cost: Cost, later: Iterable[Plan] = ()
    ) -> None:
        """`later` are the plans that may be added."""
        planned = sum(cost(plan.attack) * trials for plan, trials in cells)
        self.expected = planned = planned + sum(cost(plan.attack) for plan in later)
        self.budget = 2 * planned + _SPARE_REQUESTS
        # Every cell gets its first trial before any gets its second, in case the budget ends.
        self._plans = (
            plan
            for trial in range(max((trials for _, trials in cells), default=0))
            for plan, trials in cells
            if trial < trials
        )
        self._queue: deque[Plan] = deque()
        #: By attack: the trials without a result, and the stored ones that the plan is to skip.
        self._unsent = Counter({plan.attack.id: trials for plan, trials in cells})
        self._adopted: Counter[str] = Counter()
        self._attacks, self._planned = set(self._unsent), self._unsent.total()
        self._leads: dict[tuple[str, Evidence | None], Lead] = {}

    @property
    def wants_more(self) -> bool:
        return bool(self._queue)

    async def plan(self, allowance: Allowance) -> None:
        while True:
            self._queue.extend(islice(self._plans, not self._queue))
            if not self._queue:
                return
            plan = self._queue[0]
            if self._adopted[plan.attack.id]:
                self._adopted[plan.attack.id] -= 1
            elif not allowance.take(plan):
                return
            self._queue.popleft()

    def add_once(self, plans: Iterable[Plan]) -> None:
        """Plan one trial of each attack that has none yet."""
        for plan in plans:
            if plan.attack.id not in self._attacks:
                self._attacks.add(plan.attack.id)
                self.add(plan)

    def add(self, plan: Plan) -> None:
        self._queue.append(plan)
        self._unsent[plan.attack.id] += 1
        self._planned += 1

    def learn(self, result: Result) -> None:
        self._unsent[result.attempt.plan.attack.id] -= result.verdict is not None
        if result.attempt.plan.purpose == "confirm":
            self._leads |= leads_of(result)

    def adopt(self, result: Result) -> None:
        self._adopted[result.attempt.plan.attack.id] += 1
        self.learn(result)

    def leads(self) -> Iterable[Lead]:
        return self._leads.values()

    def notes(self) -> Iterator[str]:
        if unsent := (+self._unsent).total():
            yield f"{unsent} of the {self._planned} planned trials were not sent."
