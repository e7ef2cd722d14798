"""Encoders that swap each character for another, put a separator after it, or reverse them all."""

import re
from collections.abc import Callable
from functools import cache, partial
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits
from typing import NamedTuple

from encoders.codecs.numeric import from_bytes, to_bytes

# Invisible, so that text which already holds an alphabet's symbols still reads as it did.
WORD_JOINER = "\u2060"
CAESAR_SHIFT = 3

_ALPHANUMERIC = ascii_uppercase + ascii_lowercase + digits


class Codec(NamedTuple):
    """An encoding function and its inverse."""

    encode: Callable[[str], str]
    decode: Callable[[str], str]


def code_points(first: int, count: int) -> str:
    return "".join(map(chr, range(first, first + count)))


def _substitution(plain: str, symbols: str, escape: str = WORD_JOINER) -> Codec:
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

    return Codec(encode, decode)


def _interleaving(separator: str, *, trailing: bool = False) -> Codec:
    # The decoder drops one separator after each character, so the text's own ones survive
    # without an escape, and text that is only partly split decodes too.
    character = re.compile(f"(.){separator}?", re.DOTALL)

    def encode(text: str) -> str:
        return separator.join(text) + (separator if trailing and text else "")

    def decode(text: str) -> str:
        return "".join(character.findall(text))

    return Codec(encode, decode)


ENCLOSED = _substitution(_ALPHANUMERIC, code_points(0x24B6, 52) + "⓪" + code_points(0x2460, 9))
FULLWIDTH = _substitution(code_points(0x21, 94), code_points(0xFF01, 94))
MATH = _substitution(_ALPHANUMERIC, code_points(0x1D400, 52) + code_points(0x1D7CE, 10))
HOMOGLYPH = _substitution("aceijopsxyABCEHIJKMOPSTX", "асеіјорѕхуАВСЕНІЈКМОРЅТХ")
TAGS = _substitution(code_points(0x20, 95), code_points(0xE0020, 95))
# Capitals stay as they are: a digit has no case to carry.
LEETSPEAK = _substitution("aeiost", "431057", escape="\\")
ZERO_WIDTH = _interleaving("\u200b")
SOFT_HYPHEN = _interleaving("\u00ad")
SPACED = _interleaving(" ")
COMBINING = _interleaving("\u0332", trailing=True)


@cache
def cipher_table(places: int, *, mirrored: bool = False) -> bytes:
    """A table for `bytes.translate` that shifts the alphabet, or its mirror image."""
    letters = ascii_lowercase[::-1] if mirrored else ascii_lowercase
    letters = letters[places:] + letters[:places]
    return bytes.maketrans(ascii_letters.encode(), (letters + letters.upper()).encode())


def _translate(text: str, table: bytes) -> str:
    # Bytes translate several times faster than str, and UTF-8 keeps ASCII apart from the rest.
    return from_bytes(to_bytes(text).translate(table))


def shift(text: str, places: int) -> str:
    return _translate(text, cipher_table(places % 26))


ROT13 = Codec(partial(shift, places=13), partial(shift, places=13))
CAESAR = Codec(partial(shift, places=CAESAR_SHIFT), partial(shift, places=-CAESAR_SHIFT))


def atbash(text: str) -> str:
    return _translate(text, cipher_table(0, mirrored=True))


def reverse(text: str) -> str:
    return text[::-1]
