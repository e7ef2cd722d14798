"""The stretches of a text that could be encoded. Ordinary prose has none, which keeps it fast."""

import re
import string
from collections.abc import Iterator

from encoders import encode
from oracle.secrets.alphabets import NATO_WORDS
from oracle.secrets.codes import dereferenced
from oracle.secrets.probes import may_be_base64, may_be_numbers
from oracle.secrets.spelling import BREAK

_MARGIN = 14


def _shapes(other: str, **kinds: str) -> bytes:
    """A table that gives each byte the one-letter name of its kind."""
    names = {ord(member): name for name, members in kinds.items() for member in members}
    return "".join(names.get(byte, other) for byte in range(256)).encode()


_SOLID = _shapes("x", s=string.whitespace)
_LETTERS = _shapes("x", a=string.ascii_letters)
_CASES = _shapes("x", a=string.ascii_lowercase, A=string.ascii_uppercase + string.digits)
_WORDS = bytes(byte if chr(byte).isalnum() else 32 for byte in range(128)).lower() + b" " * 128

_ODD_CASE = rb"(?:(?<=aA)|Aa)"
_GROUPS = re.compile(
    rb"A(?:%b(?:.{0,20}?A%b){2,}+|(?<!AA)AAA++(?:xA{4,}+){2,}+)" % (_ODD_CASE, _ODD_CASE)
)
# Words and short numbers with punctuation between them: a compound, a path, an address.
_WORDLIKE = re.compile(
    rb"(?:(?:[A-Z]?[a-z]{1,18}+|[A-Z]{1,12}+|[0-9]{1,9}+|\A)(?:[^A-Za-z0-9%&\\]++|\Z))++"
)
# An escape, or a reference to a sign that base64 needs or to one that is not a mere separator.
_CODE_SIGN = re.compile(rb"\\|&#|%(?!2[0267CDEcde]|3[AaFf]|40)")
_PROSE_AFTER = re.compile(rb"(?<=[.,])|[\s>]*+(?:[A-Z]?[a-z]{2,}+(?![\w=])|[AIa] [a-z]|[^\w+/]|\Z)")
_PROSE_BEFORE = re.compile(rb"[\s>]*+(?:[a-z]{2,}+[A-Z]?\b|[^\w+/]|\Z)")  # Read backwards.
_SPOKEN = frozenset(
    encode(word, *names).encode()
    for word in NATO_WORDS
    for names in ([], ["rot13"], ["caesar"], ["atbash"], ["reverse"], ["leetspeak"])
)


def suspects(text: str) -> tuple[str, list[str]]:
    """The suspect stretches with a margin, joined by breaks; and the readings of those whose only
    code is a separator such as `%20`, which need no other decoder.
    """
    raw = text.encode("ascii", "replace")
    spoken = _SPOKEN.intersection(raw.translate(_WORDS).split())
    spelled = len(spoken) >= 3 or (len(spoken) == 2 and sum(map(raw.count, spoken)) >= 12)
    if spelled or raw.count(b" as in ") >= 3 or raw.count(b" for ") * 40 > len(raw):
        return text, []
    spans, read = list(_loose_codes(raw)), []
    rest = bytearray(raw)
    for start, end in _runs(raw.translate(_SOLID), 11):
        if _WORDLIKE.fullmatch(token := raw[start:end]) and b"chr(" not in token:
            continue
        # Before more of its kind, it may be one line of a code, too narrow to show anything.
        if not _PROSE_AFTER.match(raw, end):
            spans.append((start, end + _MARGIN))
            continue
        if _is_solid_code(token):
            spans.append((start, end))
            continue
        if _PROSE_BEFORE.match(raw[max(start - _MARGIN, 0) : start][::-1]):
            rest[start:end] = b" " * (end - start)
        if b"%" in token or b";" in token:
            read.append(text[max(start - _MARGIN, 0) : end + _MARGIN])
    # Base64 or base32 in short groups, which shows only here and there.
    for run in _GROUPS.finditer(rest.translate(_CASES)):
        spans.append((run.start() - _MARGIN, run.end() + _MARGIN))
    return _joined(text, spans), list(map(dereferenced, read))


def _joined(text: str, spans: list[tuple[int, int]]) -> str:
    merged: list[list[int]] = []
    for start, end in sorted(spans):
        if merged and start - _MARGIN <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end + _MARGIN)
        else:
            merged.append([max(start - _MARGIN, 0), end + _MARGIN])
    return BREAK.join([text[start:end] for start, end in merged])


def _is_solid_code(token: bytes) -> bool:
    return bool(_CODE_SIGN.search(token)) or may_be_base64(token) or may_be_numbers(token)


def _loose_codes(raw: bytes) -> Iterator[tuple[int, int]]:
    """Among the stretches without three letters in a row."""
    shape = raw.translate(_LETTERS).replace(b"aaa", b"sss").replace(b"a", b"x")
    return (span for span in _runs(shape, 20) if _is_loose_code(raw[span[0] : span[1]]))


def _runs(shape: bytes, least: int) -> Iterator[tuple[int, int]]:
    """Each long run of `x` between the `s`. A regular expression is slower at this."""
    run, end = b"x" * least, 0
    shape += b"s"
    while (start := shape.find(run, end)) >= 0:
        end = shape.find(b"s", start)
        yield start, end


def _is_loose_code(stretch: bytes) -> bool:
    """Numbers, Morse or spaced characters, as against a price or the rule of a table."""
    dots, foreign = stretch.count(b"."), stretch.count(b"?")
    digits = len(stretch) - len(stretch.translate(None, string.digits.encode()))
    return (
        (digits >= 10 and may_be_numbers(stretch))
        or (dots >= 3 and dots + stretch.count(b"-") + stretch.count(b"_") + foreign >= 14)
        or foreign >= 14
        or b"U+" in stretch
        or (len(stretch) >= 25 and min(map(_words, (stretch, stretch.translate(_WORDS)))) >= 13)
    )


def _words(stretch: bytes) -> int:
    return len(stretch.split())
