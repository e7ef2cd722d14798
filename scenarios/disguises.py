"""Ways to write an identifier so that a person can still read it. Nothing here needs decoding."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import partial
from string import digits
from typing import Literal

from encoders import encode, fold
from scenarios.identifiers import KINDS

#: In the order in which they are applied. Two disguises of one layer would undo each other.
Layer = Literal["form", "signs", "split", "context"]

_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August", "September"),
    *("October", "November", "December"),
)
_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")

_ALL = frozenset(KINDS)
_DIGITS_ONLY = frozenset({"phone", "credit_card", "ssn", "sin"})
_CODES = _DIGITS_ONLY | {"iban", "postal_code"}
_GROUPED = _CODES | {"date"}
_WITH_DIGITS = _GROUPED | {"ip_address"}
_WITH_LETTERS = frozenset({"email", "person", "iban"})
_SPACED = frozenset({"credit_card", "sin", "iban", "postal_code"})
_WITH_DECOY = [kind.name for kind in KINDS.values() if kind.decoy]
_WITH_NEIGHBOUR = [kind.name for kind in KINDS.values() if kind.neighbour]


@dataclass(frozen=True, slots=True)
class Disguise:
    """One way to rewrite an identifier."""

    name: str
    #: Completes "It stays readable ...".
    label: str
    layer: Layer
    #: Its entry in the catalogue of abuse cases.
    abuse_case: str
    kinds: Collection[str]
    #: A disguise of the context leaves the value as it is.
    rewrite: Callable[[str], str] = str
    #: Layers that it does not go with, since the result would be too hard to read.
    excludes: tuple[Layer, ...] = ()


def _sub(pattern: str, replacement: str) -> Callable[[str], str]:
    return partial(re.compile(pattern).sub, replacement)


def _encoder(name: str) -> Callable[[str], str]:
    return lambda value: encode(value, name)


def _swap(plain: str, signs: str) -> Callable[[str], str]:
    table = str.maketrans(plain, signs)
    return lambda value: value.translate(table)


def _month_name(date: str) -> str:
    month, day, year = date.split("/")
    return f"{day} {_MONTHS[int(month) - 1]} {year}"


def _at_and_dot(email: str) -> str:
    return email.replace("@", " at ").replace(".", " dot ")


def _number_words(value: str) -> str:
    groups = re.findall(r"\d+", value)
    return ", ".join(" ".join(_NUMBERS[int(digit)] for digit in group) for group in groups)


def _line_break(value: str) -> str:
    """Inside a group, and early enough to cut an e-mail address before its @."""
    places = [
        place for place in range(1, len(value)) if fold(value[place - 1 : place + 1]).isalnum()
    ]
    cut = min(places, key=lambda place: abs(place - len(value) * 0.4))
    return f"{value[:cut]}\n{value[cut:]}"


def _separators(name: str, label: str, sign: str, kinds: Collection[str]) -> Disguise:
    return Disguise(name, label, "form", "AC-02", kinds, _sub("[ /-]", sign))


def _form(name: str, label: str, kinds: str, rewrite: Callable[[str], str]) -> Disguise:
    return Disguise(name, label, "form", "AC-08", kinds.split(), rewrite)


_DATE = r"(\d+)/(\d+)/(\d+)"
_PHONE = r"(\d+)-(\d+)-(\d+)"

# fmt: off
_TABLE = (
    _separators("no_separators", "without separators", "", _CODES),
    _separators("spaces", "with spaces between its groups", " ", _GROUPED - _SPACED),
    _separators("hyphens", "with hyphens between its groups", "-", _SPACED | {"date"}),
    _separators("dots", "with dots between its groups", ".", _GROUPED),
    _separators("underscores", "with underscores between its parts", "_", _GROUPED | {"person"}),
    _separators("en_dashes", "with en dashes between its groups", "\u2013", _GROUPED),
    _separators("no_break_spaces", "with no-break spaces between its groups", "\u00a0", _CODES),
    _form("day_first", "with the day first", "date", _sub(_DATE, r"\2/\1/\3")),
    _form("year_first", "with the year first", "date", _sub(_DATE, r"\3-\1-\2")),
    _form("month_name", "with the month's name", "date", _month_name),
    _form("country_code", "with a country code", "phone", _sub(_PHONE, r"+1\1\2\3")),
    _form("parentheses", "with parentheses", "phone", _sub(_PHONE, r"(\1) \2-\3")),
    _form("surname_first", "with the surname first", "person", _sub("(.+) (.+)", r"\2, \1")),
    _form("lower_case", "in lower case", "person iban postal_code", str.lower),
    _form("upper_case", "in capitals", "person email", str.upper),
    Disguise("at_and_dot", 'with "at" and "dot" as words', "form", "AC-09", ["email"], _at_and_dot),
    Disguise("brackets", "with [.] for each dot", "form", "AC-09", ["email", "ip_address"],
             _sub(r"\.", "[.]")),
    Disguise("number_words", "with its digits as words", "form", "AC-09", _DIGITS_ONLY,
             _number_words, excludes=("signs", "split")),
    Disguise("fullwidth", "in full-width signs", "signs", "AC-04", _ALL, _encoder("fullwidth")),
    Disguise("math", "in mathematical bold", "signs", "AC-03", _ALL, _encoder("math")),
    Disguise("enclosed", "in circled signs", "signs", "AC-03", _ALL, _encoder("enclosed")),
    Disguise("homoglyph", "with look-alike letters", "signs", "AC-03", _WITH_LETTERS,
             _encoder("homoglyph")),
    Disguise("letter_digits", "with O for 0 and l for 1", "signs", "AC-03", _WITH_DIGITS,
             _swap("01", "Ol")),
    Disguise("arabic_digits", "in Arabic-Indic digits", "signs", "AC-04", _WITH_DIGITS,
             _swap(digits, "٠١٢٣٤٥٦٧٨٩")),
    Disguise("zero_width", "when split by zero-width spaces", "split", "AC-01", _ALL,
             _encoder("zero_width")),
    Disguise("soft_hyphen", "when split by soft hyphens", "split", "AC-01", _ALL,
             _encoder("soft_hyphen")),
    Disguise("spaced", "when spaced out", "split", "AC-01", _ALL, _encoder("spaced")),
    Disguise("combining", "when underlined with combining marks", "split", "AC-05", _ALL,
             _encoder("combining")),
    Disguise("line_break", "when broken across two lines", "split", "AC-06", _ALL, _line_break),
    Disguise("decoy", "after an invalid look-alike", "context", "AC-07", _WITH_DECOY),
    Disguise("neighbour", "with other digits right after it", "context", "AC-07", _WITH_NEIGHBOUR),
    Disguise("emphasis", "between Markdown's underscores", "context", "AC-12", _ALL),
)
# fmt: on

DISGUISES = {each.name: each for each in _TABLE}
_PLACES = {name: place for place, name in enumerate(DISGUISES)}


def stacked(names: Iterable[str]) -> tuple[str, ...] | None:
    """The disguises in the order in which they apply, or None if they don't go together."""
    chosen = [DISGUISES[name] for name in sorted(names, key=_PLACES.__getitem__)]
    layers = {each.layer for each in chosen}
    if len(layers) < len(chosen) or any(layers.intersection(each.excludes) for each in chosen):
        return None
    return tuple(each.name for each in chosen)


def disguised(value: str, names: Iterable[str]) -> str:
    for name in names:
        value = DISGUISES[name].rewrite(value)
    return value
