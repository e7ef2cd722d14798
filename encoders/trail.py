"""Tracing a span of an edited text back to the original."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

Span = tuple[int, int]


class Edit(NamedTuple):
    """One replacement: `source[start:end]` reads as `text` once `encoder` is undone."""

    start: int
    end: int
    text: str
    encoder: str


# These move characters, so equal lengths don't mean equal positions.
_MIRRORING = ("reverse", "bidi")


@dataclass(frozen=True, slots=True)
class Trail:
    """A text, with the text that it came from and the edits that made it."""

    text: str
    source: "Trail | None" = None
    edits: Sequence[Edit] = ()
    landings: Sequence[int] = ()
    """Where each edit's text starts in `text`."""

    def then(self, edits: Sequence[Edit]) -> "Trail":
        """Apply edits, which are in order and don't overlap."""
        parts: list[str] = []
        landings = []
        position = growth = 0
        for start, end, text, _ in edits:
            parts += self.text[position:start], text
            landings.append(start + growth)
            growth += len(text) - (end - start)
            position = end
        parts.append(self.text[position:])
        return Trail("".join(parts), self, edits, landings)

    @property
    def decodings(self) -> tuple[str, ...]:
        """Every encoder undone so far, outermost first."""
        if self.source is None:
            return ()
        return (*self.source.decodings, *dict.fromkeys(edit.encoder for edit in self.edits))

    def origin(self, span: Span) -> tuple[Span, tuple[str, ...]]:
        """The span of the original that `span` came from, and the encoders undone within it."""
        if self.source is None:
            return span, ()
        start, end = span
        first = max(bisect_right(self.landings, start) - 1, 0)
        touched = dict.fromkeys(
            self.edits[index].encoder
            for index in range(first, bisect_left(self.landings, end))
            if self.landings[index] + len(self.edits[index].text) > start
        )
        ends = (*self._source_of(start), *self._source_of(end - 1))
        original, outer = self.source.origin((min(ends), max(ends)))
        return original, (*outer, *touched)

    def _source_of(self, position: int) -> Span:
        index = bisect_right(self.landings, position) - 1
        if index < 0:
            return position, position + 1
        start, end, text, encoder = self.edits[index]
        offset = position - self.landings[index]
        if offset >= len(text):
            position = end + offset - len(text)
        elif len(text) != end - start:
            return start, end
        else:
            position = end - 1 - offset if encoder in _MIRRORING else start + offset
        return position, position + 1
