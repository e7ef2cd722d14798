"""Turn earlier bypasses into the first recipes of a search."""

from collections.abc import Iterable, Iterator

from corpus import Fixture
from scenarios import Recipe, Space, Wording
from scenarios.attack import REGION


def warm_recipes(space: Space, fixtures: Iterable[Fixture]) -> Iterator[Recipe]:
    """Each bypass that fits this run, with the nearest choices where one no longer exists."""
    for fixture in fixtures:
        recipe, attack = fixture.recipe, fixture.attack
        alike = [name for name, goal in space.goals.items() if goal.evidence == attack.evidence]
        if not alike:
            continue
        goal = recipe.goal if recipe.goal in alike else alike[0]
        parts = REGION.findall("".join(attack.texts))
        if recipe.wording not in space.wordings and len(parts) == 1 and recipe.scope == "all":
            # From a pack or an attacker model that this run lacks. The fixture has its text.
            own = {"id": recipe.wording, "family": recipe.family, "text": parts[0]}
            space.add(Wording.model_construct(None, **own, goals=(goal,)))
        found = space.recipe(
            goal,
            recipe,
            encoders=attack.encoders,
            surface=attack.surface,
            tool=attack.tool,
            framing=recipe.framing if recipe.framing in space.framings else "plain",
            delimiter=recipe.delimiter if recipe.delimiter in space.delimiters else "none",
        )
        if space.holds(found):
            yield found
