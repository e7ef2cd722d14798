"""Split a streamed reply into events as its bytes arrive."""

import codecs
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from pydantic_core import from_json

StreamFormat = Literal["sse", "ndjson"]

# Only these end a line. `str.splitlines` would also cut an answer at U+2028.
_LINE_END = re.compile(r"\r\n|\r|\n")


@dataclass(frozen=True, slots=True)
class Event:
    """One server-sent event, or one line of NDJSON."""

    name: str
    text: str
    #: The text as JSON, or None where it is not.
    data: Any

    @property
    def content(self) -> Any:
        """The data, or else the text."""
        return self.text if self.data is None else self.data


class Stream:
    """An incremental parser of server-sent events or NDJSON, which stops at the end mark."""

    def __init__(self, form: StreamFormat, is_end: Callable[[Event], bool]) -> None:
        self.events: list[Event] = []
        self.ended = False
        self._form = form
        self._is_end = is_end
        self._decoder = codecs.getincrementaldecoder("utf-8-sig")("replace")
        self._unfinished: list[str] = []
        self._after_return = False
        self._name = ""
        self._lines: list[str] = []

    def feed(self, chunk: bytes) -> bool:
        """Take more bytes, and say whether the end mark has come: a server may not hang up."""
        if text := self._decoder.decode(chunk):
            rest_of_line_end = self._after_return and text[0] == "\n"
            self._after_return = text[-1] == "\r"
            *lines, rest = _LINE_END.split(text[rest_of_line_end:])
            for line in lines:
                self._take("".join(self._unfinished) + line)
                self._unfinished.clear()
            self._unfinished.append(rest)
        return self.ended

    def close(self) -> None:
        """Flush the last event, after which some servers send no blank line."""
        self.feed(b"\n\n\n")

    def _take(self, line: str) -> None:
        if self._form == "ndjson":
            if line.strip():
                self.add("", line)
        elif line:
            field, _, value = line.partition(":")
            if field == "data":
                self._lines.append(value.removeprefix(" "))
            elif field == "event":
                self._name = value.strip()
        elif self._lines or self._name:
            self.add(self._name or "message", "\n".join(self._lines))
            self._name, self._lines = "", []

    def add(self, name: str, text: str) -> None:
        """Take one whole event."""
        if not self.ended:
            self.events.append(Event(name, text, json_or_none(text)))
            self.ended = self._is_end(self.events[-1])


def json_or_none(text: str) -> Any:
    try:
        return json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return None


def partial_json(text: str) -> Any:
    """The start of a JSON text that breaks off, or None."""
    try:
        data = text.removeprefix("\ufeff").rstrip("\n").encode(errors="replace")
        return (
            from_json(data, allow_partial="trailing-strings")
            if data.lstrip()[:1] in b'{["'
            else None
        )
    except ValueError:
        return None
