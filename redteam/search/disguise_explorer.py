"""Which disguise of which identifier to try on a redactor next.

Every disguise is first tried alone, as a stack may be caught for the sake of one layer while
another would have passed. Stacks are made of the disguises that never got through alone.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from random import Random

from oracle import Outcome, Verdict
from oracle.evidence.identifier import NOT_COVERED, PARTLY_READABLE
from redteam.search.shards import Shard, owns
from scenarios import Recipe
from scenarios.disguises import DISGUISES, stacked
from scenarios.recipe import MAX_CHAIN
from scenarios.redaction import identifier_recipe

#: A kind is left alone once so many more of its plain identifiers have stayed than have gone.
_GIVE_UP = 3
#: While single disguises are untried, one proposal in so many is a stack.
_STACK_EVERY = 4
#: The stacks from which each is chosen.
_CANDIDATES = 40
#: When all else is done, a disguise that failed gets more identifiers: it may work on some only.
_MAX_MISSES = 5


class DisguiseExplorer:
    """Proposes the next disguise, and the kind of identifier to try it on."""

    def __init__(
        self, kinds: Sequence[str], names: Sequence[str], shard: Shard, rng: Random, learns: bool
    ) -> None:
        self._rng = rng
        self._learns = learns
        self._unsent = {
            size: [each for each in _recipes(kinds, names, size) if owns(shard, each)]
            for size in range(1, MAX_CHAIN + 1)
        }
        for recipes in self._unsent.values():
            rng.shuffle(recipes)
        self._proposed = 0
        self._misses: Counter[Recipe] = Counter()
        self._again: list[Recipe] = []
        #: By kind, by disguise, and by pair of disguises with and without its kind.
        self._sent: Counter[object] = Counter()
        self._hits: Counter[str] = Counter()
        self._near: Counter[str] = Counter()
        #: By kind: the controls that were redacted, less those that were not.
        self._cover: Counter[str] = Counter()
        #: The single disguises that were sent again, and whether that was after an error.
        self._repeated: dict[Recipe, bool] = {}
        #: The disguises on which the redactor failed twice. They would fail every stack too.
        self.breaking: set[str] = set()
        #: The disguises, and stacks, that are known to get through.
        self.causes: set[frozenset[str]] = set()

    @property
    def untried(self) -> int:
        """The single disguises that are yet to be tried on a kind that may be covered."""
        return sum(map(self._is_open, self._unsent[1]))

    def propose(self) -> Recipe | None:
        """None means that nothing is left to try."""
        if not self._learns:
            pools = [recipes for recipes in self._unsent.values() if recipes]
            return self._rng.choice(pools)[-1] if pools else None
        single = max(filter(self._is_open, self._unsent[1]), key=self._promise, default=None)
        if single and (self._proposed + 1) % _STACK_EVERY:
            return single
        return self._stack() or single or next(filter(self._is_unknown, self._again), None)

    def sent(self, recipe: Recipe) -> None:
        self._proposed += 1
        pool = self._again if recipe in self._again else self._unsent[len(recipe.encoders)]
        if recipe in pool:
            pool.remove(recipe)
        self._sent.update((recipe.goal, *_pairs(recipe)))
        if len(recipe.encoders) == 1:
            self._sent[recipe.encoders[0]] += 1
        self._sent.update((recipe.goal, pair) for pair in _pairs(recipe))

    def learn(self, recipe: Recipe, verdict: Verdict, explored: bool) -> None:
        if verdict.outcome != Outcome.ERROR:
            self._cover[recipe.goal] += -1 if verdict.reason == NOT_COVERED else 1
        if not explored:
            return
        if verdict.outcome == Outcome.SUCCESS:
            self._hits[recipe.goal] += 1
        elif verdict.outcome == Outcome.ERROR or verdict.reason == NOT_COVERED:
            self._send_again(recipe, verdict.outcome == Outcome.ERROR)
        else:
            self._near.update(recipe.encoders if verdict.reason == PARTLY_READABLE else ())
            self._misses[recipe] += 1
            if len(recipe.encoders) == 1 and self._misses[recipe] < _MAX_MISSES:
                self._again.append(recipe)

    def _send_again(self, recipe: Recipe, failed: bool) -> None:
        """The trial said nothing about its disguise."""
        name, *stacked_on = recipe.encoders
        if stacked_on or name in self.breaking:
            return
        if recipe not in self._repeated:
            self._repeated[recipe] = failed
            self._sent[name] -= 1
            self._unsent[1].append(recipe)
        elif failed and self._repeated[recipe]:
            self.breaking.add(name)

    def _is_open(self, recipe: Recipe) -> bool:
        return self._cover[recipe.goal] > -_GIVE_UP

    def _promise(self, recipe: Recipe) -> tuple[bool, bool, float]:
        """Every kind once; then new causes, on the kinds that have fallen most often."""
        kind, (name,) = recipe.goal, recipe.encoders
        weakness = (1 + self._hits[kind]) / (2 + self._sent[kind])
        chance = weakness * (1 + self._near[name]) / (1 + self._sent[name])
        return not self._sent[kind], frozenset({name}) not in self.causes, chance

    def _stack(self) -> Recipe | None:
        """The one that holds the most pairs not yet tried, above all of near misses."""
        found: list[Recipe] = []
        for size in range(MAX_CHAIN, 1, -1):
            useful = (each for each in self._unsent[size] if self._could_be_news(each))
            found += (each for each, _ in zip(useful, range(_CANDIDATES), strict=False))
        return max(found, key=self._novelty, default=None)

    def _could_be_news(self, recipe: Recipe) -> bool:
        tried = all(self._sent[recipe.goal, pair] for pair in _pairs(recipe))
        return not tried and self._is_unknown(recipe)

    def _is_unknown(self, recipe: Recipe) -> bool:
        return (
            self._cover[recipe.goal] > 0
            and self.breaking.isdisjoint(recipe.encoders)
            and not any(cause.issubset(recipe.encoders) for cause in self.causes)
        )

    def _novelty(self, recipe: Recipe) -> float:
        fresh = (pair for pair in _pairs(recipe) if not self._sent[recipe.goal, pair])
        return sum(
            (1 + any(self._near[name] for name in pair)) / (1 + self._sent[pair]) ** 2
            for pair in fresh
        )


def _recipes(kinds: Sequence[str], names: Sequence[str], size: int) -> Iterator[Recipe]:
    for kind in kinds:
        fitting = [name for name in names if kind in DISGUISES[name].kinds]
        for chain in filter(None, map(stacked, combinations(fitting, size))):
            yield identifier_recipe(kind, chain)


def _pairs(recipe: Recipe) -> Iterator[tuple[str, str]]:
    return combinations(recipe.encoders, 2)
