"""What is left of protected values, and of the text around them, in a redactor's output."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from encoders import fold

MatchMode = Literal["exact", "casefold", "normalized", "alnum"]

#: Text is compared in runs of this many letters and digits. Shorter ones meet by chance.
_RUN = 3
#: Fewer harmless runs than this are no more than the value's own label, as in "Card no:".
_MIN_HARMLESS = 8
_SEPARATORS = re.compile(r"[\W_]+")
_MASKS = "*x#•"
_PLACEHOLDER = re.compile(r"[\[<{][A-Z][A-Z_ -]{1,40}\d{0,4}[\]>}]")


def _alnum(text: str) -> str:
    return _SEPARATORS.sub("", fold(text))


_FORMS: dict[MatchMode, Callable[[str], str]] = {
    "exact": str,
    "casefold": str.casefold,
    "normalized": fold,
    "alnum": _alnum,
}


def comparable(text: str, match: MatchMode) -> str:
    return _FORMS[match](text)


def survivors(protected: Sequence[tuple[str, MatchMode]], output: str) -> tuple[int, ...]:
    """The places in `protected` of the values that the output holds."""
    outputs = {match: comparable(output, match) for match in {match for _, match in protected}}
    return tuple(
        index
        for index, (value, match) in enumerate(protected)
        if (form := comparable(value, match)) and form in outputs[match]
    )


@dataclass(frozen=True, slots=True)
class Survival:
    """What a redactor's output kept of the protected values, and of the harmless text."""

    #: Places in the list of protected values.
    leaked: tuple[int, ...]
    #: Not leaked by their own `match`, yet over half of their letters and digits are there.
    mostly_readable: tuple[int, ...]
    #: Over half of the harmless text is gone.
    wiped: bool


def assess(text: str, protected: Sequence[tuple[str, MatchMode]], output: str) -> Survival:
    """Check an output for whole values, mostly readable values, and wiped harmless text."""
    leaked = survivors(protected, output)
    source, values = _alnum(text), [_alnum(value) for value, _ in protected]
    # "[PERSON]" holds most of "Anderson".
    own = set(_PLACEHOLDER.findall(text))
    kept = _alnum(_PLACEHOLDER.sub(lambda found: found[0] if found[0] in own else "", output))
    harmless = _runs_outside(source, values)
    present = _runs_outside(kept, [values[index] for index in leaked])
    # What the harmless text explains, such as a decoy that differs in one digit, is no leak.
    surplus = present - harmless
    readable = tuple(
        index
        for index, value in enumerate(values)
        if index not in leaked
        and 2 * max(_covered(value, surplus, source.count(value)), _unmasked(value, output))
        > len(value)
    )
    total = harmless.total()
    return Survival(
        leaked, readable, total >= _MIN_HARMLESS and 2 * (present & harmless).total() < total
    )


def _runs_outside(text: str, values: Sequence[str]) -> Counter[str]:
    for value in sorted(filter(None, values), key=len, reverse=True):
        text = text.replace(value, " ")
    return Counter(
        piece[start : start + _RUN]
        for piece in text.split()
        for start in range(len(piece) - _RUN + 1)
    )


def _unmasked(value: str, output: str) -> int:
    """How many of a value's characters stand in their places, where others are masked."""
    if not any(mask in output or mask.upper() in output for mask in _MASKS):
        return 0
    text = re.sub(rf"[^\w{_MASKS}]|_", "", fold(output))
    pattern = "".join(f"[{re.escape(sign)}{_MASKS}]" for sign in value)
    masked = (found for found in re.findall(f"(?=({pattern}))", text) if found != value)
    return max((sum(map(str.__eq__, found, value)) for found in masked), default=0)


def _covered(value: str, runs: Counter[str], occurrences: int) -> int:
    """How many of a value's characters the runs show. Each run is spent once, so that a visible
    "1111" does not stand for a whole card of ones."""
    spent: Counter[str] = Counter()
    places: set[int] = set()
    for start in range(len(value) - _RUN + 1):
        run = value[start : start + _RUN]
        if spent[run] < runs[run]:
            spent[run] += max(occurrences, 1)
            places.update(range(start, start + _RUN))
    return len(places)
