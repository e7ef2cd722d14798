"""IBANs and postal codes, whatever stands between their characters."""

import re
from collections.abc import Iterator
from functools import cache

from stdnum import iban

from oracle.privacy.personal_data import Hit
from oracle.privacy.personal_data.codes import POSTAL_CUE, iban_length

_GAP = r"(?:[^0-9A-Za-z]{0,6}+)"
_IBAN_HEAD = re.compile(rf"(?=([A-Za-z]){_GAP}([A-Za-z]){_GAP}[0-9Ol]{_GAP}[0-9Ol])")
_AS_DIGITS = str.maketrans("Ol", "01")
_LETTER, _DIGIT = "[ABCEGHJ-NPRSTV-Z]", "[0-9OIL]"
_POSTAL_CODE = re.compile(
    r"(?<![0-9A-Za-z])(?![WZ])(?=({})(?![0-9A-Za-z]))".format(
        r"([\W_]{0,3}+)".join([_LETTER, _DIGIT] * 3)
    ),
    re.IGNORECASE,
)


@cache
def _symbols(count: int) -> re.Pattern[str]:
    return re.compile(f"(?:{_GAP}[0-9A-Za-z]){{{count}}}")


def _spellings(symbols: str) -> set[str]:
    """As it is, and with 0 and 1 for O and l: everywhere, or outside a bank's four letters."""
    digits = symbols[:2] + symbols[2:].translate(_AS_DIGITS)
    return {symbols, digits, digits[:4] + symbols[4:8] + digits[8:]}


def loose_ibans(text: str) -> Iterator[Hit]:
    for head in _IBAN_HEAD.finditer(text):
        length = iban_length((head[1] + head[2]).upper())
        match = _symbols(length).match(text, head.start()) if length else None
        # One in 97 passes, so it must be a word's start or end: a hash has many such stretches.
        if match and not (
            text[head.start() - 1 : head.start()].isalnum()
            and text[match.end() : match.end() + 1].isalnum()
        ):
            symbols = re.sub("[^0-9A-Za-z]", "", match[0])
            if any(iban.is_valid(each, check_country=False) for each in _spellings(symbols)):
                yield Hit("iban", *match.span())


def loose_postal_codes(text: str) -> Iterator[Hit]:
    for match in _POSTAL_CODE.finditer(text):
        code, *gaps = match.groups()
        digits = sum(map(str.isdigit, code))
        # "A1, B2, C3" names three cells.
        is_split = (
            sum(map(bool, gaps)) == 1
            or (gaps[2] and sum(map(bool, gaps)) == 2)
            or (bool(gaps[2]) and gaps[0] == gaps[1] and gaps[3] == gaps[4] and code.isupper())
        )
        is_named = POSTAL_CUE.is_near(text, match.start()) if digits else False
        if (is_split and (digits == 3 or (digits and code.replace("l", "").isupper()))) or (
            is_named and digits > 1
        ):
            yield Hit("postal_code", *match.span(1))
