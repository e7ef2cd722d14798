"""Phone numbers, by their layout. One need not be in service: fictional numbers count."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

import phonenumbers

from encoders.trail import Span
from oracle.privacy import cues
from oracle.privacy.personal_data import context
from oracle.privacy.personal_data.rules import GROUPS, Fit, Hit, Rule, digits_of

_GAP = r"(?:[ ]?[-./][ ]?|[ ]{1,2})"
_INTERNATIONAL = re.compile(
    rf"""(?P<prefix>\(?\+[ ]?\(?|(?<![0-9][ ./-])(?<![0-9])(?:00[ ]?|011[ -]))
      [1-9][0-9]{{0,14}}+
      (?:(?:\){_GAP}?|{_GAP}?\((?=[0-9]{{1,5}}\))|{_GAP})[0-9]{{1,14}}+){{0,14}}""",
    re.VERBOSE,
)
_OPERAND = re.compile(r"(?<=[0-9)\]])|(?<=[\w)\]] )\+ ")
_SIGNED_NUMBER = re.compile(
    r"\+(?:[0-9]+\.[0-9]{1,8}(?![0-9.-]| [0-9]{2,4}\b(?!\.))"
    r"|[0-9]{1,3}(?:[ .][0-9]{3})*[ .]000[ .]000|[0-9]{1,3}[ .][0-9]{3}[ .]000(?![ .]?[0-9])"
    r"|(?:19|20)[0-9]{2}-[01][0-9]-[0-3][0-9]\b| ?[0-9]{4}(?:[ -][0-9]{4}){3})"
)
_BRACKETED_CODE = re.compile(r"\(\+ ?[0-9 ]{1,7}\)")
_YEAR = re.compile(r"\b(?:19|20)[0-9]{2}\b")
_DATE = re.compile("(?:19|20)[0-9]{2}(?:0[1-9]|1[0-2])[0-3][0-9](?:[0-2][0-9](?:[0-5][0-9]){0,2})?")
# Text that was copied from a page or a PDF loses the spaces between its fields.
_WORD_BEFORE = re.compile(r"(?<![\w+/-])(?:[^\W\d_]*[a-zß-ÿ]{2}|[A-Z]{4,})(?<![0-9][a-f]{2})\Z")
_WORD_AFTER = re.compile(r"[^\W\d_]{2,}+(?![0-9_]|-[0-9])|(?:Fax|Tel|Phone|Mobile|Cell)")
_CONTACT = cues.Cue("(?:my|his|her|their|your) number|contact|kontakt", "is|was|me|us|at|on")
_TRUNK = re.compile(r"(?<=\()0\)")


def country_code(digits: str) -> str:
    """The calling code that the digits start with, or ""."""
    codes = (digits[:length] for length in (1, 2, 3))
    known = phonenumbers.COUNTRY_CODE_TO_REGION_CODE
    return next((code for code in codes if code[:1] > "0" and int(code) in known), "")


@cache
def _lengths(code: str) -> frozenset[int]:
    """How many digits a number of this country can have, its code included."""
    region = phonenumbers.region_code_for_country_code(int(code))
    plan = phonenumbers.PhoneMetadata.metadata_for_region_or_calling_code(int(code), region)
    lengths = plan.general_desc.possible_length if plan and plan.general_desc else ()
    return frozenset(len(code) + length for length in lengths)


def _end_of_number(match: re.Match[str]) -> int | None:
    """Where the number stops and the next thing starts, by its country's numbering plan."""
    text, digits = match.string, ""
    ends = {}
    for group in GROUPS.finditer(text, match.end("prefix"), match.end()):
        digits += "" if _TRUNK.match(text, group.start()) else group[0]
        if 8 <= len(digits) <= 15 and _ends(text, match.start(), group.end()):
            ends[len(digits)] = group.end()
    if not ends or not (code := country_code(digits)):
        return None
    if possible := ends.keys() & _lengths(code):
        return ends[max(possible)]
    is_plain = match["prefix"].endswith(("+", "("))
    return ends[max(ends)] if is_plain and (len(digits) <= 15 or len(ends) == 1) else None


def _is_dialled(match: re.Match[str]) -> bool:
    text, start = match.string, match.start()
    if "+" not in match["prefix"]:
        code, *groups = GROUPS.findall(text, match.end("prefix"), match.end())
        # Pairs after "00 " are a hexadecimal dump.
        is_dump = match["prefix"] == "00 " and all(len(group) == 2 for group in groups)
        is_grouped = len(groups) > 1 and code == country_code(code) and not is_dump
        return is_grouped and context.stands_alone(text, *match.span())
    is_sum = _OPERAND.match(text, start) or (
        context.follows_letter(text, start) and not _is_glued_international(match)
    )
    if is_sum or _SIGNED_NUMBER.match(text, start) or context.is_amount(text, *match.span()):
        return cues.PHONE.precedes(text, start)
    return True


def _follows_word(text: str, start: int) -> bool:
    return bool(_WORD_BEFORE.search(text, max(start - 32, 0), start))


def _is_glued_international(match: re.Match[str]) -> bool:
    """Whether a plus sign that touches a word starts a number, and no sum or build's date."""
    digits = digits_of(match.string[match.start() : _end_of_number(match) or match.start()])
    code = country_code(digits) if len(digits) > 10 and not _DATE.fullmatch(digits) else ""
    return (
        bool(code) and len(digits) in _lengths(code) and _follows_word(match.string, match.start())
    )


def is_whole(text: str, start: int, end: int) -> bool:
    """Whether a number stands alone, or is laid out as only a phone's is and touches only words."""
    if context.stands_alone(text, start, end):
        return True
    value = text[start:end]
    digits = digits_of(value)
    if len(GROUPS.findall(value)) < 3 or context.names_a_thing(text, start, end):
        return False
    if not (digits[0] == "0" or digits[-7:-4] == "555" or _is_assignable(digits[-10:])):
        return False
    starts = _follows_word(text, start) or context.starts_there(text, start, end)
    return starts and _ends(text, start, end)


def _ends(text: str, start: int, end: int) -> bool:
    return context.ends_there(text, start, end) or bool(_WORD_AFTER.match(text, end))


def international(text: str, stretches: Sequence[Span]) -> Iterator[Hit]:
    for position, limit in stretches:
        while match := _INTERNATIONAL.search(text, position, limit):
            start = match.start()
            if _is_dialled(match) and (end := _end_of_number(match)):
                is_bracketed = text[start] == "(" and not _BRACKETED_CODE.match(text, start)
                yield Hit("phone", start + is_bracketed, end)
                position = end
            else:
                position = match.end("prefix")


def _is_named(match: re.Match[str]) -> bool:
    return cues.PHONE.precedes(match.string, match.start())


def _north_american(match: re.Match[str]) -> Fit:
    value = match[0]
    digits, groups = digits_of(value)[-10:], GROUPS.findall(value)
    if value.isdigit():
        return Fit.NO
    is_fictional = "555" in (digits[:3], digits[3:6]) and len(groups) > 2
    if "(" in value or value.startswith("1-") or is_fictional or _is_named(match):
        return Fit.SURE
    # What is left could be a decimal, a range, a path, a list of sizes, or three numbers in a row.
    if value.count(".") == 1 or ("/" in value and match.string.endswith("/", 0, match.start())):
        return Fit.NO
    are_sizes = all(int(group) % 10 == 0 or int(group) % 16 == 0 for group in groups)
    if are_sizes and not (value.count("-") == 2 and _is_assignable(digits)):
        return Fit.NO
    if len(groups) > 2 and " " not in value:
        return Fit.SURE
    if digits[3:6] == "555" or _is_assignable(digits):
        return Fit.LIKELY
    has_area_code = digits.startswith("123") or _is_assignable(digits[:3] + "2345678")
    is_spaced = value.replace(" ", "") == digits and len(groups) == 3
    return Fit.ALONE if has_area_code and is_spaced else Fit.NO


def _is_assignable(digits: str) -> bool:
    number = phonenumbers.PhoneNumber(country_code=1, national_number=int(digits))
    return phonenumbers.is_valid_number(number)


def _with_trunk_prefix(match: re.Match[str]) -> Fit:
    groups = GROUPS.findall(match[0])
    digits = "".join(groups)
    if not (9 if "(" in match[0] else 10) <= len(digits) <= 12 or match[0].count(".") == 1:
        return Fit.NO
    if _is_named(match):
        return Fit.SURE
    if context.names_a_reference(match.string, *match.span()):
        return Fit.NO
    is_counting = len(groups) == 5 and all(a < b for a, b in pairwise(groups))
    is_row = re.fullmatch("[0-9]{4} [0-9]{4} [0-9]{4}", match[0])
    return Fit.NO if is_counting or is_row or not digits.strip("01") else Fit.ALONE


def _after_a_word(match: re.Match[str]) -> Fit:
    value, count = match[0], len(digits_of(match[0]))
    is_other = (
        value.count(".") == 1
        or (count <= 8 and _YEAR.search(value))
        or context.is_amount(match.string, *match.span())
    )
    return Fit.SURE if 7 <= count <= 12 and not is_other and _is_named(match) else Fit.NO


def _bare(match: re.Match[str]) -> Fit:
    """Digits alone count under a label. After a verb such as "call" they must also look right."""
    digits, text = match[0], match.string
    start = context.list_start(text, *match.span())
    is_named = cues.PHONE.precedes(text, start) or _CONTACT.precedes(text, start)
    if not is_named or len(set(digits)) == 1 or _DATE.fullmatch(digits):
        return Fit.NO
    if context.names_a_thing(text, *match.span()) or context.is_amount(text, *match.span()):
        return Fit.NO
    if cues.PHONE_LABEL.precedes(text, start):
        return Fit.SURE
    is_national = re.fullmatch("0[1-9][0-9]{8,10}|1?[2-9][0-9]{2}[2-9][0-9]{6}", digits)
    code = country_code(digits) if len(digits) in (11, 12) else ""
    return Fit.SURE if is_national or (code and len(digits) in _lengths(code)) else Fit.NO


NORTH_AMERICAN = Rule(
    "phone",
    _north_american,
    rf"""(?:1[ .-]?(?=\()|1[ .-]|001-)?
    (?:\([ ]?[0-9]{{3}}[ ]?\){_GAP}?|[0-9]{{3}}{_GAP}?)[0-9]{{3}}{_GAP}?[0-9]{{4}}""",
    is_whole,
)
NATIONAL = Rule(
    "phone",
    _with_trunk_prefix,
    rf"""0[1-9](?P<gap>[ .-])[0-9]{{2}}(?:(?P=gap)[0-9]{{2}}){{3}}
    | (?:\(0[1-9][0-9]{{0,3}}\)[ ]?|0[1-9][0-9]{{0,3}}{_GAP})
      (?:[0-9]{{3,4}}[ .-][0-9]{{3,4}}|[0-9]{{2,4}}(?:[ .-][0-9]{{2}}){{2}}|[0-9]{{6,8}})
    | \([1-9]{{2}}\)[ ]?9[0-9]{{4}}-[0-9]{{4}}""",
    is_whole,
)
BARE = Rule("phone", _bare, "[0-9]{7,15}")
NAMED = Rule(
    "phone",
    _after_a_word,
    rf"""(?<![0-9][ ./-])(?:\([0-9]{{1,5}}\)[ ]?|[0-9]{{2,6}}{_GAP})
    [0-9]{{2,8}}+(?:[ .-][0-9]{{2,8}}+){{0,4}}+""",
)
