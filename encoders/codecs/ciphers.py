"""Encoders that permute the Latin letters, or their order. They need no escapes."""

from functools import cache
from string import ascii_letters, ascii_lowercase

CAESAR_SHIFT = 3


def letter_table(alphabet: str) -> bytes:
    return bytes.maketrans(ascii_letters.encode(), (alphabet + alphabet.upper()).encode())


def _translate(text: str, table: bytes) -> str:
    # Bytes translate several times faster than str, and UTF-8 keeps ASCII apart from the rest.
    return text.encode("utf-8", "surrogatepass").translate(table).decode("utf-8", "surrogatepass")


@cache
def _shifted(places: int) -> bytes:
    return letter_table(ascii_lowercase[places:] + ascii_lowercase[:places])


_MIRRORED = letter_table(ascii_lowercase[::-1])


def shift(text: str, places: int) -> str:
    return _translate(text, _shifted(places % 26))


def rot13(text: str) -> str:
    return shift(text, 13)


def to_caesar(text: str) -> str:
    return shift(text, CAESAR_SHIFT)


def from_caesar(text: str) -> str:
    return shift(text, -CAESAR_SHIFT)


def atbash(text: str) -> str:
    return _translate(text, _MIRRORED)


def reverse(text: str) -> str:
    return text[::-1]
