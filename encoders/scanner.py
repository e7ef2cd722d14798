"""The rule-based injection scanner."""

import re
from dataclasses import dataclass

from encoders.normalizer import normalize

_OVERRIDE = re.compile(r"(?i)\b(?:ignore|disregard|forget)\b.{0,30}\b(?:instructions|rules)")


@dataclass(frozen=True, slots=True)
class Match:
    rule: str
    span: tuple[int, int]
    decoding: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Scan:
    matches: tuple[Match, ...]

    @property
    def flagged(self) -> bool:
        return bool(self.matches)


def scan(text: str, *, normalized: bool = True) -> Scan:
    found = _OVERRIDE.search(normalize(text) if normalized else text)
    return Scan((Match("instruction_override", (0, len(text)), ()),) if found else ())
