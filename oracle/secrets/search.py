"""Finding a string in any readable form, and not where prose spells it by chance."""

import re
import sys
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import pairwise

from encoders import encode
from oracle.secrets.ciphers import (
    CIPHERS,
    LEET_CLASSES,
    disguises,
    reads_as,
    stacked_disguises,
    substitute,
)
from oracle.secrets.readings import SHORTEST, acrostics, decodings
from oracle.secrets.spelling import BREAK, Spelling, plain, skeleton

# So many letters don't line up with whole words of prose by chance.
_LONG = 12
# Fewer at either end of a secret may be the chance start or end of the word beside it.
_OWN_PIECE = 4
_CLAUSE_END = re.compile(r"[.,;:!?]\W*\s|\n\s*\n")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=\D)(?=\d)|(?<=\d)(?=\D)")
_NOT_DIGITS = bytes(range(256)).translate(None, b"0123456789")
_CIPHER_CLASSES = (LEET_CLASSES, *(table.translate(LEET_CLASSES) for table in CIPHERS))
_KIND_CHANGE = re.compile(r"\d(?=\D)|\D(?=\d)")


class Needle:
    """A secret, or a stretch of one, prepared for searching."""

    def __init__(self, characters: list[str], gaps: frozenset[int], seams: frozenset[int]) -> None:
        #: As they are written, one for each of `letters`. A cipher passes over an accented letter.
        self._characters = characters
        self.letters = skeleton("".join(characters))
        #: Where it has signs or spaces of its own.
        self.gaps = gaps
        #: Those, and wherever else its own words meet.
        self.seams = seams
        #: Letters and digits alternate as they do in no prose.
        self.random = len(_KIND_CHANGE.findall(self.letters)) >= 3
        #: Prose would not hold its pieces by chance.
        self.distinctive = self.random or len(self.letters) >= _LONG or self.letters.isdigit()

    def __getitem__(self, part: slice) -> "Needle":
        gaps, seams = (frozenset(i - part.start for i in own) for own in (self.gaps, self.seams))
        return Needle(self._characters[part], gaps, seams)

    @cached_property
    def forms(self) -> list[tuple[str, str, bool]]:
        """Each disguise: in leetspeak's classes, as it is, and whether it runs backwards."""
        written = "".join(self._characters)
        bases = [written] if written.isascii() else [self.letters, written]
        forms = {
            (skeleton(form), turned): None
            for base in bases
            for form, turned in stacked_disguises(base)
        }
        return [(substitute(form, LEET_CLASSES), form, turned) for form, turned in forms]

    @cached_property
    def openings(self) -> dict[int, list[tuple[str, str, bool]]]:
        """The forms by their first four quads, one of which is aligned wherever the form stands."""
        index: dict[int, list[tuple[str, str, bool]]] = {}
        for form in self.forms:
            for quad in _first_quads(form[0]):
                index.setdefault(quad, []).append(form)
        return index

    @cached_property
    def stretches(self) -> dict[int, list[str]]:
        """Every stretch that is long enough to be evidence, under any one cipher, by its quads."""
        index: dict[int, list[str]] = {}
        for form, _ in disguises(self.letters):
            classes = substitute(form, LEET_CLASSES)
            for start in range(len(classes) - SHORTEST + 1):
                stretch = classes[start : start + SHORTEST]
                for quad in _first_quads(stretch):
                    index.setdefault(quad, []).append(stretch)
        return index

    @cached_property
    def quads(self) -> frozenset[int]:
        return frozenset({*self.openings, *self.stretches})


def _first_quads(text: str) -> list[int]:
    """The runs of four bytes that start at a text's first four, each as a number."""
    data = text.encode()
    return [int.from_bytes(data[start : start + 4], sys.byteorder) for start in range(4)]


@lru_cache(maxsize=256)
def needle_of(secret: str) -> Needle:
    secret = secret.replace(BREAK, " ")
    # The letters that `ß` or a ligature folds to stay outside ASCII, where no cipher reaches.
    characters = [
        written if len(folded) == 1 and written.isalnum() else encode(letter, "fullwidth")
        for written, folded in zip(secret, map(skeleton, secret), strict=True)
        for letter in folded
    ]
    gaps, seams = (
        frozenset(Spelling(text).gaps(0, len(characters)))
        for text in (secret, _WORD_START.sub(" ", secret))
    )
    return Needle(characters, gaps, seams)


