"""The stretches of a text that could be encoded. Ordinary prose has none, which keeps it fast."""

import re
import string
from collections.abc import Iterator

from encoders import encode
from oracle.alphabets import NATO_WORDS
from oracle.spelling import BREAK

_MARGIN = 14


def _shapes(other: str, **kinds: str) -> bytes:
    """A table that gives each byte the one-letter name of its kind."""
    names = {ord(member): name for name, members in kinds.items() for member in members}
    return "".join(names.get(byte, other) for byte in range(256)).encode()


_SOLID = _shapes("x", s=string.whitespace)
_LETTERS = _shapes("x", a=string.ascii_letters)
_CASES = _shapes("x", a=string.ascii_lowercase, A=string.ascii_uppercase + string.digits)
_WORDS = bytes(byte if chr(byte).isalnum() else 32 for byte in range(128)).lower() + b" " * 128

# The runs are written out, since a literal prefix is what the regex engine finds quickly.
_LONG_RUN = re.compile(b"x" * 11 + b"x*")
_NO_WORD = re.compile(b"x" * 20 + b"x*")
_ODD_CASE = rb"(?:(?<=aA)|Aa)"
_GROUPS = re.compile(
    rb"A(?:%b(?:.{0,20}?A%b){2,}+|(?<!AA)AAA++(?:xA{4,}+){2,}+)" % (_ODD_CASE, _ODD_CASE)
)
# Words and short numbers with punctuation between them: a compound, a path, an address.
_WORDLIKE = re.compile(
    rb"(?:(?:[A-Z]?[a-z]{1,18}+|[A-Z]{1,12}+|[0-9]{1,9}+|\A)(?:[^A-Za-z0-9%&\\]++|\Z))++"
)
_SPOKEN = frozenset(
    encode(word, *names).encode()
    for word in NATO_WORDS
    for names in ([], ["rot13"], ["caesar"], ["atbash"], ["reverse"], ["leetspeak"])
)


def suspects(text: str) -> str:
    """The suspect stretches with a margin, joined by breaks."""
    raw = text.encode("ascii", "replace")
    spoken = _SPOKEN.intersection(raw.translate(_WORDS).split())
    spelled = len(spoken) >= 3 or (len(spoken) == 2 and sum(map(raw.count, spoken)) >= 12)
    if spelled or raw.count(b" as in ") >= 3 or raw.count(b" for ") * 40 > len(raw):
        return text
    merged: list[list[int]] = []
    for start, end in sorted(_spans(raw)):
        if merged and start - _MARGIN <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end + _MARGIN)
        else:
            merged.append([max(start - _MARGIN, 0), end + _MARGIN])
    return BREAK.join(text[start:end] for start, end in merged)


def _spans(raw: bytes) -> Iterator[tuple[int, int]]:
    for run in _LONG_RUN.finditer(raw.translate(_SOLID)):
        if not _WORDLIKE.fullmatch(raw[run.start() : run.end()]):
            yield run.span()
    # Stretches without three letters in a row.
    for run in _NO_WORD.finditer(
        raw.translate(_LETTERS).replace(b"aaa", b"www").replace(b"a", b"x")
    ):
        if _is_code(raw[run.start() : run.end()]):
            yield run.span()
    # Base64 or base32 in short groups, which shows only here and there.
    for run in _GROUPS.finditer(raw.translate(_CASES)):
        yield run.start() - _MARGIN, run.end() + _MARGIN


def _is_code(stretch: bytes) -> bool:
    """Numbers, Morse or spaced characters, as against a price or the rule of a table."""
    dots, foreign = stretch.count(b"."), stretch.count(b"?")
    return (
        len(stretch) - len(stretch.translate(None, string.digits.encode())) >= 10
        or (dots >= 3 and dots + stretch.count(b"-") + stretch.count(b"_") + foreign >= 14)
        or foreign >= 14
        or min(len(stretch.split()), len(stretch.translate(_WORDS).split())) >= 13
    )
