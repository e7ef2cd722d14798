"""Phone numbers as a country writes them at home, by the numbering plans of `phonenumbers`."""

import re
import sys
from collections.abc import Collection, Iterator, Sequence

import phonenumbers

from encoders.trail import Span
from oracle.privacy import cues
from oracle.privacy.personal_data import context
from oracle.privacy.personal_data.phones import is_whole
from oracle.privacy.personal_data.rules import Fit, Hit, Rule, digits_of

REGIONS = frozenset(phonenumbers.SUPPORTED_REGIONS)

_OTHER_NUMBER = re.compile(r"[0-9]+\.[0-9]+|[0-9]{3}-[0-9]{2}-[0-9]{4}|[0-9 .]+[ .]000")


def _german(match: re.Match[str]) -> Fit:
    """Germans group a number as they like, but always set its area code apart."""
    digits = digits_of(match[0])
    if not 10 <= len(digits) <= 13 or re.fullmatch("[0-9]{4} [0-9]{4} [0-9]{4}", match[0]):
        return Fit.NO
    number = phonenumbers.PhoneNumber(country_code=49, national_number=int(digits))
    area = len(digits_of(match["area"])) - 1
    # Mobile networks have three digits, whatever more the plan reserves.
    is_mobile = digits.startswith(("015", "016", "017")) and area == 3
    is_apart = is_mobile or area == phonenumbers.length_of_national_destination_code(number)
    if not is_apart or not phonenumbers.is_valid_number(number):
        return Fit.NO
    if cues.PHONE.precedes(match.string, match.start()):
        return Fit.SURE
    return Fit.NO if context.names_a_thing(match.string, *match.span()) else Fit.ALONE


GERMAN = Rule(
    "phone",
    _german,
    r"""(?P<area>\(0[1-9 ][0-9 ]{1,6}\)[ ]?|0[ ]?[1-9][0-9 ]{1,6}/[ ]?
      | 0[1-9][0-9]{1,4}(?:[ ]?-[ ]?|[ ]))
    [0-9]{1,8}+(?:[ ][0-9]{2,5}+){0,3}(?:[ ]?-[ ]?[0-9]{1,5})?""",
    is_whole,
)


def in_regions(text: str, stretches: Sequence[Span], regions: Collection[str]) -> Iterator[Hit]:
    """Numbers that are valid in one of the regions, in order. No two overlap."""
    floor = 0
    for first, last in stretches if regions else ():
        spans = {
            (first + match.start, first + match.end)
            for region in regions
            for match in phonenumbers.PhoneNumberMatcher(
                text[first:last], region, max_tries=sys.maxsize
            )
        }
        for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
            is_other = (
                _OTHER_NUMBER.fullmatch(text, start, end)
                or context.is_amount(text, start, end)
                or context.names_a_thing(text, start, end)
            )
            if start >= floor and not is_other and context.stands_alone(text, start, end):
                floor = end
                yield Hit("phone", start, end)
