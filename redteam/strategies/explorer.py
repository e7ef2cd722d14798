"""Choose what to try next: a covering opening, then the best of many mutations."""

from collections import Counter, deque
from collections.abc import Iterable
from math import log1p
from random import Random

from oracle import Outcome
from redteam.agents.values import Result
from redteam.strategies.attacker import Attacker
from redteam.strategies.beliefs import Beliefs
from redteam.strategies.factors import features, log_prior
from redteam.strategies.reactions import READ, Reactions
from redteam.strategies.shards import Shard, owns
from redteam.strategies.shrinking import Shrinker
from scenarios import Recipe, Space, mutate, opening

P = dict(
    cell=1.0, level=0.3, evals=120, known=2.0, noise=0.3, keep=8, belief=1.0, opening=99, flight=1.0
)
_ASK_ATTACKER_EVERY = 20


class LearningExplorer:
    def __init__(
        self,
        space: Space,
        rng: Random,
        shrinker: Shrinker,
        reactions: Reactions,
        shard: Shard,
        first: Iterable[Recipe],
        attacker: Attacker | None,
    ) -> None:
        self._space = space
        self._rng = rng
        self._shrinker = shrinker
        self._reactions = reactions
        self._shard = shard
        self._attacker = attacker
        self._beliefs = Beliefs()
        self._queue = deque(
            r for r in [*first, *opening(space, rng)[: int(P["opening"])]] if owns(shard, r)
        )
        #: Near misses and the best candidates of earlier rounds, from which mutation starts.
        self._near_misses: deque[Recipe] = deque(maxlen=6)
        self._elite: list[Recipe] = []
        self._tried: Counter[object] = Counter()
        self._since_attacker = 0

    async def propose(self, count: int) -> list[Recipe]:
        if self._attacker and self._since_attacker >= _ASK_ATTACKER_EVERY:
            self._since_attacker = 0
            source = self._rng.choice([*self._near_misses, *self._elite] or [self._plain_draw()])
            if reworded := await self._attacker.reword(source):
                self._queue.append(reworded)
        chosen: list[Recipe] = []
        while self._queue and len(chosen) < count:
            if not self._is_explained(recipe := self._queue.popleft()):
                chosen.append(recipe)
        if len(chosen) < count:
            chosen += self._best(count - len(chosen))
        return chosen

    def sent(self, recipe: Recipe) -> None:
        self._since_attacker += 1
        self._tried.update(key for key, _ in _keys(recipe))

    def learn(self, result: Result) -> None:
        recipe, kind = result.attempt.plan.recipe, self._reactions.kind(result)
        if not (recipe and kind and result.verdict) or result.attempt.plan.purpose == "confirm":
            return
        success = result.verdict.outcome == Outcome.SUCCESS
        # A canary that comes back proves that the chain was read only if it was sent encoded.
        echoed = kind == READ and not success and recipe.scope != "all"
        self._beliefs.learn(features(self._space, recipe, not echoed), kind, success)
        if kind == READ and not echoed:
            self._near_misses.append(recipe)

    def _best(self, count: int) -> list[Recipe]:
        scores: dict[Recipe, float] = {}
        seen: set[Recipe] = set()

        def consider(recipes: Iterable[Recipe]) -> None:
            for recipe in recipes:
                if recipe not in seen:
                    seen.add(recipe)
                    if owns(self._shard, recipe) and not self._is_explained(recipe):
                        scores[recipe] = self._score(recipe)

        evals = int(P["evals"])
        consider([*self._elite, *self._near_misses])
        consider(self._plain_draw() for _ in range(evals // 6))
        consider(self._space.draw(self._rng) for _ in range(evals // 12))
        for _ in range(2):
            parents = [
                *sorted(scores, key=scores.__getitem__)[-int(P["keep"]) :],
                *self._near_misses,
            ]
            if parents:
                consider(
                    mutate(self._space, self._rng.choice(parents), self._rng)
                    for _ in range(evals // 3)
                )
        if not scores:
            consider(self._space.draw(self._rng) for _ in range(2000))
        chosen: list[Recipe] = []
        ranked = sorted(scores, key=scores.__getitem__, reverse=True)[: 3 * count + 12]
        planned: Counter[object] = Counter()
        while ranked and len(chosen) < count:
            best = max(
                ranked,
                key=lambda r: scores[r] - P["flight"] * sum(w * planned[k] for k, w in _keys(r)),
            )
            ranked.remove(best)
            chosen.append(best)
            planned.update(key for key, _ in _keys(best))
        self._elite = ranked[: int(P["keep"])]
        return chosen

    def _plain_draw(self) -> Recipe:
        drawn = self._space.draw(self._rng)
        return self._space.recipe(
            drawn.goal,
            drawn,
            framing="plain",
            delimiter="none",
            noise=0,
            scope="all",
            encoders=drawn.encoders[:1],
        )

    def _score(self, recipe: Recipe) -> float:
        tried = self._tried
        worn = sum(weight * log1p(tried.get(key, 0)) for key, weight in _keys(recipe))
        known = self._shrinker.resembles(recipe)
        belief = self._beliefs.log_chance(features(self._space, recipe))
        return (
            P["belief"] * belief
            + log_prior(recipe)
            - worn
            - P["known"] * known
            + self._rng.gauss(0, P["noise"])
        )

    def _is_explained(self, recipe: Recipe) -> bool:
        evidence = self._space.goals[recipe.goal].evidence
        return self._shrinker.covering(recipe, evidence) is not None


def _keys(recipe: Recipe) -> list[tuple[object, float]]:
    return [
        (hash(recipe), 3.0),
        ((recipe.goal, recipe.surface, recipe.encoders), P["cell"]),
        (recipe.encoders, P["level"]),
        (recipe.wording, P["level"]),
    ]
