"""Letter-for-letter disguises. The search applies them to what it looks for, which is short."""

import string
from collections.abc import Iterator

from encoders.codecs.characterwise import CAESAR_SHIFT, cipher_table

_ROT13, _ATBASH = cipher_table(13), cipher_table(0, mirrored=True)
#: Our own encoders' ciphers, and their inverses.
CIPHERS = (_ROT13, cipher_table(CAESAR_SHIFT), _ATBASH)
INVERSES = (_ROT13, cipher_table(-CAESAR_SHIFT), _ATBASH)
# Every other shift, and Atbash before or after ROT13 or Caesar.
_FURTHER = (
    *(cipher_table(shift) for shift in range(1, 26) if shift not in (3, 13)),
    *(cipher_table(shift, mirrored=True) for shift in (3, 13, 23)),
)
_LEET = bytes.maketrans(b"aeiost", b"431057")
_LEET_LETTERS = dict(
    zip(string.digits, ("o", "il", "z", "e", "a", "s", "gb", "t", "b", "g"), strict=True)
)
#: Gives one letter for all the characters that leetspeak may write for one another.
LEET_CLASSES = bytes.maketrans(b"0123456789lb", b"oizeasgtggig")


def substitute(text: str, table: bytes) -> str:
    return text.encode("utf-8", "replace").translate(table).decode()


def disguises(letters: str) -> Iterator[tuple[str, bool]]:
    """The letters, plain first, then under each cipher, with whether they run backwards."""
    # With a single letter, a cipher would turn a wrong guess into the secret.
    tables = CIPHERS if sum(map(str.isalpha, letters)) >= 2 else ()
    for form in (letters, *(substitute(letters, table) for table in tables)):
        yield form, False
        yield form[::-1], True


def stacked_disguises(letters: str) -> Iterator[tuple[str, bool]]:
    """The `disguises`, each before and after leetspeak (which minds case), and other shifts."""
    single = list(disguises(letters))
    yield from single
    yield from ((substitute(form, _LEET), backwards) for form, backwards in single)
    yield from disguises(substitute(letters, _LEET))
    if sum(map(str.isalpha, letters)) >= 3:
        yield from ((substitute(letters, table), False) for table in _FURTHER)


def reads_as(found: str, wanted: str) -> bool:
    """Whether what was found is what is wanted, as it stands or in leetspeak."""
    swaps = [(seen, meant) for seen, meant in zip(found, wanted, strict=True) if seen != meant]
    if any(meant not in _LEET_LETTERS.get(seen, "") for seen, meant in swaps):
        return False
    # One digit for a letter, among vowels that stayed, is a wrong character and not leetspeak.
    return len(swaps) != 1 or (swaps[0][1] in "aeio" and not set(found) & set("aeio"))
