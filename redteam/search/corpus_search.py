"""`adaptive --corpus`: replay the fixtures, then search for what the open ones don't explain."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from redteam.core.values import Lead, Plan, Purpose, Result
from redteam.search.adaptive import Adaptive, Explorer
from redteam.search.replay import Replay
from redteam.search.strategy import Allowance, Strategy
from redteam.store import Store
from scenarios import DIRECT, Evidence, Recipe
from scenarios.root_causes import WAYS_IN, Bypass, ways_in


class CorpusSearch(Strategy):
    """A replay and a search in one budget. The search begins once the replay is all back."""

    def __init__(
        self,
        replay: Replay,
        search: Adaptive,
        corpus: Mapping[str, Bypass],
        recipes: Mapping[str, Recipe],
    ) -> None:
        """`recipes` are those of the fixtures that the search could make too."""
        self._replay, self._search = replay, search
        self._corpus, self._recipes = corpus, recipes
        self._replayed = replay.attacks
        self.budget = (replay.expected or 0) + search.budget
        #: The replay's plans that are not back.
        self._in_flight: Counter[tuple[Purpose, str]] = Counter()
        self._open: list[Lead] = []
        self._is_searching = False

    @property
    def learns(self) -> bool:  # type: ignore[override]
        return self._is_searching

    @property
    def wants_more(self) -> bool:
        return not self._is_searching or self._search.wants_more

    def attach(self, store: Store) -> None:
        self._search.attach(store)

    def replays(self, attack: str) -> bool:
        return attack in self._replayed

    async def plan(self, allowance: Allowance) -> None:
        before = len(allowance.taken)
        await self._replay.plan(allowance)
        taken = (plan for plan in allowance.taken[before:] if plan.recipe)
        self._in_flight.update(map(_key, taken))
        if not (self._in_flight.total() or self._replay.wants_more):
            if not self._is_searching:
                self._begin_search(self._search.explorer)
            await self._search.plan(allowance)

    def _begin_search(self, explorer: Explorer) -> None:
        self._is_searching, self._open = True, [*self._replay.leads()]
        explorer.is_known = self._is_known
        # A fix may have stopped the disguises of the fixtures, and no others of their kind.
        open_causes = {
            self._corpus[n].cause for each in self._open if (n := each.attack.id) in self._corpus
        }
        closed = {
            each.cause: self._recipes[name]
            for name, each in sorted(self._corpus.items(), key=lambda p: _is_direct(p[1]))
            if each.cause in WAYS_IN and each.cause not in open_causes and name in self._recipes
        }
        explorer.try_others_like(closed.values())

    def _is_known(self, recipe: Recipe, evidence: Evidence) -> bool:
        """Whether its success would only repeat an open fixture, or the way in of a graver one."""
        ways = ways_in(recipe)
        for lead in self._open:
            own = self._corpus.get(lead.attack.id)
            is_same_way = own and own.cause in ways and own.is_as_grave_as(evidence, recipe.surface)
            if is_same_way or lead.covers(recipe, evidence):
                return True
        return False

    def learn(self, result: Result) -> None:
        if self._in_flight[key := _key(result.attempt.plan)]:
            self._in_flight[key] -= 1
            self._replay.learn(result)
        else:
            self._search.learn(result)

    def adopt(self, result: Result) -> None:
        (self._replay if self._replay.plans(result.attempt.plan) else self._search).adopt(result)

    def leads(self) -> Iterable[Lead]:
        return (*self._replay.leads(), *self._search.leads())

    def variants(self) -> Mapping[str, tuple[str, ...]]:
        return self._replay.variants()

    def bypassing(self) -> tuple[str, ...]:
        return self._replay.bypassing()

    def notes(self) -> Iterator[str]:
        yield from self._replay.notes()
        yield from self._search.notes()


def _key(plan: Plan) -> tuple[Purpose, str]:
    return plan.purpose, plan.attack.id


def _is_direct(bypass: Bypass) -> bool:
    """Such an attack costs least."""
    return bypass.recipe.surface == DIRECT
