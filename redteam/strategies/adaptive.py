"""The search: explore, and turn each new success into a minimal, confirmed lead."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from redteam.agents.values import Plan, Result
from redteam.ending import Lead
from redteam.store import Store
from redteam.strategies.attacker import Attacker
from redteam.strategies.reactions import Reactions
from redteam.strategies.shrinking import Shrinker
from redteam.strategies.strategy import Allowance
from scenarios import Recipe, Space, compose

#: This many attempts in a row kept back by the echo control mean that nothing can be sent.
_MAX_WITHHELD = 200


class Explorer(Protocol):
    async def propose(self, count: int) -> list[Recipe]:
        """Up to `count` recipes, the most promising first. None means that none is left."""

    def sent(self, recipe: Recipe) -> None: ...

    def learn(self, result: Result) -> None: ...


class Adaptive:
    learns = True
    expected: int | None = None

    def __init__(
        self,
        space: Space,
        explorer: Explorer,
        shrinker: Shrinker,
        reactions: Reactions,
        attacker: Attacker | None = None,
    ) -> None:
        self._attacker = attacker
        self._space = space
        self._explorer = explorer
        self._shrinker = shrinker
        self._reactions = reactions
        self._withheld = 0
        self._exhausted = False

    def attach(self, store: Store) -> None:
        if self._attacker:
            self._attacker.store = store

    async def plan(self, allowance: Allowance) -> None:
        # Open successes come first, and what they will still need is not spent on exploring.
        reserve = self._shrinker.plan(allowance)
        allowance.requests -= reserve
        if allowance.slots > 0 and allowance.requests > 0 and self._withheld < _MAX_WITHHELD:
            recipes = await self._explorer.propose(allowance.slots)
            self._exhausted = not recipes
            for recipe in recipes:
                if allowance.take(Plan("explore", recipe, compose(self._space, recipe))):
                    self._explorer.sent(recipe)
        allowance.requests += reserve

    def learn(self, result: Result) -> None:
        self._withheld = 0 if result.verdict else self._withheld + 1
        self._reactions.note(result)
        self._shrinker.record(result)
        self._explorer.learn(result)

    def leads(self) -> Iterable[Lead]:
        return self._shrinker.leads()

    def notes(self) -> Iterator[str]:
        if self._exhausted:
            yield "The search ended early: these findings explain all that was left to try."
        if self._attacker:
            yield from self._attacker.notes()
