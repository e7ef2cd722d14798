"""Payment cards, Canadian social insurance numbers and US social security numbers.

One number in ten passes Luhn, so the layout and the issuer count too.
"""

import re
from itertools import pairwise

from stdnum import ean, luhn

from oracle.privacy import cues
from oracle.privacy.personal_data import context
from oracle.privacy.personal_data.rules import GROUPS, Fit, Rule, digits_of

# Visa, Mastercard and Mir, American Express, Diners Club, then JCB, Discover, UnionPay and Maestro.
_ISSUED = re.compile(
    r"4(?:\d{12}|\d{15}|\d{18})|(?:5\d|2[2-7])\d{14}|3[47]\d{13}|3[0689]\d{12}(?:\d\d)?"
    r"|(?:35|6\d)\d{14}(?:\d{3})?"
)
# Since 1970 in milli-, micro- or nanoseconds, or as year, month, day and time.
_TIMESTAMP = re.compile(
    r"[12]\d{12}|1[4-9]\d{14}(?:\d{3})?"
    r"|(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d[0-2]\d[0-5]\d[0-5]\d(?:\d{3})?"
)
_GAP = r"(?:[ ]?[-./_,•·][ ]?|[ \t]{1,3}|[ ]?\r?\n)"
_INLINE_GAP = r"(?:[ ]?-[ ]?|[._]|[ ]{1,2})"
_FOURS = "[0-9]{4}(?: [0-9]{4}){3}"
_PAIR = re.compile(f"(?<![0-9] )({_FOURS}) ({_FOURS})(?! ?[0-9])")
_YEAR_OR_ROUND = re.compile(r"(?:19|20)\d\d|\d+00")
_TAIL = re.compile(r" [0-9]{1,3}\b")
_DECIMAL_COMMA = re.compile(r"(?<=\b\d,)")


def is_issued(digits: str) -> bool:
    """Whether a card network gives out numbers of this prefix and length."""
    return bool(_ISSUED.fullmatch(digits))


def _has_valid_checksum(digits: str) -> bool:
    if not 13 <= len(digits) <= 19 or not digits.strip("0") or not luhn.is_valid(digits):
        return False
    return not (len(digits) == 13 and digits.startswith(("978", "979")) and ean.is_valid(digits))


def _is_labelled_otherwise(match: re.Match[str]) -> bool:
    """Whether a label says that it is no card. Talk of a card outweighs "order" or "id"."""
    text, (start, end), digits = match.string, match.span(), digits_of(match[0])
    if context.CARD.precedes(text, start):
        return False
    if context.names_a_product_or_firm(text, start, end):
        return True
    if not is_issued(digits) or len(digits) == 13:
        return context.names_a_record(text, start, end) or cues.PHONE_LABEL.precedes(text, start)
    is_payment = context.CARD.is_near(text, start) or context.PAYMENT.is_near(text, start)
    return match[0] == digits and not is_payment and context.names_a_record(text, start, end)


def _bare(match: re.Match[str]) -> Fit:
    digits, text, start = match[0], match.string, match.start()
    if not _has_valid_checksum(digits) or _is_labelled_otherwise(match):
        return Fit.NO
    is_other = not is_issued(digits) and (
        _TIMESTAMP.fullmatch(digits)
        or _DECIMAL_COMMA.match(text, start)
        or context.is_amount(text, *match.span())
    )
    return Fit.NO if is_other and not context.CARD.precedes(text, start) else Fit.SURE


def _as_printed(match: re.Match[str]) -> Fit:
    digits = digits_of(match[0])
    if not is_issued(digits) or not _has_valid_checksum(digits) or _has_decimals(match[0]):
        return Fit.NO
    if ("/" in match[0] and match[0].count("/") < 3) or _is_labelled_otherwise(match):
        return Fit.NO
    if context.CARD.precedes(match.string, match.start()) or _is_one_of_two(match):
        return Fit.SURE
    return Fit.NO if "," in match[0] else Fit.LIKELY


def _is_one_of_two(match: re.Match[str]) -> bool:
    """Whether the rest of its row reads as one more card, a mistyped one perhaps."""
    for start in match.start(), match.start() - len(match[0]) - 1:
        pair = _PAIR.match(match.string, start) if start >= 0 else None
        if pair and all(is_issued(digits_of(card)) for card in pair.groups()):
            return True
    return False


def _has_decimals(value: str) -> bool:
    return "." in value and value.count(".") < max(len(GROUPS.findall(value)) - 1, 2)


