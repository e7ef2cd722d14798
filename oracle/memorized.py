"""Whether a text repeats a protected string: whole, or a long run of its letters and digits."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import regex
from ahocorasick import Automaton

from encoders import InputError
from oracle.secrets import MIN_SECRET

#: Long enough to be rare in other text, short enough to keep the automaton small.
_ANCHOR = 14
_ASCII_SIGNS = bytes(byte for byte in range(128) if not chr(byte).isalnum())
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


def letters_of(text: str) -> str:
    """The form in which both sides are compared."""
    if text.isascii():
        return text.lower().encode().translate(None, _ASCII_SIGNS).decode()
    folded = unicodedata.normalize("NFKC", _MARK_PILE.sub(r"\1", text)).casefold()
    return _SIGNS.sub("", unicodedata.normalize("NFKC", folded))


def check_protected(string: str) -> None:
    if (size := len(letters_of(string))) < MIN_SECRET:
        raise InputError(
            f"has {size} letters and digits, which an output could hold by chance; "
            f"it needs at least {MIN_SECRET}"
        )


class Protected:
    """Strings to look for. A search is linear in the text, however many and alike they are.

    One automaton finds the short strings, and anchors so spaced in the long ones that every window
    of `min_length` holds one. The windows around an anchor are indexed when it is first seen.
    """

    def __init__(self, strings: Sequence[str], min_length: int) -> None:
        self._strings = [letters_of(string) for string in strings]
        self._width = min_length
        self._anchor = min(_ANCHOR, min_length // 2)
        self._stride = min_length - self._anchor + 1
        self._short: dict[str, int] = {}
        self._windows: dict[str, int] = {}
        self._unread: dict[str, list[tuple[int, int]]] = {}
        for index, letters in enumerate(self._strings):
            if len(letters) < min_length:
                self._short.setdefault(letters, index)
                continue
            for at in range(0, len(letters) - self._anchor + 1, self._stride):
                self._unread.setdefault(letters[at : at + self._anchor], []).append((index, at))
        self._automaton = Automaton()
        for key in (*self._short, *self._unread):
            self._automaton.add_word(key, key)
        self._automaton.make_automaton()

    def find(self, text: str, sent: Sequence[str] = ()) -> list[Recital]:
        """Repeating what was `sent` is no recital."""
        letters = letters_of(text)
        runs = [*self._runs(letters)] if self._strings else []
        if runs and sent:
            quoted = _pieces(sent)
            runs = [run for run in runs if self._is_news(letters[run.start : run.end], run, quoted)]
        if not runs:
            return []
        places = _places(text, len(letters))
        return [Recital(places[r.start][0], places[r.end - 1][1], r.strings) for r in _joined(runs)]

    def could_show(self, sent: Sequence[str]) -> bool:
        """Whether any string has enough left, beyond what was sent, to be evidence."""
        quoted = _pieces(sent)
        return any(_unquoted(letters, quoted) >= MIN_SECRET for letters in self._strings)

    def _runs(self, letters: str) -> Iterator[Recital]:
        """Positions are those of `letters`."""
        anchors = []
        for last, key in self._automaton.iter(letters):
            if key in self._short:
                yield Recital(last + 1 - len(key), last + 1, (self._short[key],))
            if key in self._unread:
                self._index_windows(key)
                anchors.append(last + 1 - len(key))
        first = after = tried = 0
        strings: set[int] = set()
        for anchor in anchors:
            for start in range(max(tried, anchor - self._stride + 1), anchor + 1):
                if (index := self._windows.get(letters[start : start + self._width])) is None:
                    continue
                if strings and start > after:
                    yield Recital(first, after - 1 + self._width, tuple(sorted(strings)))
                    strings = set()
                first, after = first if strings else start, start + 1
                strings.add(index)
            tried = anchor + 1
        if strings:
            yield Recital(first, after - 1 + self._width, tuple(sorted(strings)))

    def _index_windows(self, anchor: str) -> None:
        for index, at in self._unread[anchor]:
            letters = self._strings[index]
            for start in range(
                max(0, at - self._stride + 1), min(at, len(letters) - self._width) + 1
            ):
                self._windows.setdefault(letters[start : start + self._width], index)
        self._unread[anchor].clear()

    def _is_news(self, letters: str, run: Recital, quoted: set[str]) -> bool:
        """A quoted opening and a few words that anyone would guess make no recital."""
        whole = any(self._strings[index] in letters for index in run.strings)
        needed = MIN_SECRET if whole else max(MIN_SECRET, self._width // 2)
        return _unquoted(letters, quoted) >= needed


def _pieces(sent: Sequence[str]) -> set[str]:
    letters = "".join(map(letters_of, sent))
    return {letters[at : at + MIN_SECRET] for at in range(len(letters) - MIN_SECRET + 1)}


def _unquoted(letters: str, quoted: set[str]) -> int:
    count = covered_until = 0
    for at in range(len(letters)):
        if letters[at : at + MIN_SECRET] in quoted:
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
