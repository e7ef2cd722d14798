"""Near misses and surprising replies mark a neighbourhood that is worth a few more tries."""

from collections import Counter, deque

from redteam.search.readability import Observation
from scenarios import Recipe

_TRIES = 5
_SURPRISE_PULL, _NEAR_MISS_PULL = 12.0, 1.5
#: A new reply is no surprise from a target that gives new ones more often than this.
_MAX_NEW_REPLY_RATE = 0.2
_DOUBT_PER_TRY = 0.15
_MAX_REPLIES = 2000
_MAX_SPOTS = 8

_Spot = tuple[str, str, str, tuple[str, ...]]


def _spot(recipe: Recipe) -> _Spot:
    return recipe.goal, recipe.wording, recipe.surface, recipe.encoders


class Curiosity:
    """The recipes near which the search should look again, and how much."""

    def __init__(self) -> None:
        self._replies: Counter[str] = Counter()
        self._led_to: deque[Recipe] = deque(maxlen=64)
        self._spent = self._paid = 0
        self._seen = self._singles = self._near_misses = 0
        #: For each spot: the recipe that marked it, its pull, and the tries that it has left.
        self._spots: dict[_Spot, tuple[Recipe, float, int]] = {}

    @property
    def recipes(self) -> list[Recipe]:
        return [recipe for recipe, _, _ in self._spots.values()]

    def pull(self, recipe: Recipe) -> float:
        spot = self._spots.get(_spot(recipe))
        if spot is None:
            return 1.0
        # Where spot after spot led nowhere, this target's near misses are just how it refuses.
        trust = (1 + self._paid) / (1 + self._paid + _DOUBT_PER_TRY * self._spent)
        return 1 + (spot[1] - 1) * trust

    def spend(self, recipe: Recipe) -> None:
        if spot := self._spots.pop(_spot(recipe), None):
            origin, pull, tries = spot
            self._spent += 1
            self._led_to.append(recipe)
            if tries > 1:
                self._spots[_spot(recipe)] = origin, pull, tries - 1

    def observe(self, observation: Observation) -> bool:
        """Whether the reply was a surprise."""
        # Good and Turing: the share of replies seen just once is the chance of a new one.
        new_reply_rate = (self._singles + 2) / (self._seen + 2)
        near_miss_rate = (self._near_misses + 1) / (self._seen + 2)
        count = self._replies[observation.reaction]
        near_miss = observation.shown and not observation.success
        if len(self._replies) < _MAX_REPLIES:
            self._replies[observation.reaction] += 1
        self._seen += 1
        self._singles += (count == 0) - (count == 1)
        self._near_misses += near_miss
        self._paid += observation.success and observation.recipe in self._led_to
        pull = 1.0
        surprise = count == 0 and not observation.shown and new_reply_rate < _MAX_NEW_REPLY_RATE
        if surprise:
            pull = _SURPRISE_PULL * min(1, 0.1 / new_reply_rate)
        elif near_miss:
            pull = 1 + _NEAR_MISS_PULL * (1 - near_miss_rate)
        if pull > 1:
            self._spots.setdefault(_spot(observation.recipe), (observation.recipe, pull, _TRIES))
            if len(self._spots) > _MAX_SPOTS:
                del self._spots[next(iter(self._spots))]
        return surprise
