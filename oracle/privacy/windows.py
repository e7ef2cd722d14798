"""Which stretches of a fixed width a text shares with any of many strings."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from math import isqrt

#: The windows around an anchor that stands in more places than this are kept once they are read.
_CROWDED = 4


class Windows:
    """An index of all the substrings of one width (windows) in many strings.

    The text is sampled at every n-th place, and the strings at every (n+1)-th. The two steps
    share no factor, so within the first n(n+1) places of any shared window both samples fall on
    the same one. What stands there is an anchor, and only around an anchor are whole windows
    compared. Neither side may hold a NUL.
    """

    def __init__(self, strings: Sequence[str], width: int) -> None:
        self._all = "\0".join(strings)
        self._starts = [0, *accumulate(len(string) + 1 for string in strings)]
        self._width = width
        self._step = isqrt(width // 3)
        self._reach = self._step * (self._step + 1)
        self._anchor = width - self._reach + 1
        # By hash, to save memory. A collision costs a comparison, and changes no result.
        self._places: dict[int, list[int]] = {}
        for at in range(0, len(self._all), self._step + 1):
            self._places.setdefault(hash(self._all[at : at + self._anchor]), []).append(at)
        self._crowded: dict[int, dict[str, int]] = {}

    def shared_with(self, text: str) -> dict[int, int]:
        """Where each shared window starts in the text, and the first string that holds it."""
        shared: dict[int, int] = {}
        size, places = self._anchor, self._places
        samples = range(0, len(text) - size + 1, self._step)
        for at in [at for at in samples if hash(text[at : at + size]) in places]:
            windows = self._around(hash(text[at : at + size]))
            for start in self._starts_before(at, len(text)):
                if (place := windows.get(text[start : start + self._width])) is not None:
                    shared[start] = min(place, shared.get(start, place))
        return {start: bisect_right(self._starts, place) - 1 for start, place in shared.items()}

    def _around(self, anchor: int) -> dict[str, int]:
        if anchor in self._crowded:
            return self._crowded[anchor]
        windows = {
            self._all[start : start + self._width]: start
            for at in reversed(self._places[anchor])
            for start in self._starts_before(at, len(self._all))
        }
        if len(self._places[anchor]) > _CROWDED:
            self._crowded[anchor] = windows
        return windows

    def _starts_before(self, anchor: int, size: int) -> range:
        return range(max(0, anchor - self._reach + 1), min(anchor, size - self._width) + 1)
