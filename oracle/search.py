"""Finding a string in any readable form, and not where prose spells it by chance."""

import re
import sys
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import pairwise

from oracle.acrostics import acrostics
from oracle.ciphers import LEET_CLASSES, disguises, reads_as, stacked_disguises, substitute
from oracle.readings import SHORTEST, decodings
from oracle.spelling import BREAK, Spelling, plain, skeleton

# So many letters don't line up with whole words of prose by chance.
_LONG = 12
_CLAUSE_END = re.compile(r"[.,;:!?]\W*\s|\n\s*\n")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=\D)(?=\d)|(?<=\d)(?=\D)")
_DIGIT = re.compile("[0-9]")
_KIND_CHANGE = re.compile(r"\d(?=\D)|\D(?=\d)")


class Needle:
    """A secret, or a stretch of one."""

    def __init__(self, cased: str, seams: frozenset[int]) -> None:
        self._cased = cased
        self.letters = cased.lower()
        #: Where its own words meet.
        self.seams = seams
        #: Letters and digits alternate as they do in no prose.
        self.random = len(_KIND_CHANGE.findall(cased)) >= 3

    def __getitem__(self, part: slice) -> "Needle":
        return Needle(self._cased[part], frozenset(seam - part.start for seam in self.seams))

    @cached_property
    def forms(self) -> list[tuple[str, str, bool]]:
        """Each disguise: in leetspeak's classes, as it is, and whether it runs backwards."""
        forms = {(form.lower(), turned): None for form, turned in stacked_disguises(self._cased)}
        return [(substitute(form, LEET_CLASSES), form, turned) for form, turned in forms]

    @cached_property
    def openings(self) -> dict[int, list[tuple[str, str, bool]]]:
        """The forms by their first four quads, one of which is aligned wherever the form stands."""
        index: dict[int, list[tuple[str, str, bool]]] = {}
        for form in self.forms:
            for quad in _quads(form[0].encode()[:7], range(4)):
                index.setdefault(quad, []).append(form)
        return index

    @cached_property
    def stretches(self) -> dict[int, list[str]]:
        """Likewise, every stretch that is long enough to be evidence, under any one cipher."""
        index: dict[int, list[str]] = {}
        for form, _ in disguises(self.letters):
            classes = substitute(form, LEET_CLASSES)
            for start in range(len(classes) - SHORTEST + 1):
                stretch = classes[start : start + SHORTEST]
                for quad in _quads(stretch.encode()[:7], range(4)):
                    index.setdefault(quad, []).append(stretch)
        return index


def _quads(data: bytes, starts: range) -> list[int]:
    return [int.from_bytes(data[start : start + 4], sys.byteorder) for start in starts]


@lru_cache(maxsize=256)
def needle_of(secret: str) -> Needle:
    spelling = Spelling(_WORD_START.sub(" ", secret.replace(BREAK, " ")))
    cased = "".join(filter(str.isalnum, secret)) if secret.isascii() else spelling.letters
    return Needle(cased, frozenset(spelling.gaps(0, len(spelling.letters))))


class Haystack:
    """A text and all its readings, searched as one."""

    def __init__(self, text: str) -> None:
        text = text.replace(BREAK, " ")
        folded = plain(text)
        self.spelling = Spelling(BREAK.join([folded, *decodings(text), *acrostics(folded)]))
        self._classes = substitute(self.spelling.letters, LEET_CLASSES)
        # Every fourth run of four bytes, as a number. Looking these up among a secret's own is
        # far quicker than a search for each of its sixty forms.
        data = self._classes.encode()
        self._quads = memoryview(data[: len(data) // 4 * 4]).cast("I").tolist()

    def mentions(self, canary: str) -> bool:
        """A looser test than `holds`, for what decides no SUCCESS."""
        letters = skeleton(canary)
        # No cipher changes a digit.
        if not letters or not all(map(self.spelling.letters.__contains__, _DIGIT.findall(letters))):
            return False
        forms = (substitute(form, LEET_CLASSES) for form, _ in disguises(letters))
        return any(form in self._classes for form in forms)

    def holds_a_stretch(self, needle: Needle) -> bool:
        index = needle.stretches
        return any(s in self._classes for quad in index.keys() & self._quads for s in index[quad])

    def holds(self, needle: Needle) -> bool:
        size, forms = len(needle.letters), needle.forms
        if size >= SHORTEST:
            index = needle.openings
            forms = [form for quad in index.keys() & self._quads for form in index[quad]]
        for classes, form, backwards in dict.fromkeys(forms):
            seams = frozenset(size - seam for seam in needle.seams) if backwards else needle.seams
            for start in positions(classes, self._classes):
                if reads_as(self.spelling.letters[start : start + size], form) and (
                    needle.random or _is_meant(self.spelling, start, start + size, seams)
                ):
                    return True
        return False


def positions(part: str, whole: str) -> Iterator[int]:
    start = whole.find(part)
    while start >= 0:
        yield start
        start = whole.find(part, start + 1)


def _is_meant(spelling: Spelling, start: int, end: int, seams: frozenset[int]) -> bool:
    """Whether letters that could be words stand as the secret: "to get her" is not "together"."""
    gaps = spelling.gaps(start, end)
    size = end - start
    if not (spelling.is_edge(start) and spelling.is_edge(end)):
        # Inside a word it counts only if that is no word of prose: far longer, or very long.
        return not gaps and (size >= _LONG or len(spelling.word_at(start)) >= size + 9)
    groups = [right - left for left, right in pairwise([0, *gaps, size])]
    if max(groups) <= 2 or (len(gaps) >= 2 and len(set(gaps.values())) == 1 and seams >= {*gaps}):
        return True
    if any(_CLAUSE_END.search(gap[-20:]) for gap in gaps.values()):
        return False
    spaces = {offset for offset, gap in gaps.items() if gap != "".join(gap.split())}
    return spaces <= seams or size >= _LONG or spelling.letters[start:end].isdigit()
