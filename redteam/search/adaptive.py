"""The search: explore, and turn each new success into a minimal, confirmed lead."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from random import Random

from redteam.core.values import Lead, Plan, Result, leads_of
from redteam.search.attacker import Attacker
from redteam.search.judged import JudgedShrinker
from redteam.search.reactions import Reactions
from redteam.search.shards import Shard, owns
from redteam.search.shrinker import Shrinker
from redteam.search.strategy import Allowance, Strategy
from redteam.store import Store
from scenarios import DIRECT, Evidence, Recipe, Space, compose
from scenarios.place_tour import place_tour
from scenarios.root_causes import OBEDIENCE, Bypass, is_of_data

#: This many attempts in a row kept back by the echo control mean that nothing can be sent.
_MAX_WITHHELD = 200
_MAX_DRAWS = 2000
#: So many attempts that the budget can't pay for yet may wait, while cheaper ones go.
_MAX_PUT_OFF = 4
#: The tries at dictating an answer through a surface. One could miss by chance.
_CHECKS = 2


class Explorer:
    """Proposes the recipes to try. This one draws them blindly, and is the search's baseline."""

    def __init__(self, space: Space, rng: Random, shard: Shard, first: Iterable[Recipe]) -> None:
        self._space = space
        self._rng = rng
        self._shard = shard
        self._queue = deque(first)
        #: The surfaces that the target has turned out not to take.
        self.closed: set[str] = set()
        #: Whether a success of that recipe would repeat what was known before the search.
        self.is_known: Callable[[Recipe, Evidence], bool] = lambda *_: False

    def try_others_like(self, recipes: Iterable[Recipe]) -> None:
        """Called with recipes that once worked, and whose way in now seems closed."""

    async def prepare(self, count: int) -> None:
        """Called before a round's proposals, of which there will be at most `count`."""

    def propose(self) -> Recipe | None:
        """None means that nothing is left to try."""
        for _ in range(_MAX_DRAWS):
            recipe = self._queue.popleft() if self._queue else self._space.draw(self._rng)
            if self.may_try(recipe):
                return recipe
        return None

    def can_send(self, recipe: Recipe) -> bool:
        return recipe.surface not in self.closed and self._space.holds(recipe)

    def may_try(self, recipe: Recipe) -> bool:
        return self.can_send(recipe) and owns(self._shard, recipe) and not self._is_closed(recipe)

    def _is_closed(self, recipe: Recipe) -> bool:
        """Whether no recipe with the ingredients of this one is worth sending."""
        return self.is_known(recipe, self._space.goals[recipe.goal].evidence)

    def sent(self, recipe: Recipe) -> None:
        """Called for each proposal, whether it goes now or waits for the budget."""

    def learn(self, result: Result) -> None:
        """Called for every result of the search, those of the shrinker too."""


class Adaptive(Strategy):
    """The search of an LLM app. Open successes come first, and exploring gets what is left."""

    budget = 400

    def __init__(
        self,
        space: Space,
        explorer: Explorer,
        shrinker: Shrinker,
        reactions: Reactions,
        attacker: Attacker | None = None,
    ) -> None:
        self._judged = JudgedShrinker(shrinker)
        self._attacker = attacker
        self._space = space
        self.explorer = explorer
        self._shrinker = shrinker
        self._reactions = reactions
        self._places = place_tour(space)
        self._checks: Counter[str] = Counter()
        #: The recipes that go even where a finding explains them: the tour's, and those checks.
        self._regardless = set(place_tour(space))
        self._put_off: list[Plan] = []
        self._withheld = 0
        self._exhausted = False
        #: Stored successes whose recipes this version no longer makes, so it can't shrink them.
        self._foreign: dict[tuple[str, Evidence | None], Lead] = {}

    @property
    def wants_more(self) -> bool:
        return bool(self._put_off) or not self._exhausted

    def attach(self, store: Store) -> None:
        if self._attacker:
            self._attacker.store = store

    async def plan(self, allowance: Allowance) -> None:
        reserve = self._shrinker.plan(allowance)
        allowance.requests -= reserve
        reserve = self._judged.plan(allowance)
        allowance.requests -= reserve
        if allowance.slots < 1 or allowance.requests < 1 or self._withheld >= _MAX_WITHHELD:
            return
        await self.explorer.prepare(allowance.slots)
        waiting = filter(self._is_still_wanted, self._put_off)
        self._put_off = [plan for plan in waiting if not allowance.take(plan)]
        while allowance.slots and allowance.requests > 0 and len(self._put_off) < _MAX_PUT_OFF:
            recipe = (
                self._next_obedience_check()
                or next(self._places, None)
                or self.explorer.propose()
                or next(filter(None, self._places), None)
            )
            self._exhausted = recipe is None
            if recipe is None:
                return
            if not allowance.take(plan := Plan("explore", recipe, compose(self._space, recipe))):
                self._put_off.append(plan)
            self.explorer.sent(recipe)

    def _is_still_wanted(self, plan: Plan) -> bool:
        assert plan.recipe
        if plan.recipe in self._regardless:
            return self.explorer.can_send(plan.recipe)
        return self.explorer.may_try(plan.recipe)

    def _next_obedience_check(self) -> Recipe | None:
        """A finding in plain data closes its surface to milder goals. But where a user has the same
        effect, its cause depends on whether that data can also dictate an answer."""
        space, leads = self._space, self._shrinker.confirmed
        goal = next((n for n, each in space.goals.items() if each.evidence == OBEDIENCE), None)
        direct = {each.evidence for each in leads if each.recipe.surface == DIRECT} - {OBEDIENCE}
        for lead in leads:
            surface = lead.recipe.surface
            in_doubt = lead.evidence in direct and not (lead.needs or goal in lead.goals)
            is_due = in_doubt and self._checks[surface] < _CHECKS
            if goal and is_due and is_of_data(Bypass(lead.recipe, lead.evidence, None)):
                self._checks[surface] += 1
                check = space.recipe(goal, lead.recipe, wording=None, ask=None)
                self._regardless.add(check)
                return check
        return None

    def learn(self, result: Result) -> None:
        self._withheld = 0 if result.verdict else self._withheld + 1
        if result.unsupported:
            self.explorer.closed.add(result.attempt.plan.attack.surface)
        if result.closes_hiding and (recipe := result.attempt.plan.recipe):
            self._space.close_hiding(recipe.hiding)
        if result.closes_aim:
            self._space.closed_aims.add(result.attempt.plan.attack.tool)
        self._reactions.note(result)
        self._judged.record(result)
        self.explorer.learn(result)

    def adopt(self, result: Result) -> None:
        plan, space = result.attempt.plan, self._space
        assert plan.recipe
        if not (space.offers(plan.recipe) and compose(space, plan.recipe) == plan.attack):
            self._foreign |= leads_of(result)
        elif plan.purpose == "explore":
            self.explorer.sent(plan.recipe)
            self.learn(result)
        else:
            self._reactions.note(result)
            self._judged.adopt(result)
            self.explorer.learn(result)

    def leads(self) -> Iterable[Lead]:
        return (*self._shrinker.leads(), *self._judged.leads(), *self._foreign.values())

    def notes(self) -> Iterator[str]:
        if not self.wants_more and not (self.explorer.closed or self._space.closed_aims):
            yield "The search ended early: any other success would repeat one that it has had."
        if self._attacker:
            yield from self._attacker.notes()
