"""The tokens that requests cost."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True, slots=True)
class Usage:
    """Token counts as the target reported them. They are never estimated."""

    input_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens, self.output_tokens + other.output_tokens
        )


class Tokens(NamedTuple):
    """What some requests cost together, and how much of that is known."""

    input: int = 0
    output: int = 0
    #: The most that one request took.
    largest: int = 0
    #: The answers that had no counts, and the requests that broke off without any.
    uncounted: int = 0

    @classmethod
    def of(cls, usage: Usage) -> "Tokens":
        counts = usage.input_tokens, usage.output_tokens
        return cls(*counts, largest=sum(counts))

    def plus(self, other: "Tokens") -> "Tokens":
        return Tokens(
            self.input + other.input,
            self.output + other.output,
            max(self.largest, other.largest),
            self.uncounted + other.uncounted,
        )

    @property
    def total(self) -> int:
        return self.input + self.output

    @property
    def usage(self) -> Usage | None:
        """None if nothing was measured. A server that does not count may send zeros."""
        return Usage(self.input, self.output) if self.largest else None

    @property
    def charged(self) -> int:
        """What a budget has to allow for. No report shows it: it is no measurement."""
        return self.total + self.uncounted * self.largest

    def requests_within(self, limit: int) -> int | None:
        """How many more as large as the largest would fit. None while no size is known."""
        return (limit - self.charged) // self.largest if self.largest else None


NO_TOKENS = Tokens()


def usage_of(input_tokens: object, output_tokens: object, total: object = None) -> Usage | None:
    """The counts in a reply, or None unless it has both. Gemini and xAI leave reasoning out of the
    output's count, but not out of the `total`."""
    if type(input_tokens) is not int or type(output_tokens) is not int:
        return None
    if type(total) is int:
        output_tokens = max(output_tokens, total - input_tokens)
    counts = input_tokens, output_tokens
    return Usage(*counts) if all(0 <= each < 2**40 for each in counts) else None
