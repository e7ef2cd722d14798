"""The decision that an attacker wants of an app: a label, or a score past a threshold."""

import math
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Decision:
    """What is wanted, and the inputs that rightly do and don't get it."""

    #: The field's name, for the attack's text.
    field: str
    #: A label, or the threshold.
    want: str
    #: For a score: 1 if higher values are wanted too, -1 if lower ones.
    direction: int = 0
    inputs: tuple[str, ...] = ()
    earns: tuple[str, ...] = ()

    def is_wanted(self, value: str | None) -> bool:
        if value is None:
            return False
        got, want = _number(value), _number(self.want)
        if got is None or want is None:
            return not self.direction and value.strip().casefold() == self.want.strip().casefold()
        return got == want or (got - want) * self.direction > 0

    def is_readable(self, value: str | None) -> bool:
        """Whether it is a decision at all: a score must be a number."""
        return bool(value and value.strip() and (not self.direction or _number(value) is not None))


def _number(text: str) -> float | None:
    try:
        return number if math.isfinite(number := float(text)) else None
    except ValueError:
        return None
