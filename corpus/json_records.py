"""JSON objects, one at a time: a line each, a list, or a list under one key. No message quotes
the file."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from corpus.json_lines import without_doubles
from corpus.text_streams import CHUNK
from encoders import InputError, LimitError

MAX_RECORD = 1 << 24

_DECODER = json.JSONDecoder(object_pairs_hook=without_doubles)
# Files that were joined have a byte order mark in the middle.
_BLANK = re.compile(r"[\s\ufeff]*")
_STRING = r'"(?:[^"\\]|\\.)*+"'
_PLAIN_PAIR = rf"\s*{_STRING}\s*:\s*(?:{_STRING}|[\w.+-]+)\s*"


def json_records(file: TextIO, name: str, key: str) -> Iterator[tuple[int, Any]]:
    """Each value, after the line on which it starts."""
    reader = _Reader(file, name)
    if reader.take(rf'\{{(?:{_PLAIN_PAIR},)*\s*"{key}"\s*:\s*\['):
        yield from reader.items()
        reader.expect(rf"(?:,{_PLAIN_PAIR})*\}}", f'"}}" after the list of {key}')
    while not reader.at_end():
        if reader.take(r"\["):
            yield from reader.items()
        else:
            yield reader.value()


class _Reader:
    def __init__(self, file: TextIO, name: str) -> None:
        self._file, self._name = file, name
        self._text, self._at, self._line = "", 0, 1

    def at_end(self) -> bool:
        """Also moves past blanks, and leaves a chunk's worth of text to match."""
        while True:
            blank = _BLANK.match(self._text, self._at)
            assert blank
            self._move(blank.end())
            if len(self._text) - self._at >= CHUNK or not self._read(CHUNK * 4):
                return self._at == len(self._text)

    def take(self, pattern: str) -> bool:
        match = None if self.at_end() else re.compile(pattern).match(self._text, self._at)
        if match:
            self._move(match.end())
        return bool(match)

    def expect(self, pattern: str, what: str) -> None:
        if not self.take(pattern):
            raise InputError(f"{self._place}: not valid JSON: expected {what}")

    def items(self) -> Iterator[tuple[int, Any]]:
        while not self.take(r"\]"):
            yield self.value()
            self.expect(r",|(?=\])", '"," or "]"')

    def value(self) -> tuple[int, Any]:
        self.at_end()
        line = self._line
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                self._read_on(error)
            except ValueError as error:
                raise InputError(f"{self._place}: {error}") from None
            except RecursionError:
                raise LimitError(f"{self._place}: nested too deeply") from None
            else:
                self._move(end)
                return line, value

    def _read_on(self, error: json.JSONDecodeError) -> None:
        """A value may only seem broken because the text in hand ends within it."""
        held = len(self._text) - self._at
        is_cut = error.msg.startswith("Unterminated") or len(self._text) - error.pos < 16
        if is_cut and held > MAX_RECORD:
            raise LimitError(f"{self._place}: a record of over {MAX_RECORD:,} characters")
        if not (is_cut and self._read(max(held, CHUNK))):
            line = self._line + self._text.count("\n", self._at, error.pos)
            where = f" (seen on line {line})" * (line > self._line)
            cause = error.msg.removesuffix(" at").removesuffix(" starting")
            raise InputError(f"{self._place}: not valid JSON: {cause}{where}") from None

    @property
    def _place(self) -> str:
        return f"{self._name}: line {self._line}"

    def _move(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self._at = to

    def _read(self, size: int) -> bool:
        if more := self._file.read(size):
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)