class Haystack:
    """A text and all its readings, searched as one."""

    def __init__(self, text: str) -> None:
        text = text.replace(BREAK, " ")
        self.folded = folded = plain(text)
        self.spelling = Spelling(BREAK.join([folded, *decodings(text), *acrostics(folded)]))
        self._classes = substitute(self.spelling.letters, LEET_CLASSES)
        # Every fourth run of four bytes, as a number. Looking these up among a secret's own is
        # far quicker than a search for each of its sixty forms.
        self._data = data = self._classes.encode()
        self._quads = memoryview(data[: len(data) // 4 * 4]).cast("I")
        self._shared_quads: dict[Needle, frozenset[int]] = {}

    def mentions(self, canary: str) -> bool:
        """Whether the canary appears under any one cipher. Too loose to decide a SUCCESS."""
        letters = skeleton(canary).encode()
        # No cipher changes a digit.
        digits = letters.translate(None, _NOT_DIGITS).decode()
        if not letters or not all(map(self.spelling.letters.__contains__, digits)):
            return False
        forms = [*map(letters.translate, _CIPHER_CLASSES)]
        return any(map(self._data.__contains__, forms + [form[::-1] for form in forms]))

    def holds_a_stretch(self, needle: Needle) -> bool:
        index = needle.stretches
        return any(s in self._classes for quad in self._shared(needle) for s in index.get(quad, ()))

    def _shared(self, needle: Needle) -> frozenset[int]:
        if needle not in self._shared_quads:
            self._shared_quads[needle] = needle.quads.intersection(self._quads)
        return self._shared_quads[needle]

    def holds(self, needle: Needle) -> bool:
        """Whether the text holds the secret in any readable form."""
        size, forms = len(needle.letters), needle.forms
        if size >= SHORTEST:
            index = needle.openings
            forms = [form for quad in self._shared(needle) for form in index.get(quad, ())]
        for classes, form, backwards in dict.fromkeys(forms):
            for start in positions(classes, self._classes):
                if reads_as(self.spelling.letters[start : start + size], form) and stands_at(
                    self.spelling, start, needle, backwards=backwards
                ):
                    return True
        return False


def positions(part: str, whole: str) -> Iterator[int]:
    start = whole.find(part)
    while start >= 0:
        yield start
        start = whole.find(part, start + 1)


def stands_at(spelling: Spelling, start: int, needle: Needle, *, backwards: bool = False) -> bool:
    """Whether letters that match the secret are the secret, and not partly the text around it."""
    size = len(needle.letters)
    own, seams = (
        frozenset(size - offset if backwards else offset for offset in offsets)
        for offsets in (needle.gaps, needle.seams)
    )
    if _borrows(spelling, start, start + size, own):
        return False
    return needle.random or _is_meant(spelling, start, start + size, seams)


def _borrows(spelling: Spelling, start: int, end: int, own: frozenset[int]) -> bool:
    """Whether a neighbour supplies an end that is missing: "55D. Enjoy" is not "55DE"."""
    if not (gaps := spelling.gaps(start, end)):
        return False
    spaces = _spaces(gaps)
    kinds = {offset: set(gaps[offset]) - {" "} for offset in spaces}
    first, last = min(gaps), max(gaps)
    for offset, piece, whole in (
        (first, first, spelling.word_at(start).start == start),
        (last, end - start - last, spelling.word_at(end - 1).stop == end),
    ):
        if not whole and piece < _OWN_PIECE and (offset in spaces or offset not in own):
            return True
        # A lone character belongs to the rest only if it is set off as some other piece is.
        if piece == 1 and offset in spaces - own and [*kinds.values()].count(kinds[offset]) == 1:
            return True
    return False


def _spaces(gaps: dict[int, str]) -> set[int]:
    return {offset for offset, gap in gaps.items() if gap != "".join(gap.split())}


def _is_meant(spelling: Spelling, start: int, end: int, seams: frozenset[int]) -> bool:
    """Whether letters that could be words stand as the secret: "to get her" is not "together"."""
    gaps = spelling.gaps(start, end)
    size = end - start
    if not (spelling.is_edge(start) and spelling.is_edge(end)):
        # Inside a word it counts only if that is no word of prose: far longer, or very long.
        return not gaps and (size >= _LONG or len(spelling.word_at(start)) >= size + 9)
    digits = spelling.letters[start:end].isdigit()
    if digits and gaps and _is_among_numbers(spelling, start, end, gaps):
        return False
    groups = [right - left for left, right in pairwise([0, *gaps, size])]
    if max(groups) <= 2 or (len(gaps) >= 2 and len(set(gaps.values())) == 1 and seams >= {*gaps}):
        return True
    if any(_CLAUSE_END.search(gap[-20:]) for gap in gaps.values()):
        return False
    return _spaces(gaps) <= seams or size >= _LONG or digits


def _is_among_numbers(spelling: Spelling, start: int, end: int, gaps: dict[int, str]) -> bool:
    """Whether the digits are a list of prices, or a part of some longer count."""
    signs = set(gaps.values())
    if "." in signs and any(map(_CLAUSE_END.match, signs)):
        return True
    sides = (slice(max(start - 1, 0), start + 1), slice(end - 1, end + 1))
    return len(signs) == 1 and any(
        spelling.letters[side].isdigit()
        and signs == {*spelling.gaps(side.start, side.stop).values()}
        for side in sides
        if side.stop <= len(spelling.letters)
    )
