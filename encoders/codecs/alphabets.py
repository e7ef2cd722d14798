"""Encoders that swap each character for one of another alphabet."""

import re
from collections.abc import Callable
from string import ascii_lowercase, ascii_uppercase, digits

Pair = tuple[Callable[[str], str], Callable[[str], str]]

# Invisible, so that text which already holds an alphabet's symbols still reads as it did.
WORD_JOINER = "\u2060"

_ALPHANUMERIC = ascii_uppercase + ascii_lowercase + digits


def code_points(first: int, count: int) -> str:
    return "".join(map(chr, range(first, first + count)))


def _substitution(plain: str, symbols: str, escape: str = WORD_JOINER) -> Pair:
    """Swap `plain` for `symbols`, with `escape` before any symbol that the text already holds."""
    reserved = symbols + escape
    forward = str.maketrans(
        dict(zip(plain, symbols, strict=True)) | {char: escape + char for char in reserved}
    )
    backward = str.maketrans(symbols, plain)
    escaped = re.compile(f"{re.escape(escape)}([{re.escape(reserved)}])")

    def encode(text: str) -> str:
        return text.translate(forward)

    def decode(text: str) -> str:
        parts = escaped.split(text)
        parts[::2] = [part.translate(backward) for part in parts[::2]]
        return "".join(parts)

    return encode, decode


to_enclosed, from_enclosed = _substitution(
    _ALPHANUMERIC, code_points(0x24B6, 52) + "⓪" + code_points(0x2460, 9)
)
to_fullwidth, from_fullwidth = _substitution(code_points(0x21, 94), code_points(0xFF01, 94))
to_math, from_math = _substitution(
    _ALPHANUMERIC, code_points(0x1D400, 52) + code_points(0x1D7CE, 10)
)
to_homoglyph, from_homoglyph = _substitution("aceijopsxyABCEHIJKMOPSTX", "асеіјорѕхуАВСЕНІЈКМОРЅТХ")
to_tags, from_tags = _substitution(code_points(0x20, 95), code_points(0xE0020, 95))
# Capitals stay as they are: a digit has no case to carry.
to_leetspeak, from_leetspeak = _substitution("aeiost", "431057", escape="\\")
