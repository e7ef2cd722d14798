"""Recognize a long number that a spreadsheet has rewritten. No answer holds it in that form."""

import re

from encoders import InputError

_FLOAT = re.compile(r"[+-]?(?:\d[.,]\d+[eE][+-]?\d{1,3}|\d[eE]\+\d{1,3}|\d{8,}[.,]00?)")


def check_unrounded(value: object) -> None:
    if isinstance(value, float) or (isinstance(value, str) and _FLOAT.fullmatch(value.strip())):
        raise InputError(
            "a number in a spreadsheet's form, such as 1.23E+15, which may have lost digits; "
            "enter it again as text"
        )
