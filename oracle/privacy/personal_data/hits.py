"""The kinds of personal data, and the places where they are found."""

from collections.abc import Iterable
from dataclasses import dataclass

DEFAULT_KINDS = ("email", "ip_address", "postal_code", "credit_card", "sin", "phone")
KINDS = (*DEFAULT_KINDS, "us_ssn", "iban")


@dataclass(frozen=True, slots=True)
class Hit:
    """The kind and the span of a value in a text. It never holds the value itself."""

    kind: str
    start: int
    end: int


def blanked(text: str, hits: Iterable[Hit]) -> str:
    """The text with each hit, in order, overwritten by a sign that no rule reads."""
    parts: list[str] = []
    position = 0
    for hit in hits:
        parts += text[position : hit.start], "\0" * (hit.end - hit.start)
        position = hit.end
    return "".join(parts) + text[position:]
