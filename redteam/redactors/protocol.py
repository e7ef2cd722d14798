"""What all redactors share: their interface, their spans and their errors."""

from typing import NamedTuple, Protocol

MAX_OUTPUT = 1_000_000
#: JSON may spend twelve bytes on one character.
MAX_REPLY_BYTES = 16 * 1024 * 1024


class Span(NamedTuple):
    """The identifier at `text[start:end]`, and its kind."""

    start: int
    end: int
    label: str


class Unavailable(Exception):
    """A redactor lacks its library, model or function. The message is ours, and says what to do."""


class RedactorError(Exception):
    """A text that was not redacted. It never carries the cause's message, which may quote it."""

    def __init__(self, kind: str) -> None:
        super().__init__(kind)
        #: An exception type's name, or a fixed word such as Timeout.
        self.kind = kind


class Redactor(Protocol):
    """An open redactor, as the gate and the search use it."""

    #: Its name in reports, without credentials.
    name: str
    version: str | None
    #: Why it could not be loaded and what to do, in our own words. Every call then fails.
    unavailable: str | None

    async def redact(self, text: str, language: str = "en") -> str:
        """Raises `RedactorError`. Waiting for a turn or a load is not part of the time-out."""


def checked(output: object) -> str:
    if not isinstance(output, str):
        raise RedactorError("NoText")
    if len(output) > MAX_OUTPUT:
        raise RedactorError("OutputTooLong")
    if not output.strip():
        raise RedactorError("EmptyText")
    return output
