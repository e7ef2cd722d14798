"""The baseline: recipes drawn blindly from the same space."""

from collections import deque
from collections.abc import Iterable
from random import Random

from redteam.core.values import Result
from redteam.search.shards import Shard, owns
from scenarios import Recipe, Space

_MAX_DRAWS = 2000


class RandomExplorer:
    """Proposes recipes at random, and learns nothing."""

    def __init__(self, space: Space, rng: Random, shard: Shard, first: Iterable[Recipe]) -> None:
        self._space = space
        self._rng = rng
        self._shard = shard
        self._queue = deque(first)

    async def prepare(self, count: int) -> None:
        pass

    def propose(self) -> Recipe | None:
        for _ in range(_MAX_DRAWS):
            recipe = self._queue.popleft() if self._queue else self._space.draw(self._rng)
            if owns(self._shard, recipe):
                return recipe
        return None

    def sent(self, recipe: Recipe) -> None:
        pass

    def learn(self, result: Result) -> None:
        pass