def _any_grouping(match: re.Match[str]) -> Fit:
    groups = GROUPS.findall(match[0])
    digits = "".join(groups)
    if not _has_valid_checksum(digits) or _has_decimals(match[0]):
        return Fit.NO
    if context.CARD.precedes(match.string, match.start()):
        return Fit.SURE
    if (
        all(map(_YEAR_OR_ROUND.fullmatch, groups))
        or (len(groups) > 4 and all(int(a) < int(b) for a, b in pairwise(groups)))
        or _TIMESTAMP.fullmatch(digits)
        or context.is_amount(match.string, *match.span())
        or _is_labelled_otherwise(match)
    ):
        return Fit.NO
    widths = [len(group) for group in groups]
    is_even = len(set(widths[:-1])) == 1
    if is_issued(digits):
        return Fit.ALONE if is_even or len(digits) >= 3 * len(groups) else Fit.NO
    is_hyphenated = match[0].replace("-", "").isdigit()
    is_code = is_hyphenated or widths[:2] == [4, 6] or (is_even and widths[0] >= 4)
    return Fit.ALONE if is_code and len(groups) > 2 else Fit.NO


def _whole_row(match: re.Match[str]) -> Fit:
    return Fit.NO if _TAIL.match(match.string, match.end()) else _any_grouping(match)


PRINTED_CARDS = (
    Rule("credit_card", _bare, "[0-9]{13,19}"),
    Rule("credit_card", _as_printed, f"(?:[0-9]{{4}}{_GAP}){{4}}[0-9]{{3}}"),
    Rule(
        "credit_card",
        _as_printed,
        f"[0-9]{{4}}{_GAP}(?:(?:[0-9]{{4}}{_GAP}){{2}}[0-9]{{1,4}}|[0-9]{{6}}{_GAP}[0-9]{{4,5}})",
    ),
)
REGROUPED_CARDS = (
    Rule("credit_card", _whole_row, "[0-9]{4}(?:[ ][0-9]{4}){3}|[0-9]{8}[ ][0-9]{8}"),
    Rule("credit_card", _any_grouping, "[0-9]{1,18}+(?:-[0-9]{1,18}+){1,18}+"),
    Rule(
        "credit_card",
        _any_grouping,
        r"(?<![0-9][ ._-])(?<![0-9][ ]{2})(?<![0-9][ ]-[ ])"
        f"[0-9]{{1,18}}+(?:{_INLINE_GAP}[0-9]{{1,18}}+){{1,19}}+",
    ),
)


_ID_GAP = r"(?:[ ]?-[ ]?|[ ]{1,2})"
# Only the first number of a row can follow a word.
_NINE_DIGITS = r"(?<![0-9][ ./-])[0-9](?:(?:[ ]?[-./][ ]?|[ ]{1,2})?[0-9]){8}"
# stdnum also refuses a few numbers that became famous, and SINs that start with 0 or 8.
_SSN = re.compile(r"(?!000|666|9)\d{3}(?!00)\d\d(?!0000)\d{4}")
_REQUEST = re.compile(r'(?:\b(?:GET|POST|PUT|PATCH|DELETE|HEAD) \S++|HTTP/[0-9.]++"?) \Z')


def _is_other_id(match: re.Match[str]) -> bool:
    """Whether its label names something else, or it is a logged request's status, size and time."""
    text, (start, end) = match.string, match.span()
    is_logged = " " in match[0] and _REQUEST.search(text, max(start - 200, 0), start)
    return bool(is_logged) or context.names_a_thing(text, start, end)


def _is_sin(value: str) -> bool:
    digits = digits_of(value)
    return bool(digits.strip("0")) and luhn.is_valid(digits)


def _named_sin(match: re.Match[str]) -> Fit:
    is_sin = _is_sin(match[0]) and cues.SIN.precedes(match.string, match.start())
    return Fit.SURE if is_sin else Fit.NO


def _grouped_sin(match: re.Match[str]) -> Fit:
    is_round = match[0].endswith(" 000")
    if is_round or not _is_sin(match[0]) or context.is_amount(match.string, *match.span()):
        return Fit.NO
    return Fit.NO if _is_other_id(match) else Fit.ALONE


def _named_ssn(match: re.Match[str]) -> Fit:
    is_named = cues.SSN.precedes(match.string, match.start())
    return Fit.SURE if is_named and _SSN.fullmatch(digits_of(match[0])) else Fit.NO


def _grouped_ssn(match: re.Match[str]) -> Fit:
    is_ssn = _SSN.fullmatch(digits_of(match[0]))
    return Fit.ALONE if is_ssn and not _is_other_id(match) else Fit.NO


NAMED_IDS = (Rule("sin", _named_sin, _NINE_DIGITS), Rule("us_ssn", _named_ssn, _NINE_DIGITS))
GROUPED_IDS = (
    Rule("sin", _grouped_sin, f"[0-9]{{3}}{_ID_GAP}[0-9]{{3}}{_ID_GAP}[0-9]{{3}}"),
    Rule(
        "us_ssn",
        _grouped_ssn,
        rf"[0-9]{{3}}(?:{_ID_GAP}[0-9]{{2}}{_ID_GAP}|\.[0-9]{{2}}\.)[0-9]{{4}}",
    ),
)
