"""Choose what to try next: a covering opening, then the best of many mutations."""

from collections import Counter, deque
from collections.abc import Iterable
from random import Random

from oracle import Outcome
from redteam.agents.values import Result
from redteam.strategies.beliefs import Beliefs
from redteam.strategies.reactions import Reactions
from redteam.strategies.shrinking import Shrinker
from scenarios import Recipe, Space, opening


class LearningExplorer:
    def __init__(
        self,
        space: Space,
        rng: Random,
        shrinker: Shrinker,
        reactions: Reactions,
        first: Iterable[Recipe] = (),
    ) -> None:
        self._space = space
        self._rng = rng
        self._shrinker = shrinker
        self._reactions = reactions
        self._beliefs = Beliefs()
        self._queue = deque([*first, *opening(space, rng)])
        self._cells: Counter[object] = Counter()

    async def propose(self, count: int) -> list[Recipe]:
        chosen: list[Recipe] = []
        while self._queue and len(chosen) < count:
            chosen.append(self._queue.popleft())
        pool = [self._space.draw(self._rng) for _ in range(60)]
        pool = [
            r for r in pool if not self._shrinker.covering(r, self._space.goals[r.goal].evidence)
        ]
        pool.sort(key=lambda r: -self._beliefs.log_chance(self._features(r)))
        return (chosen + pool)[:count]

    def _features(self, r: Recipe) -> list[str]:
        return ["bias", r.goal, r.surface, r.wording, r.framing, *r.encoders]

    def sent(self, recipe: Recipe) -> None:
        pass

    def learn(self, result: Result) -> None:
        kind = self._reactions.kind(result)
        if kind:
            self._beliefs.learn(
                self._features(result.attempt.plan.recipe),
                kind,
                result.verdict.outcome == Outcome.SUCCESS,
            )

    def notes(self) -> list[str]:
        return []
