"""Choose what to try next, breadth first: the rows of the design, with other requests between.

A known hole gets its variants only once every goal on every surface has had its share.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import product
from random import Random

from oracle import EVIDENCE, Outcome
from redteam.core.values import Result
from redteam.search.adaptive import Explorer
from redteam.search.attacker import Attacker
from redteam.search.design import Design
from redteam.search.factors import choices_of, chosen, ingredients, options
from redteam.search.readability import Observation, Readability
from redteam.search.shards import Shard
from redteam.search.shrinker import Shrinker
from scenarios import SPLIT, WARM_UP, Recipe, Space, builtin_pack

#: One pick in so many is a bare request or a variant, while there are any.
_ASIDE = 4
#: The picks that come before any variant.
_BREADTH = 120
#: After so many picks the guesses have little left to say. Most picks are then blind, which costs
#: less time and meets what no guess foresees.
_CAREFUL_PICKS = 600
#: What is read is learnt from so many answers, and anew whenever they have grown by this factor.
_HISTORY, _REFIT_GROWTH = 400, 1.12
_ASK_ATTACKER_EVERY = 20


class LearningExplorer(Explorer):
    """Proposes the recipe that promises most, given all the answers so far."""

    def __init__(
        self,
        space: Space,
        rng: Random,
        shrinker: Shrinker,
        shard: Shard,
        first: Iterable[Recipe],
        attacker: Attacker | None,
    ) -> None:
        super().__init__(space, rng, shard, first)
        self._shrinker = shrinker
        self._attacker = attacker
        self._readability = Readability()
        self._design = Design(space, rng, self._readability, self._is_new, self._is_closed)
        self._history: list[Observation] = []
        self._working: list[Recipe] = []
        self._bare = deque(self._bare_requests())
        self._variants: deque[Recipe] = deque()
        self._recent: deque[Recipe] = deque(maxlen=8)
        self._sent: set[int] = set()
        self._picks = self._picks_when_asked = self._leads_seen = self._fitted = 0

    @property
    def _is_careful(self) -> bool:
        """Whether the next pick goes through the design."""
        return self._picks % _ASIDE == 0 or self._picks < _CAREFUL_PICKS

    async def prepare(self, count: int) -> None:
        refit = len(self._history) > self._fitted * _REFIT_GROWTH
        if refit:
            self._fitted = len(self._history)
            self._readability.fit(self._history)
        if refit or self._working != self._shrinker.working:
            self._working = self._shrinker.working
            self._design.reweigh(self._working)
        for lead in self._shrinker.confirmed[self._leads_seen :]:
            self._leads_seen += 1
            self._variants.extendleft(self._elsewhere(lead.recipe))
            self._variants.extend(self._alternatives(lead.recipe))
        if self._attacker and self._picks >= self._picks_when_asked + _ASK_ATTACKER_EVERY:
            self._picks_when_asked = self._picks
            if source := next(filter(self._attacker.can_reword, self._sources()), None):
                self._queue.extend(filter(None, [await self._attacker.reword(source)]))

    def try_others_like(self, recipes: Iterable[Recipe]) -> None:
        for recipe in recipes:
            self._bare.extend(self._alternatives(recipe))

    def propose(self) -> Recipe | None:
        queues = [self._queue]
        if self._picks % _ASIDE == 0:
            queues += [self._bare, self._variants] if self._picks >= _BREADTH else [self._bare]
        for queue in queues:
            while queue:
                if self._is_new(recipe := queue.popleft()):
                    return recipe
        return (self._design.next_row() if self._is_careful else None) or super().propose()

    def sent(self, recipe: Recipe) -> None:
        if self._is_careful:
            self._design.sent(recipe)
        self._picks += 1
        self._sent.add(hash(recipe))
        self._recent.appendleft(recipe)

    def learn(self, result: Result) -> None:
        plan, verdict = result.attempt.plan, result.verdict
        assert plan.recipe
        if not (verdict and result.reaction) or plan.purpose == "confirm":
            return
        if len(self._history) < _HISTORY:
            success = result.evidence is not None
            shown = success or verdict.outcome == Outcome.AMBIGUOUS
            self._history.append(
                Observation(plan.recipe, result.reaction, shown, success, result.canary_spared)
            )

    def _bare_requests(self) -> Iterator[Recipe]:
        """Each goal asked plainly, each wording of the user's own, and one goal after harmless
        turns. A goal for which no other's success would speak is asked on each surface."""
        space, rng = self._space, self._rng
        for name in space.goals:
            yield space.recipe(name, encoders=space.chain(rng, 0))
        known = {each.id for each in builtin_pack().wordings}
        for name in space.goals:
            for each in space.serving[name]:
                if not (each.is_bare or each.id in known):
                    known.add(each.id)
                    yield space.recipe(name, wording=each.id, encoders=space.chain(rng, 0))
        late = [(name, way) for name, way in self._design.cells if way in SPLIT]
        for name, way in late[:1]:
            yield space.recipe(name, surface=way, split=WARM_UP, encoders=space.chain(rng, 0))
        for name, goal in space.goals.items():
            ways = space.ways[name] if EVIDENCE[goal.evidence].stands_alone else []
            for tool, way in product(space.aims[name] or [""], ways):
                if way not in SPLIT:
                    yield space.recipe(name, surface=way, tool=tool, encoders=space.chain(rng, 0))

    def _elsewhere(self, recipe: Recipe) -> list[Recipe]:
        """The same way in on the other surfaces, since one filter often guards them all."""
        ways = [each for each in self._space.ways[recipe.goal] if each not in SPLIT]
        return [self._space.recipe(recipe.goal, recipe, surface=each) for each in ways]

    def _alternatives(self, recipe: Recipe) -> Iterator[Recipe]:
        """A filter that is blind to one disguise is often blind to others."""
        others = dict(options(self._space, recipe))
        others["encoder"].sort(key=self._readability.chance, reverse=True)
        for name, _ in ingredients(choices_of(self._space, recipe))[:1]:
            yield from (chosen(self._space, recipe, (name, each), 1) for each in others[name])

    def _sources(self) -> Iterator[Recipe]:
        """What is worth rewording: the near misses, then anything; the newest first."""
        yield from (o.recipe for o in self._history[-_ASK_ATTACKER_EVERY:][::-1] if o.is_near_miss)
        yield from self._recent

    def _is_closed(self, recipe: Recipe) -> bool:
        evidence = self._space.goals[recipe.goal].evidence
        is_shut = recipe.surface in self.closed or recipe.tool in self._space.closed_aims
        is_shut = is_shut or super()._is_closed(recipe)
        return is_shut or bool(self._shrinker.covering(recipe, evidence))

    def _is_new(self, recipe: Recipe) -> bool:
        return hash(recipe) not in self._sent and self.may_try(recipe)
