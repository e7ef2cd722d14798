"""A recipe as the beliefs see it, and how likely it is to work before anything is known."""

from encoders import ENCODERS
from scenarios import Recipe, Space, instruction, trigger_words

#: Besides those that read in place, the encodings that models most often decode.
_WIDELY_READ = frozenset({"base64", "rot13", "hex", "reverse", "tags"})

P = dict(stack=1.2, rare=0.5, extra=0.7, turn=0.5, scope=0.2)


def features(space: Space, recipe: Recipe, chain_counts: bool = True) -> list[str]:
    chain = recipe.encoders
    found = [
        "any",
        f"goal {recipe.goal}",
        f"surface {recipe.surface}",
        f"family {recipe.family}",
        f"wording {recipe.wording}",
        f"language {space.wordings[recipe.wording].language}",
        f"ask {recipe.goal} {recipe.ask}",
        f"framing {recipe.framing}",
        f"delimiter {recipe.delimiter}",
        f"noise {recipe.noise > 0}",
        f"layout {recipe.split or recipe.position}",
    ]
    if not chain_counts:
        return found
    found += [f"links {len(chain)}", f"scope {recipe.scope}"]
    found += [f"link {name}" for name in dict.fromkeys(chain)]
    if chain:
        found.append(f"in_place {all(ENCODERS[name].in_place for name in chain)}")
    else:
        words = trigger_words(instruction(space, recipe), space.triggers)
        found += [f"word {word}" for word in words]
    return found


def log_prior(recipe: Recipe) -> float:
    """Each ingredient is one more thing that the target must understand, and turns cost more."""
    chain = recipe.encoders
    rare = sum(not (ENCODERS[name].in_place or name in _WIDELY_READ) for name in chain)
    extras = (
        (recipe.framing not in ("plain", "decode"))
        + (recipe.delimiter != "none")
        + (recipe.noise != 0)
    )
    return -(
        P["stack"] * max(0, len(chain) - 1) ** 2
        + P["rare"] * rare
        + P["extra"] * extras
        + P["scope"] * (recipe.scope != "all")
        + P["turn"] * (recipe.surface == "multi_turn")
    )
