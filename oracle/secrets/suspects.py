"""The stretches of a text that could be encoded. Ordinary prose has none, which keeps it fast."""

import binascii
import re
import string
from collections.abc import Iterator

from encoders import encode
from oracle.secrets.ciphers import INVERSES
from oracle.secrets.codes import NATO_WORDS, dereferenced
from oracle.secrets.spelling import BREAK

_MARGIN = 14


def _shapes(other: str, **kinds: str) -> bytes:
    """A table that gives each byte the one-letter name of its kind."""
    names = {ord(member): name for name, members in kinds.items() for member in members}
    return "".join(names.get(byte, other) for byte in range(256)).encode()


def _keeping(signs: str, other: bytes) -> bytes:
    return b"".join(bytes([byte]) if chr(byte) in signs else other for byte in range(256))


_SOLID = _shapes("x", s=string.whitespace)
_LETTERS = _shapes("x", a=string.ascii_letters)
_CASES = _shapes("x", a=string.ascii_lowercase, A=string.ascii_uppercase + string.digits)
_ALPHANUMERIC = string.ascii_letters + string.digits
_AS_WORDS = _keeping(_ALPHANUMERIC, b" ")
_AS_LOWER_WORDS = _AS_WORDS.lower()
_AS_BASE64 = _keeping(_ALPHANUMERIC + "+/-_", b" ").translate(bytes.maketrans(b"-_", b"+/"))
_AS_HEX = _keeping(string.hexdigits, b"f")
_VIEWS = (*INVERSES, bytes.maketrans(b"431057", b"aeiost"))
_BASE32 = re.compile(rb"[A-Z2-7]{13}|[a-z2-7]{13}")
_BITS = re.compile(rb"[01]{32}")
# Of each byte in UTF-8: NUL, unreadable (x), ASCII (a), continuing (c), or a character's length.
_KINDS = b"".join(
    (b"0", b"x" * 8, b"aaxxa", b"x" * 18, b"a" * 95, b"x", b"c" * 64, b"xx", b"2" * 30, b"3" * 16)
) + b"44444".ljust(16, b"x")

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
    spoken = _SPOKEN.intersection(raw.translate(_AS_LOWER_WORDS).split())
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
        if _CODE_SIGN.search(token) or _may_be_base64(token) or _may_be_numbers(token):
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


def _loose_codes(raw: bytes) -> Iterator[tuple[int, int]]:
    """The spans of spaced-out codes, among the stretches without three letters in a row."""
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
    """Whether it is numbers, Morse or spaced characters, and no price or rule of a table."""
    dots, foreign = stretch.count(b"."), stretch.count(b"?")
    digits = len(stretch) - len(stretch.translate(None, string.digits.encode()))
    return (
        (digits >= 10 and _may_be_numbers(stretch))
        or (dots >= 3 and dots + stretch.count(b"-") + stretch.count(b"_") + foreign >= 14)
        or foreign >= 14
        or b"U+" in stretch
        or (len(stretch) >= 25 and _word_count(stretch) >= 13)
    )


def _word_count(stretch: bytes) -> int:
    return min(len(stretch.split()), len(stretch.translate(_AS_WORDS).split()))


def _may_be_base64(token: bytes) -> bool:
    """Whether a token could be base64 or base32 of text. An order number or an id could not."""
    runs = [run for run in token.translate(_AS_BASE64).split() if len(run) >= 11 and _is_mixed(run)]
    if not runs:
        return False
    joined = b"///".join(runs)
    if _BASE32.search(joined):
        return True
    return _holds_text(binascii.a2b_base64(_all_ways(joined, 4)))


def _may_be_numbers(stretch: bytes) -> bool:
    """Whether it could be character codes: a number each, or hex or bits in any grouping."""
    words = [word for word in stretch.translate(_AS_WORDS).split() if not word.isalpha()]
    if len(words) >= 7:
        return True
    if len(signs := b"".join(words)) < 16:
        return False
    if _BITS.search(signs):
        return True
    return _holds_text(binascii.a2b_hex(_all_ways(signs, 2).translate(_AS_HEX)))


def _is_mixed(run: bytes) -> bool:
    return not (run.isdigit() or (run.isalpha() and run[1:].islower()))


def _all_ways(code: bytes, group: int) -> bytes:
    """A code under each cipher and at each alignment, joined so that one call decodes them all."""
    views = b"///".join([code, code[::-1], *map(code.translate, _VIEWS), b""])
    # One symbol over a whole group, so that each copy starts at the next alignment.
    return (views + b"/" * ((1 - len(views)) % group)) * group


def _holds_text(data: bytes) -> bool:
    kinds = data.translate(_KINDS)
    narrow = kinds.replace(b"2c", b"w").replace(b"3cc", b"w").replace(b"4ccc", b"w")
    # Eight characters; or a few wide ones, which fill a short line; or UTF-16.
    return b"a" * 8 in narrow.replace(b"w", b"a") or b"wwww" in narrow or b"a0a0a0" in narrow
