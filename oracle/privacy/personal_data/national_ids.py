"""Canadian social insurance numbers and US social security numbers."""

import re

from stdnum import luhn

from oracle.privacy.personal_data import context
from oracle.privacy.personal_data.rules import Fit, Rule, digits_of, layout

_GAP = r"(?:[ ]?-[ ]?|[ ]{1,2})"
# Only the first number of a row can follow a word.
_NINE_DIGITS = layout(r"(?<![0-9][ ./-])[0-9](?:(?:[ ]?[-./][ ]?|[ ]{1,2})?[0-9]){8}")
# stdnum also refuses a few numbers that became famous, and SINs that start with 0 or 8.
_SSN = re.compile(r"(?!000|666|9)\d{3}(?!00)\d\d(?!0000)\d{4}")


def _is_sin(value: str) -> bool:
    digits = digits_of(value)
    return bool(digits.strip("0")) and luhn.is_valid(digits)


def _named_sin(match: re.Match[str]) -> Fit:
    is_sin = _is_sin(match[0]) and context.SIN.precedes(match.string, match.start())
    return Fit.SURE if is_sin else Fit.NO


def _grouped_sin(match: re.Match[str]) -> Fit:
    is_round = match[0].endswith(" 000")
    if is_round or not _is_sin(match[0]) or context.is_amount(match.string, *match.span()):
        return Fit.NO
    return Fit.ALONE


def _named_ssn(match: re.Match[str]) -> Fit:
    is_named = context.SSN.precedes(match.string, match.start())
    return Fit.SURE if is_named and _SSN.fullmatch(digits_of(match[0])) else Fit.NO


def _grouped_ssn(match: re.Match[str]) -> Fit:
    return Fit.ALONE if _SSN.fullmatch(digits_of(match[0])) else Fit.NO


NAMED = (Rule("sin", _NINE_DIGITS, _named_sin), Rule("us_ssn", _NINE_DIGITS, _named_ssn))
GROUPED = (
    Rule("sin", layout(f"[0-9]{{3}}{_GAP}[0-9]{{3}}{_GAP}[0-9]{{3}}"), _grouped_sin),
    Rule(
        "us_ssn",
        layout(rf"[0-9]{{3}}(?:{_GAP}[0-9]{{2}}{_GAP}|\.[0-9]{{2}}\.)[0-9]{{4}}"),
        _grouped_ssn,
    ),
)
