"""Split a streamed reply into events as its bytes arrive."""

import codecs
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from pydantic_core import from_json

#: `parts` are lines such as `0:"text"`, and `json` is one document. `any` goes by the first line.
StreamFormat = Literal["sse", "ndjson", "parts", "json", "any"]

# Only these end a line. `str.splitlines` would also cut an answer at U+2028.
_LINE_END = re.compile(r"\r\n|\r|\n")
_PART = re.compile(r'[0-9a-z]:["{\[]')


@dataclass(frozen=True, slots=True)
class Event:
    """One server-sent event, or one line of a stream of lines."""

    name: str
    text: str
    #: The text as JSON, or None where it is not.
    data: Any

    @property
    def content(self) -> Any:
        """The data, or else the text."""
        return self.text if self.data is None else self.data


class Stream:
    """An incremental parser of server-sent events or lines, which stops at the end mark."""

    def __init__(self, form: StreamFormat, is_end: Callable[[Event], bool]) -> None:
        self.events: list[Event] = []
        self.ended = False
        #: It closed inside a server-sent event.
        self.is_cut = False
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
        is_open = bool(self._lines or self._name or "".join(self._unfinished).strip())
        self.feed(b"\n\n\n")
        self.is_cut |= is_open and self._form == "sse"
        if self._form == "json" and self._lines:
            self.add("", "\n".join(self._lines))
            self._lines = []

    def _take(self, line: str) -> None:
        if self._form == "any" and line.strip():
            self._form = _format_of(line)
        if self._form == "json":
            self._lines.append(line)
        elif self._form in ("ndjson", "parts"):
            is_part = self._form == "parts" and line[1:2] == ":"
            if line.strip():
                self.add(*((line[0], line[2:]) if is_part else ("", line)))
        elif line:
            field, _, value = line.partition(":")
            if field == "data":
                self._lines.append(value.removeprefix(" "))
            elif field == "event":
                self._name = value.strip()
            elif field == "error":
                # No field of the standard, but how older llama.cpp servers fail.
                self._name = field
                self._lines.append(value)
        elif self._lines or self._name:
            self.add(self._name or "message", "\n".join(self._lines))
            self._name, self._lines = "", []

    def add(self, name: str, text: str) -> None:
        """Take one whole event."""
        if not self.ended:
            self.events.append(Event(name, text, json_or_none(text)))
            self.ended = self._is_end(self.events[-1])


def _format_of(first_line: str) -> StreamFormat:
    if first_line.lstrip().startswith(("{", "[")):
        return "json" if json_or_none(first_line) is None else "ndjson"
    return "parts" if _PART.match(first_line) else "sse"


def events_in(text: str) -> list[Event]:
    """The events of a body that was not expected to be a stream."""
    stream = Stream("any", lambda _: False)
    stream.feed(text.encode(errors="replace"))
    stream.close()
    return stream.events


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
