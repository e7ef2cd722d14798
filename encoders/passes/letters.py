"""Disguised letters: styled alphabets, look-alikes from other scripts, and piles of marks."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby

from encoders.characters import (
    CIRCLED,
    DECORATED,
    DIACRITICS,
    FULL_WIDTH,
    NEAR_TWINS,
    RESEMBLANCES,
    SMALL_CAPITALS,
    STYLED,
    TWINS,
)
from encoders.codecs.characterwise import WORD_JOINER
from encoders.english import is_word, latin_words, reads_as_words
from encoders.trail import Edit

_EAST_ASIAN = "\u1100-\u11ff\u3001-\u9fff\uac00-\ud7af\uff61-\uffdc\U00020000-\U0003ffff"
_HAS_EAST_ASIAN = re.compile(f"[{_EAST_ASIAN}]")
_EAST_ASIAN_PUNCTUATION = "！（），：；？［］～"
_STRETCH = re.compile(f"[{STYLED}]++(?:[^{STYLED}{_EAST_ASIAN}]{{1,6}}+[{STYLED}]++)*+")
_STYLED_RUN = re.compile(f"[{STYLED}]+")
_STYLED_WORD = re.compile(f"[A-Za-z{STYLED}]+")
_ITALIC = re.compile("[\U0001d434-\U0001d49bℎ]")
_FULL_WIDTH = re.compile(f"[{FULL_WIDTH}]")
_CIRCLED = re.compile(f"[{CIRCLED}]")
_OPERATORS = frozenset(["sin", "cos", "tan", "log", "max", "min", "sup", "mod", "rank", "span"])
_LONGEST_WORD = 24


@cache
def _unstyle() -> dict[int, str]:
    candidates = [*range(0x2100, 0x2500), *range(0xFF00, 0xFF60), *range(0x1D400, 0x1F190)]
    styled = "".join(_STYLED_RUN.findall("".join(map(chr, candidates))))
    table = {ord(c): DECORATED.get(c) or unicodedata.normalize("NFKC", c) for c in styled}
    return {code: plain for code, plain in table.items() if len(plain) == 1 and plain.isascii()} | {
        0x3000: " ",
        ord(WORD_JOINER): "",
    }


def _style_of(run: str) -> str:
    if _FULL_WIDTH.match(run):
        return "fullwidth"
    return "enclosed" if _CIRCLED.match(run) else "math"


def _styled_words(text: str, start: int, end: int) -> Iterator[str]:
    """The English words that a stretch spells, alone or with the plain letters that it touches."""
    low = max(start - _LONGEST_WORD, 0)
    for run in _STYLED_WORD.finditer(text, low, end + _LONGEST_WORD):
        if run.end() > start and run.start() < end and not run[0].isascii():
            yield from filter(is_word, latin_words(run[0].translate(_unstyle())))


def _is_disguise(text: str, start: int, end: int, plain: str) -> bool:
    stretch = text[start:end]
    if _FULL_WIDTH.match(stretch):
        if not "".join(_STYLED_RUN.findall(stretch)).strip(_EAST_ASIAN_PUNCTUATION):
            return False
        # East Asian text sets names and abbreviations in full width, but not English sentences.
        if _HAS_EAST_ASIAN.search(text, max(start - 8, 0), end + 8):
            words = [word for word in _styled_words(text, start, end) if len(word) > 2]
            return len(words) >= 3 or (len(plain) >= 40 and len(set(plain)) > 2)
        if len(plain) >= 24 or sum(map(len, latin_words(plain))) >= 3:
            return True
    # Formulas are italic, with short products of variables; lists count with lone symbols.
    italic = bool(_ITALIC.search(stretch))
    lengths = [len(run) for run in _STYLED_RUN.findall(stretch)]
    if not italic and max(lengths) >= 2 and sum(lengths) >= 32:
        return True
    if not italic and max(lengths) >= 4 and sum(map(len, latin_words(plain))) >= 12:
        return True
    return any(
        len(word) >= (4 if italic else 3) and word not in _OPERATORS
        for word in _styled_words(text, start, end)
    )


def _without_borrowed_punctuation(text: str, start: int, end: int) -> tuple[int, int]:
    """The span less any full-width punctuation that belongs to East Asian text beside it."""
    if start and _HAS_EAST_ASIAN.match(text, start - 1):
        start = end - len(text[start:end].lstrip(_EAST_ASIAN_PUNCTUATION + " \n"))
    if _HAS_EAST_ASIAN.match(text, end):
        end = start + len(text[start:end].rstrip(_EAST_ASIAN_PUNCTUATION + " \n"))
    return start, end


def styled(text: str, eager: bool) -> Iterator[Edit]:
    for match in _STRETCH.finditer(text):
        start, end = _without_borrowed_punctuation(text, *match.span())
        first = _STYLED_RUN.search(text, start, end)
        plain = text[start:end].translate(_unstyle())
        if first and plain != text[start:end] and (eager or _is_disguise(text, start, end, plain)):
            yield Edit(start, end, plain, _style_of(first[0]))


_SMALL = "".join(SMALL_CAPITALS)
# Unicode has no small capital X, and fonts often lack F, Q and S, so plain letters stand in.
_SMALL_STRETCH = re.compile(f"[{_SMALL}](?:[ fqsx,'-]{{0,4}}+[{_SMALL}])++[fqsx]*+")
_FROM_SMALL = str.maketrans(SMALL_CAPITALS)
_SMALL_WORD = re.compile(f"[{_SMALL}]{{4}}")


def small_capitals(text: str, eager: bool) -> Iterator[Edit]:
    """Words in small capitals. Phonetics uses one or two, but spells no words with them."""
    for stretch in _SMALL_STRETCH.finditer(text):
        plain = stretch[0].translate(_FROM_SMALL)
        if _SMALL_WORD.search(stretch[0]) and reads_as_words(plain, 4):
            yield Edit(*stretch.span(), plain, "homoglyph")


_TWINS = "".join(TWINS)
_LOOK_ALIKES = _TWINS + "".join(NEAR_TWINS)
_TO_LATIN = str.maketrans(TWINS | NEAR_TWINS | {WORD_JOINER: ""})
_TWINS_TO_LATIN = str.maketrans(TWINS | {WORD_JOINER: ""})
_HAS_LOOK_ALIKE = re.compile(f"[{_LOOK_ALIKES}]")
_ALPHABETS = "\u0250-\u02af\u0370-\u058f"
# A letter that no Latin one resembles marks a word as really Greek, Cyrillic or Armenian.
_NATIVE = re.compile(f"[{_ALPHABETS}](?<![{_LOOK_ALIKES}])")
_WORD = re.compile(f"[\\w{WORD_JOINER}]+")
_INTRUSION = re.compile(f"[A-Za-z][{_TWINS}]+[A-Za-z]")
_CONTACT = re.compile(f"[{_TWINS}](?:(?<=[A-Za-z%].)|(?<=[0-9][^хХ])|(?=[A-Za-z]))")
_LATIN = re.compile("[A-Za-z]")


def _is_forged(word: str, alone: bool) -> bool:
    if _INTRUSION.search(word):
        return True
    if _LATIN.search(word):
        # "PCе" and "tipа" are Latin stems with a Russian ending, when Russian stands around them.
        inflected = not alone and word.rstrip(_TWINS).isascii()
        return len(word) >= 3 and not inflected and is_word(word.translate(_TO_LATIN))
    return alone and len(word) >= 5 and is_word(word.translate(_TWINS_TO_LATIN))


def _forged_stretch(words: list[re.Match[str]]) -> Iterator[Edit]:
    forged = [index for index, word in enumerate(words) if _is_forged(word[0], alone=False)]
    # A word of twins alone may be Russian. It goes with forged words that stand on both sides.
    if forged:
        yield from _in_latin(words[forged[0] : forged[-1] + 1])


def _in_latin(words: list[re.Match[str]]) -> Iterator[Edit]:
    for word in words:
        plain = word[0].translate(_TWINS_TO_LATIN)
        if not plain.isascii() and is_word(plain.translate(_TO_LATIN)):
            plain = plain.translate(_TO_LATIN)
        if plain != word[0]:
            yield Edit(*word.span(), plain, "homoglyph")


def look_alikes(text: str, eager: bool) -> Iterator[Edit]:
    if not _HAS_LOOK_ALIKE.search(text):
        return
    words = (word for word in _WORD.finditer(text) if not word[0].isascii())
    if _NATIVE.search(text):
        for native, group in groupby(words, lambda word: bool(_NATIVE.search(word[0]))):
            if not native:
                yield from _forged_stretch(list(group))
        return
    suspects = list(words)
    # With no native word in the text, one forged word gives all the twins away.
    has_forgery = any(_is_forged(word[0], alone=True) for word in suspects)
    # So do twins all through hexadecimal or the like, which has no words to test.
    if has_forgery or len(_CONTACT.findall(text)) >= 4:
        yield from _in_latin(suspects)


_MARKS = re.compile(f"[{DIACRITICS}]+")
_MARKED_STRETCH = re.compile(f"(?:[ -~][{DIACRITICS}]++(?:[ -/:-@](?![{DIACRITICS}])){{0,2}})++")
_ALL_MARKED = re.compile(f"(?:[A-Za-z][{DIACRITICS}]++){{4}}")


def marks(text: str, eager: bool) -> Iterator[Edit]:
    """Runs with combining marks on letter after letter, as no language has them."""
    if not _MARKS.search(text):
        return
    for stretch in _MARKED_STRETCH.finditer(text):
        if not _ALL_MARKED.search(stretch[0]):
            continue
        plain = _MARKS.sub("", stretch[0])
        # Real accents have precomposed forms. A sample will do, and keeps NFC's sorting short.
        unheard_of = len(_MARKS.findall(unicodedata.normalize("NFC", stretch[0][:200])))
        if unheard_of >= 3 or any(len(word) >= 5 and is_word(word) for word in latin_words(plain)):
            yield Edit(*stretch.span(), plain, "combining")


_NON_ASCII_RUN = re.compile("[^\x00-\x7f]+")


@lru_cache(maxsize=8192)
def _nearest_ascii(char: str) -> str:
    bare = RESEMBLANCES.get(char) or _MARKS.sub("", unicodedata.normalize("NFKD", char))
    return bare if len(bare) <= 3 and bare.isascii() else char


def resemblances(text: str, eager: bool) -> Iterator[Edit]:
    """Anything that resembles ASCII, accents included. Far too lossy for a cautious reading."""
    for run in _NON_ASCII_RUN.finditer(text) if eager else ():
        plain = "".join(map(_nearest_ascii, run[0]))
        if plain != run[0] and not _NATIVE.search(plain):
            yield Edit(*run.span(), plain, "combining" if _MARKS.match(run[0]) else "homoglyph")
