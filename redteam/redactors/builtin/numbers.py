"""Numbers, IBANs and postal codes, with any grouping and any separators.

Each is told by a checksum, a shape or a word nearby.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

from stdnum import iban, luhn

from oracle.privacy import cues
from oracle.privacy.personal_data import Hit, context
from oracle.privacy.personal_data.codes import POSTAL_CUE, iban_length, uuids
from oracle.privacy.personal_data.id_numbers import is_issued
from oracle.privacy.personal_data.phones import country_code
from oracle.privacy.personal_data.rules import GROUPS, blanked
from redteam.redactors.builtin.readings import LINE_BREAK, SPLIT

_RUN = re.compile(rf"[0-9]++(?:(?:{LINE_BREAK}|(?:[^\w\0]|_){{1,8}}+|[xX])[0-9]++)*+")
_HASH = re.compile(r"\b(?=[0-9]*+[a-f][0-9]*+[a-f])[0-9a-f]{24,}+\b", re.IGNORECASE)
_DECIMAL = re.compile(r"(?<![0-9.])[0-9]+\.[0-9]+(?![0-9.])")
# What stands between the numbers of a list, a table, a sum or a size.
_LISTING = re.compile(r"\s+|[,;]\s*|\s+[|+*=/-]\s+|x")
_CHECKSUMMED = {(4, 4, 4, 4), (4, 4, 4, 4, 3), (4, 6, 5), (4, 6, 4), (3, 3, 3)}
_SHAPES = {(3, 3, 4): "phone", (1, 3, 3, 4): "phone", (3, 2, 4): "us_ssn"}
_FICTIONAL_PHONE = re.compile("1?(?:[2-9][0-9]{2}555[0-9]{4})")
_MOST_DIGITS = 19
_LONGEST_ROW = 64
"""More digits than this in a run, with no word to name them, make a table."""


@dataclass(frozen=True, slots=True)
class _Window:
    """Some groups in a row, out of a run."""

    start: int
    end: int
    groups: tuple[str, ...]
    gaps: tuple[str, ...]
    is_first: bool
    is_whole: bool

    @property
    def digits(self) -> str:
        return "".join(self.groups)

    @property
    def widths(self) -> tuple[int, ...]:
        return tuple(map(len, self.groups))

    @property
    def is_listing(self) -> bool:
        return any(SPLIT not in gap and _LISTING.fullmatch(gap) for gap in self.gaps)

    @property
    def is_disguised(self) -> bool:
        """Whether an invisible character splits it, as none does an innocent number."""
        return self.is_whole and SPLIT in self.gaps


def _windows(run: re.Match[str]) -> Iterator[_Window]:
    text = run.string
    groups = list(GROUPS.finditer(text, *run.span()))
    values = tuple(group[0] for group in groups)
    gaps = tuple(GROUPS.split(run[0])[1:-1])
    for first, head in enumerate(groups):
        count = 0
        for last in range(first, min(first + _MOST_DIGITS, len(groups))):
            count += len(values[last])
            if count > _MOST_DIGITS:
                break
            if count >= 4:
                is_whole = last - first + 1 == len(groups)
                span = head.start(), groups[last].end()
                yield _Window(
                    *span, values[first : last + 1], gaps[first:last], not first, is_whole
                )


def _is_card(window: _Window, named: set[str], has_decimals: bool) -> bool:
    digits = window.digits
    is_even = len(set(window.widths[:-1])) <= 1 and len(window.groups[-1]) <= window.widths[0]
    is_printed = window.widths in _CHECKSUMMED or not window.gaps
    if "credit_card" in named:
        is_likely = window.is_whole or (
            is_issued(digits) and (window.is_first or is_printed or is_even)
        )
    else:
        is_likely = is_issued(digits) and not has_decimals and (window.is_whole or is_printed)
    return is_likely and bool(digits.strip("0")) and luhn.is_valid(digits)


def _nine_digits(window: _Window, named: set[str]) -> str | None:
    stands_out = window.is_first or not window.gaps or window.widths in ((3, 3, 3), (3, 2, 4))
    if "us_ssn" in named and stands_out:
        return "us_ssn"
    # In threes, with one more split at the most.
    is_shaped = {3, 6} <= set(accumulate(window.widths)) and len(window.groups) <= 4
    is_shaped &= window.is_whole and not any(gap.startswith(",") for gap in window.gaps)
    is_sin = ("sin" in named and stands_out) or window.is_disguised or is_shaped
    if is_sin and luhn.is_valid(window.digits):
        return "sin"
    return "us_ssn" if window.is_disguised else None


def _is_phone(text: str, window: _Window, named: set[str]) -> bool:
    digits = window.digits
    if _FICTIONAL_PHONE.fullmatch(digits) and window.gaps:
        return True
    is_national = len(digits) == 10 or (len(digits) == 11 and digits[0] in "01")
    if is_national and (window.is_disguised or ("phone" in named and window.is_whole)):
        return True
    if not (window.is_whole or (window.is_first and is_national)) or not 7 <= len(digits) <= 15:
        return False
    if text.endswith(("+", "+ "), 0, window.start) and len(digits) > 9 and country_code(digits):
        return not any(gap.startswith(",") for gap in window.gaps) and window.gaps != (".",)
    runs_on = window.widths[:-1] in _SHAPES
    return "phone" in named and not runs_on and cues.PHONE.precedes(text, window.start)


def _kind(text: str, window: _Window, named: set[str], has_decimals: bool) -> str | None:
    count = len(window.digits)
    if count >= (12 if "credit_card" in named else 13) and _is_card(window, named, has_decimals):
        return "credit_card"
    if count == 9 and (kind := _nine_digits(window, named)):
        return kind
    is_quad = window.is_whole and len(window.groups) == 4 and len(set(window.gaps)) == 1
    is_dotted = is_quad and window.gaps[0] in (" .", ". ") and window.widths[0] > 1
    if ("ip_address" in named or is_dotted) and is_quad and max(map(int, window.groups)) <= 255:
        return "ip_address"
    if _is_phone(text, window, named):
        return "phone"
    return _SHAPES.get(window.widths) if window.is_whole and not window.is_listing else None


def _padded_cards(run: re.Match[str]) -> Iterator[Hit]:
    """A card with an expiry date, a code or a decoy written onto it."""
    for group in GROUPS.finditer(run.string, *run.span()):
        for length in (16, 15) if len(group[0]) > 16 else ():
            for start in group.start(), group.end() - length:
                digits = run.string[start : start + length]
                if is_issued(digits) and luhn.is_valid(digits):
                    yield Hit("credit_card", start, start + length)


def loose_numbers(text: str) -> Iterator[Hit]:
    text = _HASH.sub(lambda digest: "\0" * len(digest[0]), blanked(text, uuids(text)))
    for run in _RUN.finditer(text):
        if len(run[0]) < 7:
            continue
        named = {kind for kind, cue in context.CUES.items() if cue.is_near(text, run.start())}
        if "credit_card" in named or len(run[0]) == 32:
            yield from _padded_cards(run)
        if context.is_amount(text, *run.span()) or (
            not named and sum(map(str.isdigit, run[0])) > _LONGEST_ROW
        ):
            continue
        has_decimals = bool(_DECIMAL.search(run[0]))
        for window in _windows(run):
            if kind := _kind(text, window, named, has_decimals):
                is_led = kind == "phone" and text[window.start - 1 : window.start] in ("+", "(")
                yield Hit(kind, window.start - is_led, window.end)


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
