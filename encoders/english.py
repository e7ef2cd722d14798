"""Whether a decoded run is text at all, and whether it is English."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from string import ascii_letters

# Nearly every short string is some rare word or abbreviation, so short words must be common.
_LEAST_FREQUENCY = {1: 1_000_000, 2: 30_000, 3: 1_500, 4: 200}
_MISSING_WORDS = ("api", "http", "https", "json", "sos", "url")

_ONLY_LETTERS = bytes(ord(c.lower()) if c in ascii_letters else 32 for c in map(chr, range(256)))
# Controls, surrogates and private use: random bytes are full of these, and writing has none.
_NOT_TEXT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\uf8ff\ufffd-\uffff]")


@cache
def frequencies() -> Mapping[str, int]:
    """Lower-case English words and how often each occurs. The first call takes about 0.2 s."""
    from spellchecker import SpellChecker

    counts = SpellChecker(language="en").word_frequency.dictionary
    return dict.fromkeys(_MISSING_WORDS, 1_000) | {
        word: count for word, count in counts.items() if count >= _LEAST_FREQUENCY.get(len(word), 0)
    }


def is_word(word: str) -> bool:
    return word.lower() in frequencies()


def latin_words(text: str) -> list[str]:
    """The runs of ASCII letters, in lower case."""
    return text.encode("ascii", "replace").translate(_ONLY_LETTERS).decode().split()


def reads_as_words(text: str, shortest: int = 3) -> bool:
    """Whether English words, one of `shortest` letters or more, make up most of the text."""
    known = frequencies()
    lengths = [len(word) for word in latin_words(text) if word in known]
    if max(lengths, default=0) < shortest:
        return False
    return sum(lengths) >= 0.6 * (len(text) - text.count(" "))


def is_text(text: str) -> bool:
    return bool(text) and not _NOT_TEXT.search(text)


def decoded_text(decode: Callable[[str], str], run: str) -> str:
    """The decoded run, or "" if it does not decode to text."""
    try:
        plain = decode(run)
    except ValueError:
        return ""
    return plain if is_text(plain) else ""
