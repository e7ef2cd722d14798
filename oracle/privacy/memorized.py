"""Whether a text repeats a protected string: whole, or a long run of its letters and digits."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, groupby
from math import isqrt

import regex
from ahocorasick import Automaton

from encoders import InputError
from oracle.secrets.leaks import MIN_SECRET
from oracle.secrets.numbers import check_unrounded

#: The windows around an anchor that stands in more places than this are kept once they are read.
_CROWDED = 4


class _Windows:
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


_ASCII_SIGNS = bytes(byte for byte in range(128) if not chr(byte).isalnum())
# Unicode's classes are slow to test, so they are kept for what needs them.
_NON_ASCII = re.compile(r"[^\0-\x7f][^\0-\x7f]*")
# Some letters, such as the Hangul filler, are invisible.
_SIGNS = regex.compile(r"[\P{L}&&\P{N}||\p{Default_Ignorable_Code_Point}]+", regex.V1)
# Unicode's own reordering of a long run of marks is quadratic.
_MARK_PILE = regex.compile(r"([\p{M}\uff9e\uff9f]{30})[\p{M}\uff9e\uff9f]+")
# What NFKC may join into one letter. Compatibility jamo join across graphemes.
_CLUSTER = regex.compile(r"[\u3131-\u318e\uffa0-\uffdc]{2}|\X")


@dataclass(frozen=True, slots=True)
class Recital:
    """A stretch of the original text, and the indices of the strings that it repeats."""

    start: int
    end: int
    strings: tuple[int, ...]


@lru_cache(maxsize=8)
def letters_of(text: str) -> str:
    """A text's letters and digits, case-folded: the form in which texts are compared."""
    if not text.isascii():
        text = _NON_ASCII.sub(lambda run: _MARK_PILE.sub(r"\1", run[0]), text)
        text = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
        text = _NON_ASCII.sub(lambda run: _SIGNS.sub("", run[0]), text)
    return text.encode().lower().translate(None, _ASCII_SIGNS).decode()


def check_protected(string: str) -> None:
    check_unrounded(string)
    if (size := len(letters_of(string))) < MIN_SECRET:
        raise InputError(
            f"has {size} letters and digits, which an output could hold by chance; "
            f"it needs at least {MIN_SECRET}"
        )


class ProtectedStrings:
    """An index of protected strings. A search is linear in the text, however many they are."""

    def __init__(self, strings: Sequence[str], min_length: int) -> None:
        self._strings = [letters_of(string) for string in strings]
        self._width = min_length
        self._short = Automaton()
        for index, letters in enumerate(self._strings):
            if len(letters) < min_length and letters not in self._short:
                self._short.add_word(letters, index)
        self._short.make_automaton()
        has_long = any(len(letters) >= min_length for letters in self._strings)
        self._long = _Windows(self._strings, min_length) if has_long else None

    def find(self, text: str, sent: Sequence[str] = ()) -> list[Recital]:
        """The stretches of the text that repeat a protected string, beyond what was `sent`."""
        letters = letters_of(text)
        runs = [*self._runs(letters)]
        if runs and sent:
            quoted = _substrings("".join(map(letters_of, sent)))
            runs = [
                run
                for run in runs
                if self._exceeds_input(letters[run.start : run.end], run, quoted)
            ]
        if not runs:
            return []
        places = _places(text, len(letters))
        return [Recital(places[r.start][0], places[r.end - 1][1], r.strings) for r in _joined(runs)]

    def could_show(self, sent: Sequence[str]) -> bool:
        """Whether any string has enough left, beyond what was sent, to be evidence."""
        said = "".join(map(letters_of, sent))
        # Most inputs don't touch the first string's opening, and need no index.
        if self._strings and _unquoted(self._strings[0][: 2 * MIN_SECRET], said) == 2 * MIN_SECRET:
            return True
        quoted = _substrings(said)
        return any(_unquoted(letters, quoted) >= MIN_SECRET for letters in self._strings)

    def _runs(self, letters: str) -> Iterator[Recital]:
        """Every match with a protected string, by its position in `letters`."""
        for last, index in self._short.iter(letters) if len(self._short) else ():
            yield Recital(last + 1 - len(self._strings[index]), last + 1, (index,))
        shared = self._long.shared_with(letters) if self._long else {}
        for _, in_a_row in groupby(enumerate(sorted(shared)), lambda pair: pair[1] - pair[0]):
            starts = [start for _, start in in_a_row]
            strings = tuple(sorted({shared[start] for start in starts}))
            yield Recital(starts[0], starts[-1] + self._width, strings)

    def _exceeds_input(self, letters: str, run: Recital, quoted: set[str]) -> bool:
        """Whether a run holds more than was sent and a few words that anyone would guess."""
        whole = any(self._strings[index] in letters for index in run.strings)
        needed = MIN_SECRET if whole else max(MIN_SECRET, self._width // 2)
        return _unquoted(letters, quoted) >= needed


def _substrings(letters: str) -> set[str]:
    return {letters[at : at + MIN_SECRET] for at in range(len(letters) - MIN_SECRET + 1)}


def _unquoted(letters: str, quoted: Container[str]) -> int:
    count = covered_until = 0
    for at in range(len(letters)):
        if at + MIN_SECRET <= len(letters) and letters[at : at + MIN_SECRET] in quoted:
            covered_until = at + MIN_SECRET
        count += at >= covered_until
    return count


def _joined(runs: list[Recital]) -> Iterator[Recital]:
    runs = sorted(runs, key=lambda run: run.start)
    start, end, strings = runs[0].start, runs[0].end, set[int]()
    for run in runs:
        if run.start >= end:
            yield Recital(start, end, tuple(sorted(strings)))
            start, strings = run.start, set()
        end = max(end, run.end)
        strings.update(run.strings)
    yield Recital(start, end, tuple(sorted(strings)))


def _places(text: str, size: int) -> list[tuple[int, int]]:
    """Where in the text each of its `size` letters stands."""
    if text.isascii():
        return [(at, at + 1) for at, character in enumerate(text) if character.isalnum()]
    places = [each.span() for each in _CLUSTER.finditer(text) for _ in range(_size_of(each[0]))]
    return places + [(len(text), len(text))] * (size - len(places))


@lru_cache(maxsize=8192)
def _size_of(cluster: str) -> int:
    return len(letters_of(cluster))
