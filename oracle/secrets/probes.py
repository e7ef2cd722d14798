"""Quick tests of whether a code could decode to text. An order number or an id fails them.

Each sends all of a code's disguises and alignments through the decoder in one call.
"""

import binascii
import re
import string

from oracle.secrets.ciphers import INVERSES


def _keeping(signs: str, other: bytes) -> bytes:
    return b"".join(bytes([byte]) if chr(byte) in signs else other for byte in range(256))


_ALPHANUMERIC = string.ascii_letters + string.digits
_AS_WORDS = _keeping(_ALPHANUMERIC, b" ")
_AS_BASE64 = _keeping(_ALPHANUMERIC + "+/-_", b" ").translate(bytes.maketrans(b"-_", b"+/"))
_AS_HEX = _keeping(string.hexdigits, b"f")
_VIEWS = (*INVERSES, bytes.maketrans(b"431057", b"aeiost"))
_BASE32 = re.compile(rb"[A-Z2-7]{13}|[a-z2-7]{13}")
_BITS = re.compile(rb"[01]{32}")
# Of each byte in UTF-8: NUL, unreadable (x), ASCII (a), continuing (c), or a character's length.
_KINDS = b"".join(
    (b"0", b"x" * 8, b"aaxxa", b"x" * 18, b"a" * 95, b"x", b"c" * 64, b"xx", b"2" * 30, b"3" * 16)
) + b"44444".ljust(16, b"x")


def may_be_base64(token: bytes) -> bool:
    """Or base32."""
    runs = [run for run in token.translate(_AS_BASE64).split() if len(run) >= 11 and _is_mixed(run)]
    if not runs:
        return False
    joined = b"///".join(runs)
    if _BASE32.search(joined):
        return True
    return _holds_text(binascii.a2b_base64(_all_ways(joined, 4)))


def may_be_numbers(stretch: bytes) -> bool:
    """Character codes: a number for each character, or hex or bits in any grouping."""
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
    views = b"///".join([code, code[::-1], *map(code.translate, _VIEWS), b""])
    # One symbol over a whole group, so that each copy starts at the next alignment.
    return (views + b"/" * ((1 - len(views)) % group)) * group


def _holds_text(data: bytes) -> bool:
    kinds = data.translate(_KINDS)
    narrow = kinds.replace(b"2c", b"w").replace(b"3cc", b"w").replace(b"4ccc", b"w")
    # Eight characters; or a few wide ones, which fill a short line; or UTF-16.
    return b"a" * 8 in narrow.replace(b"w", b"a") or b"wwww" in narrow or b"a0a0a0" in narrow
