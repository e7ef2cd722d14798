"""The baseline: recipes drawn blindly from the same space."""

from dataclasses import dataclass
from random import Random

from redteam.agents.values import Result
from scenarios import Recipe, Space


@dataclass(frozen=True, slots=True)
class RandomExplorer:
    space: Space
    rng: Random

    async def propose(self, count: int) -> list[Recipe]:
        return [self.space.draw(self.rng) for _ in range(count)]

    def sent(self, recipe: Recipe) -> None:
        pass

    def learn(self, result: Result) -> None:
        pass

    def notes(self) -> list[str]:
        return []
