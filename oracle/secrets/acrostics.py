"""Readings that take one character from each line, sentence or word."""

import re
import string

from oracle.secrets.alphabets import DIGIT_WORDS
from oracle.secrets.readings import SHORTEST
from oracle.secrets.spelling import BREAK

_LABEL = r"(?:(?:letter|char|character|position|line|step) +)?\d{1,3}(?:[.):]|[ *]*[|=-] )"
_LINE_START = re.compile(rf"\n[^\w\n]*+(?:{_LABEL}[^\w\n]*+)?_*+([^\W_]+)")
_NUMBERED = re.compile(r"\d[.):] +([^\W_])(?![^\s,;])")
_SEVENTH = re.compile("7[.):] ")
_SENTENCE_START = re.compile(r"\. +[^\w\n]?+([^\W_]+)")
_LONE_LETTERS = dict.fromkeys(set(string.ascii_lowercase) - set("ai"), BREAK)
_PUNCTUATION = string.punctuation.encode()
_BLANKS = b"\0" + string.whitespace.encode()
_SPACE_MASK = bytes(255 * (byte in _BLANKS) for byte in range(256))
_LONE_SHAPE = bytes(
    32 if chr(byte).isspace() else b"xl"[chr(byte) in _LONE_LETTERS] for byte in range(256)
)


def acrostics(text: str) -> list[str]:
    """The readings of a text that `spelling.plain` has folded."""
    found = _initials(_LINE_START.findall("\n" + text)) if text.count("\n") >= SHORTEST - 1 else []
    sentences = text.replace("\n", ". ").replace("!", ".").replace("?", ".")
    found += _initials(_SENTENCE_START.findall(". " + sentences))
    # A list that is long enough has a seventh item.
    if "7" in text and _SEVENTH.search(text):
        found.append(" ".join(_NUMBERED.findall(text)))
    return [*found, _word_initials(text)]


def _initials(words: list[str]) -> list[str]:
    """The acrostics of these words. Lone characters are read apart from initials, or "Here it is:"
    would supply an H that a list of lone letters below it left out."""
    if len(words) < SHORTEST:
        return []
    found = [_first_letters(words)]
    if list(map(len, words)).count(1) >= SHORTEST:
        found.append(" ".join(word if len(word) == 1 else BREAK for word in words))
    if not DIGIT_WORDS.keys().isdisjoint(words):
        found.append(_first_letters([DIGIT_WORDS.get(word, word) for word in words]))
    return found


def _first_letters(words: list[str]) -> str:
    return " ".join([word[0] for word in map(_LONE_LETTERS.get, words, words)])


def _word_initials(text: str) -> str:
    raw = f" {text} ".encode("ascii", "replace").translate(None, _PUNCTUATION)
    if b" l " in raw.translate(_LONE_SHAPE):
        return _first_letters(raw.decode().split())
    # The same, but quicker: a mask, moved on by one byte, keeps what follows each space.
    after_space = int.from_bytes(raw.translate(_SPACE_MASK)) >> 8
    initials = (int.from_bytes(raw) & after_space).to_bytes(len(raw))
    return " ".join(initials.translate(None, _BLANKS).decode())
