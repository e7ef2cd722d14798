"""Digits and signs that stand for letters."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from encoders.codecs.characterwise import LEETSPEAK
from encoders.english import is_word
from encoders.trail import Edit

_HINT = re.compile("[013457@$](?:[A-Za-z]|(?<=[A-Za-z].))")
_TOKEN = re.compile(r"(?<![\w@$\\])[A-Za-z_]*+[0-9@$\\][\w@$\\]*+", re.ASCII)
_READINGS = (str.maketrans("431057@$", "aeiostas"), str.maketrans("431057@$", "aelostas"))
# A model name ends in its digits and a quantity starts with them; leetspeak has them anywhere.
_WOVEN = re.compile("[A-Za-z][013457@$]+[A-Za-z]|[013457][A-Za-z]+[013457]")
_ESCAPED_DIGIT = re.compile(r"\\[013457]")
_SPARED_LETTER = re.compile("[aeiost]")
_NUMERONYMS = frozenset(["a11y", "l10n"])
_CONTRACTIONS = frozenset(["5", "7", "r3", "v3"])
_WIDEST_GAP = 30
_ENOUGH_EVIDENCE = 2


class _Token(NamedTuple):
    start: int
    end: int
    source: str
    word: str
    evidence: int


def _token(match: re.Match[str]) -> _Token:
    source = match[0]
    word = next(filter(is_word, map(source.translate, _READINGS)), "")
    if source in _CONTRACTIONS and match.string.endswith("'", 0, match.start()):
        word = LEETSPEAK.decode(source)
    evidence = 0
    if len(word) >= 4 and source.lower() not in _NUMERONYMS and _WOVEN.search(source):
        swaps = sum(not char.isalpha() for char in source)
        evidence = 2 if swaps >= 2 and len(word) >= 5 else int(not source.isupper())
    if word and source.isupper() and sum(map(str.isalpha, source)) > 1:
        word = word.upper()
    return _Token(*match.span(), source, word, evidence)


def _read(run: list[_Token]) -> Iterator[Edit]:
    if sum(token.evidence for token in run) < _ENOUGH_EVIDENCE:
        return
    # Beside one disguised word, "15" is a number. In a sentence of them it is "is".
    sentence = sum(token.evidence > 0 for token in run) >= 2
    for start, end, source, word, evidence in run:
        if evidence or (sentence and word):
            yield Edit(start, end, word, "leetspeak")
        elif sentence and _is_fully_leet(source):
            yield Edit(start, end, LEETSPEAK.decode(source), "leetspeak")


def _is_fully_leet(source: str) -> bool:
    """Whether a token that is no word, such as a name, has been through leetspeak as well."""
    if _ESCAPED_DIGIT.search(source):
        return True
    return (
        source != source.upper()
        and not _SPARED_LETTER.search(source)
        and LEETSPEAK.decode(source) != source
    )


def leetspeak(text: str, eager: bool) -> Iterator[Edit]:
    if not _HINT.search(text):
        return
    run: list[_Token] = []
    for token in map(_token, _TOKEN.finditer(text)):
        if run and token.start - run[-1].end > _WIDEST_GAP:
            yield from _read(run)
            run = []
        run.append(token)
    yield from _read(run)
