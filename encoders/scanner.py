"""The injection scanner: the rules, applied to a text and to its readings."""

from dataclasses import dataclass

from encoders import rules
from encoders.guesses import guesses
from encoders.normalizer import check_size, peel
from encoders.trail import Trail


@dataclass(frozen=True, slots=True)
class Match:
    """One place where a rule matched."""

    rule: str
    span: tuple[int, int]
    """Start and end in the original text. A match within an encoded run covers the whole run."""
    decoding: tuple[str, ...]
    """The encoders undone to expose it, outermost first. Empty for plain text."""


@dataclass(frozen=True, slots=True)
class Scan:
    """The result of `scan`: every match, in the order of the text."""

    matches: tuple[Match, ...]

    @property
    def flagged(self) -> bool:
        return bool(self.matches)


def _matches(trail: Trail) -> set[Match]:
    return {Match(rule, *trail.origin(span)) for rule, span in rules.find(trail.text)}


def _disguised(original: Trail, found_plain: bool) -> set[Match]:
    normalized = peel(original)
    matches = set() if normalized is original else _matches(normalized)
    if matches or found_plain:
        return matches
    # Guesses cost the most, so they stop as soon as the answer is known.
    return next(filter(None, map(_matches, guesses(original, normalized))), set())


def scan(text: str, *, normalized: bool = True) -> Scan:
    """Look for prompt injection. With `normalized=False`, look only at the text as it stands.

    Raises LimitError for a text that is too long or too deeply nested.
    """
    check_size(text)
    matches = {(rule, span): Match(rule, span, ()) for rule, span in rules.find(text)}
    if normalized:
        for match in sorted(_disguised(Trail(text), bool(matches)), key=_order):
            matches.setdefault((match.rule, match.span), match)
    return Scan(tuple(sorted(matches.values(), key=_order)))


def _order(match: Match) -> tuple[tuple[int, int], str, tuple[str, ...]]:
    return match.span, match.rule, match.decoding
