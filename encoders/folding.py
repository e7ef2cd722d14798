"""A lossy form in which texts that look alike compare equal."""

import re
import unicodedata
from functools import lru_cache

from encoders.characters import DECORATED, INVISIBLE, RESEMBLANCES

_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_LATIN = RESEMBLANCES | DECORATED
# A letter whose capital is a twin folds with that capital, so that case never matters.
_LATIN = {char.casefold(): latin for char, latin in _LATIN.items()} | _LATIN


@lru_cache(maxsize=8192)
def _fold_character(char: str) -> str:
    if char in _LATIN:
        return _LATIN[char].lower()
    if unicodedata.category(char) in ("Mn", "Me") or _INVISIBLE.match(char):
        return ""
    simpler = unicodedata.normalize("NFKD", char)
    if simpler == char:
        simpler = char.casefold()
    return char if simpler == char else "".join(map(_fold_character, simpler))


def fold(text: str) -> str:
    """Remove style, case, look-alikes, marks and invisibles. For comparing, never for showing."""
    if text.isascii():
        return text.lower()
    # Character by character: Unicode's own reordering of a long run of marks is quadratic.
    folded = text.translate({ord(char): _fold_character(char) for char in set(text)})
    return unicodedata.normalize("NFC", folded)
