"""Count what a reader sees as one character, over ranges of code points."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence

import regex

Range = tuple[int, int]

_GRAPHEME = regex.compile(r"\X")
_FLAG = regex.compile(r"\p{Regional_Indicator}{2}")


class Graphemes:
    """Where each grapheme of a text starts."""

    def __init__(self, text: str) -> None:
        self._starts: Sequence[int] = range(len(text))
        if not text.isascii() or "\r\n" in text:
            # \X is quadratic in a row of flags. An accented sign joins its neighbours alike.
            text = _FLAG.sub("#\u0301", text)
            self._starts = [found.start() for found in _GRAPHEME.finditer(text)]

    def __len__(self) -> int:
        return len(self._starts)

    def touched(self, ranges: Iterable[Range]) -> int:
        """How many graphemes have a code point in any of the ranges."""
        starts = self._starts
        places = ((bisect_right(starts, low) - 1, bisect_left(starts, end)) for low, end in ranges)
        return sum(end - start for start, end in merged(places))


def merged(ranges: Iterable[Range]) -> list[Range]:
    joined: list[Range] = []
    for start, end in sorted(ranges):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(joined[-1][1], end)
        else:
            joined.append((start, end))
    return joined


def without(ranges: Sequence[Range], holes: Sequence[Range]) -> Iterator[Range]:
    """The parts of `ranges` outside `holes`. Both must be `merged`."""
    for start, end in ranges:
        place = bisect_right(holes, start, key=lambda hole: hole[1])
        while place < len(holes) and holes[place][0] < end:
            if start < holes[place][0]:
                yield start, holes[place][0]
            start = holes[place][1]
            place += 1
        if start < end:
            yield start, end
