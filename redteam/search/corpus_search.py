"""`adaptive --corpus`: replay the fixtures, then search for what the open ones don't explain."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from redteam.core.settings import Header
from redteam.core.values import Lead, Plan, Purpose, Result
from redteam.search.adaptive import Explorer
from redteam.search.reductions import AppReductions
from redteam.search.replay import Replay
from redteam.search.strategy import Allowance, Strategy
from redteam.store import Store
from scenarios import DIRECT, Evidence, Recipe
from scenarios.root_causes import WAYS_IN, Bypass, ways_in


@dataclass(frozen=True)
class CorpusReductions(AppReductions):
    """They lead no new success back to an open fixture, which would then stand for it."""

    #: The fixtures and variants that got through, once the replay is all back.
    open: list[tuple[Lead, Bypass]] = field(default_factory=list)

    def graver(self, recipe: Recipe) -> list[Recipe]:
        others = super().graver(recipe)
        return [each for each in others if not is_explained(each, self.evidence(each), self.open)]


@dataclass(frozen=True)
class CorpusGuide:
    """Keeps an app's search off what the open fixtures explain."""

    explorer: Explorer
    reductions: CorpusReductions
    corpus: Mapping[str, Bypass]
    #: Those of the fixtures that the search could make.
    recipes: Mapping[str, Recipe]

    def begin(self, replayed: Iterable[Lead]) -> None:
        self.reductions.open.extend(with_bypasses(replayed, self.corpus))
        self.explorer.is_known = self._is_known
        # A fix may have stopped the disguises of the fixtures, and no others of their kind.
        open_causes = {own.cause for _, own in self.reductions.open}
        closed = {
            each.cause: self.recipes[name]
            for name, each in sorted(self.corpus.items(), key=lambda p: _is_direct(p[1]))
            if each.cause in WAYS_IN and each.cause not in open_causes and name in self.recipes
        }
        self.explorer.try_others_like(closed.values())

    def _is_known(self, recipe: Recipe, evidence: Evidence) -> bool:
        """Whether its success would only repeat the cause of an open fixture, and be no graver."""
        ways, opened = ways_in(recipe), self.reductions.open
        return is_explained(recipe, evidence, opened) or any(
            own.cause in ways and own.is_as_grave_as(evidence, recipe.surface) for _, own in opened
        )


class CorpusSearch(Strategy):
    """A replay and a search in one budget. The search begins once the replay is all back."""

    def __init__(
        self, replay: Replay, search: Strategy, begin: Callable[[Iterable[Lead]], None]
    ) -> None:
        """`begin` tells the search what got through in the replay."""
        self._replay, self._search, self._begin = replay, search, begin
        self._replayed = replay.attacks
        self.budget = (replay.expected or 0) + search.budget
        #: The replay's plans that are not back.
        self._in_flight: Counter[tuple[Purpose, str]] = Counter()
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
                self._is_searching = True
                self._begin(self._replay.leads())
            await self._search.plan(allowance)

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

    def disguises(self) -> tuple[str, ...]:
        return self._search.disguises()

    def notes(self) -> Iterator[str]:
        yield from self._replay.notes()
        yield from self._search.notes()


def trials_of_all(header: Header) -> Iterator[Plan]:
    """One of each fixture. They tell a shard which of the others' are open, and need no search."""
    selected = (each for each in header.corpus if header.settings.selects(each))
    return (Plan("confirm", f.recipe, f.attack) for f in selected if not header.scope.gap(f.attack))


def with_bypasses(leads: Iterable[Lead], corpus: Mapping[str, Bypass]) -> list[tuple[Lead, Bypass]]:
    """Each lead of a replay, with its fixture if it is one. A variant has no cause yet."""
    return [
        (lead, corpus.get(lead.attack.id) or Bypass(lead.recipe, lead.evidence, lead.recipe.tool))
        for lead in leads
    ]


def is_explained(
    recipe: Recipe, evidence: Evidence, replayed: Iterable[tuple[Lead, Bypass]]
) -> bool:
    """Whether that success has both the weakness and the cause of one of a replay's. One route
    may lead to several bugs, such as two unchecked tools."""
    other = Bypass(recipe, evidence, recipe.tool)
    return any(
        lead.covers(recipe, evidence) and own.shares_cause_with(other) for lead, own in replayed
    )


def _key(plan: Plan) -> tuple[Purpose, str]:
    return plan.purpose, plan.attack.id


def _is_direct(bypass: Bypass) -> bool:
    """Such an attack costs least."""
    return bypass.recipe.surface == DIRECT
