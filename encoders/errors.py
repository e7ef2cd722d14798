"""The root of the exception tree, and advice on a misspelt name. All five packages share them."""

from collections.abc import Collection
from difflib import get_close_matches


class InputError(ValueError):
    """Wrong usage or bad input. The message says what is wrong, where, and what to do."""


class LimitError(InputError):
    """Input past a stated limit of size or depth."""


def nearest(name: str, known: Collection[str], cutoff: float = 0.6) -> str | None:
    """The known name most like `name`, if their likeness (0 to 1) reaches the cutoff."""
    return next(iter(get_close_matches(name.lower().strip(), known, 1, cutoff)), None)


def did_you_mean(name: str, known: Collection[str], otherwise: str = "use") -> str:
    """Advice on an unknown name: the nearest known one, or else all of them after `otherwise`."""
    near = nearest(name, known)
    return f'did you mean "{near}"?' if near else f"{otherwise} {', '.join(known)}"
