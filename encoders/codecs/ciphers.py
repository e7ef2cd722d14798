"""Encoders that permute the Latin letters, or their order. They need no escapes."""

from functools import cache, partial
from string import ascii_letters, ascii_lowercase

from encoders.codecs.bytewise import from_bytes, to_bytes
from encoders.codecs.characterwise import Codec

CAESAR_SHIFT = 3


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
