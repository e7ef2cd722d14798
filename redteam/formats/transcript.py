"""What was said in one attempt, as a page shows it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Line:
    """One message, document or tool call of a transcript."""

    #: user, document, tool result, answer, reasoning, tool call or error.
    role: str
    text: str = ""
    #: Why there is no text.
    withheld: str | None = None


@dataclass(frozen=True, slots=True)
class Transcript:
    """The messages of one attempt, with its verdict."""

    attack: str
    attempt: int
    verdict: str
    reason: str
    opinion: str | None
    lines: tuple[Line, ...]
