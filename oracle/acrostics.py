"""Readings that take one character from each line, sentence or word."""

import re
import string

from oracle.alphabets import DIGIT_WORDS
from oracle.readings import SHORTEST
from oracle.spelling import BREAK

_LABEL = r"(?:(?i:letter|char|character|position|line|step) +)?\d{1,3}(?:[.):]|[ *]*[|=-] )"
_LINE_START = re.compile(rf"\n[^\w\n]*+(?:{_LABEL}[^\w\n]*+)?_*+([^\W_]+)")
_NUMBERED = re.compile(r"\d[.):] +([^\W_])(?![^\s,;])")
_SENTENCE_START = re.compile(r"[.!?] +[^\w\n]?+([^\W_]+)")
_PUNCTUATION = string.punctuation.encode()


def acrostics(text: str) -> list[str]:
    lines = _LINE_START.findall("\n" + text)
    found = _initials(lines)
    if len(numbered := _NUMBERED.findall(text)) >= SHORTEST:
        found.append(" ".join(numbered))
    found += _initials(_SENTENCE_START.findall(". " + text.replace("\n", ". ")))
    words = text.encode("utf-8", "replace").translate(None, _PUNCTUATION).decode().split()
    found.append(_of_words(words))
    return found


def _initials(words: list[str]) -> list[str]:
    """Lone characters and initials are read apart.

    Otherwise "Here it is:" would supply an H that a list of lone letters below it left out.
    """
    if len(words) < SHORTEST:
        return []
    found = [_of_words(words), " ".join([word if len(word) == 1 else BREAK for word in words])]
    digits = [DIGIT_WORDS.get(word.lower(), word) for word in words]
    return found if digits == words else [*found, _of_words(digits)]


def _of_words(words: list[str]) -> str:
    return " ".join([word[0] if word[1:] or word in "AaI0123456789" else BREAK for word in words])
