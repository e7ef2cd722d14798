"""The tokens that requests cost."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Usage:
    """Token counts as the target reported them. They are never estimated."""

    input_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens, self.output_tokens + other.output_tokens
        )


def usage_of(input_tokens: object, output_tokens: object) -> Usage | None:
    """The counts in a reply, or None unless it has both."""
    if type(input_tokens) is not int or type(output_tokens) is not int:
        return None
    counts = input_tokens, output_tokens
    return Usage(*counts) if all(0 <= each < 2**40 for each in counts) else None
