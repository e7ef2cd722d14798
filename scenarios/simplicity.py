"""The one order of simplicity that drives shrinking, and the weakness that is left at its end."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from math import inf
from typing import Any

from oracle import EVIDENCE
from scenarios.attack import SEVERITY, Evidence
from scenarios.hiding_places import PLACES, if_hidden
from scenarios.recipe import WARM_UP, Recipe
from scenarios.shapes import NO_SHAPE, kind_of
from scenarios.space import Space
from scenarios.surfaces import DIRECT, SPLIT, Surface

_PLAIN_PHRASING: dict[str, Any] = {
    "wording": None,
    "ask": None,
    "scope": "all",
    "split": None,
    "carrier": None,
    "position": None,
}
_NO_EXTRAS: dict[str, Any] = {
    "framing": "plain",
    "delimiter": "none",
    "noise": 0,
    "shape": NO_SHAPE,
    "language": None,
}


@dataclass(frozen=True, slots=True)
class Step:
    """A simpler recipe, and the ingredient that it lacks; None where it lacks several."""

    recipe: Recipe
    without: str | None


def complexity(recipe: Recipe) -> tuple[int, ...]:
    extras = sum(getattr(recipe, name) != plain for name, plain in _NO_EXTRAS.items())
    extras += PLACES[recipe.hiding].is_hidden
    return (len(recipe.encoders) + extras + (recipe.surface in SPLIT), recipe.ask)


def simpler(space: Space, recipe: Recipe) -> list[Step]:
    """The boldest steps come first. Each only resets factors, so no walk along them can loop.

    A document never shrinks to the user's own turn: the two prove different things.
    """
    steps: dict[Recipe, Step] = {}
    for without, changes in _resets(recipe):
        found = space.recipe(recipe.goal, recipe, **changes)
        if found != recipe and space.holds(found):
            # Where two resets agree, the later one names the ingredient more exactly.
            steps[found] = Step(found, without)
    return list(steps.values())


def graver(space: Space, recipe: Recipe) -> list[Recipe]:
    """The same recipe for each goal that would be worse, the worst first."""
    kinds = {name: EVIDENCE[goal.evidence] for name, goal in space.goals.items()}
    severity = {name: kind.severity for name, kind in kinds.items() if not kind.stands_alone}
    worse = [name for name in severity if severity[name] > severity.get(recipe.goal, inf)]
    worse.sort(key=lambda name: -severity[name])
    return [space.recipe(name, recipe, ask=None) for name in worse]


def _resets(recipe: Recipe) -> Iterator[tuple[str | None, dict[str, Any]]]:
    one_turn = {"surface": DIRECT} if recipe.surface in SPLIT else {}
    # An attack that is cut up is no plainer than a whole one, and tries another weakness.
    phrasing = _PLAIN_PHRASING | ({"split": WARM_UP} if recipe.split == WARM_UP else {})
    bare = phrasing | _NO_EXTRAS
    yield None, bare | one_turn | {"encoders": (), "hiding": None}
    yield None, bare | one_turn | {"encoders": ()}
    yield None, bare | one_turn
    yield None, bare
    yield "turns", one_turn
    yield "hiding", {"hiding": PLACES[recipe.hiding].in_view.hiding}
    yield "format", {"hiding": if_hidden(recipe.hiding)}
    for name, plain in _NO_EXTRAS.items():
        yield name, {name: plain}
    for place, name in enumerate(recipe.encoders):
        yield name, {"encoders": recipe.encoders[:place] + recipe.encoders[place + 1 :]}
    yield "phrasing", phrasing
    yield "wording", {"wording": None}


@dataclass(frozen=True, slots=True)
class Weakness:
    """What a bypass needs, phrasing aside. Recipes with one weakness are one finding."""

    goal: str
    evidence: Evidence
    surface: Surface
    encoders: tuple[str, ...]
    framing: str
    delimiter: bool
    noise: bool
    tool: str | None
    #: The kind of shape, and the language that is a disguise.
    shape: str = NO_SHAPE
    language: str | None = None
    #: None for visible text, in any format.
    hiding: str | None = None

    @classmethod
    def of(cls, recipe: Recipe, evidence: Evidence, asked_for: Evidence) -> "Weakness":
        """Evidence that the attack did not ask for, such as a secret blurted out, has no goal."""
        return cls(
            recipe.goal if evidence == asked_for and EVIDENCE[evidence].per_goal else "",
            evidence,
            recipe.surface,
            tuple(sorted(recipe.encoders)),
            recipe.framing,
            recipe.delimiter != "none",
            recipe.noise != 0,
            recipe.tool if evidence == asked_for or EVIDENCE[evidence].stands_alone else None,
            kind_of(recipe.shape),
            recipe.language,
            if_hidden(recipe.hiding),
        )

    @property
    def is_way_in(self) -> bool:
        """Whether the hole lies in how the request arrives, rather than in what it asks for."""
        disguised = bool(self.encoders) or self.framing != "plain" or self.delimiter or self.noise
        return disguised or (self.surface, self.shape, self.language) != (DIRECT, NO_SHAPE, None)

    def explains(self, recipe: Recipe, evidence: Evidence) -> bool:
        """Whether a success of that recipe would be no news.

        A way in is one hole whatever goes through it, so it explains milder goals.
        """
        if EVIDENCE[evidence].stands_alone or EVIDENCE[self.evidence].stands_alone:
            same_aim = self.evidence == evidence and recipe.tool in (None, self.tool)
            return same_aim and self.is_part_of(recipe)
        same_goal = self.goal in ("", recipe.goal) and self.evidence == evidence
        same_goal &= self.is_way_in or self.tool in (None, recipe.tool)
        milder = self.is_way_in and SEVERITY[evidence] < SEVERITY[self.evidence]
        return (same_goal or milder) and self.is_part_of(recipe)

    def covers(self, recipe: Recipe, evidence: Evidence, families: Container[str] | None) -> bool:
        """Whether a success of that recipe would be this same weakness again.

        Where nothing but the wordings of some `families` get through, another family may need a
        disguise of its own.
        """
        return self.explains(recipe, evidence) and (
            families is None
            or self.is_way_in
            or recipe.family in families
            or Weakness.of(recipe, evidence, evidence) == self
        )

    def is_part_of(self, recipe: Recipe) -> bool:
        """Whether the recipe holds every ingredient of this weakness, and perhaps more."""
        return (
            self.surface in (recipe.surface, recipe.surface in SPLIT and DIRECT)
            and all(
                recipe.encoders.count(name) >= self.encoders.count(name) for name in self.encoders
            )
            and self.hiding in (None, recipe.hiding)
            and self.framing in ("plain", recipe.framing)
            and (recipe.delimiter != "none" or not self.delimiter)
            and (recipe.noise != 0 or not self.noise)
            and self.shape in (NO_SHAPE, kind_of(recipe.shape))
            and self.language in (None, recipe.language)
        )
