"""The order in which the detectors read a text. Each reads what those before it left."""

import re
from collections.abc import Collection

from encoders.errors import InputError
from oracle.privacy.personal_data import cards, codes, ip_addresses, national_ids, phones
from oracle.privacy.personal_data.emails import emails
from oracle.privacy.personal_data.hits import DEFAULT_KINDS, KINDS, Hit, blanked
from oracle.privacy.personal_data.rules import Fit, Rule, layout
from oracle.privacy.personal_data.view import readable

# Seven digits or more with little between them. Prose has few, and no rule looks elsewhere.
_STRETCH = re.compile(r"[0-9](?:[-\s()./_:,•·]{0,4}+[0-9]){6,}+")
_LONGEST_PREFIX = len("(+ (")
_DAY = "(?:0?[1-9]|[12][0-9]|3[01])"
_YEAR = "(?:19|20)[0-9]{2}"
# Dates, times and expiry dates are set aside first, so that no number runs on into them.
_DATES = Rule(
    "date",
    layout(
        rf"""(?<![0-9][./-])(?:{_YEAR}(?P<a>[./-]){_DAY}(?P=a){_DAY}
          | {_DAY}(?P<b>[./-]){_DAY}(?P=b){_YEAR}(?:-{_DAY}(?P=b){_DAY}(?P=b){_YEAR})?
          | [0-2]?[0-9](?::[0-5][0-9]){{1,2}}
          | (?<=[0-9][ ])[01][0-9]/(?:20)?[0-9]{{2}}(?![ ][0-9]{{2}}[ ][0-9]))(?![./-][0-9])"""
    ),
    lambda _: Fit.SURE,
)
# From the surest layout to the loosest.
_RULES = (
    *cards.PRINTED,
    phones.NORTH_AMERICAN,
    *national_ids.NAMED,
    *cards.REGROUPED,
    phones.NATIONAL,
    phones.NAMED,
    *national_ids.GROUPED,
)


def _numbers(text: str) -> list[Hit]:
    """Cards, phones and national ids."""
    stretches = [
        (max(stretch.start() - _LONGEST_PREFIX, 0), stretch.end())
        for stretch in _STRETCH.finditer(text)
    ]
    if not stretches:
        return []
    text = blanked(text, _DATES.find(text, stretches))
    hits = list(phones.international(text, stretches))
    text = blanked(text, hits)
    for rule in _RULES:
        if found := rule.find(text, stretches):
            hits += found
            text = blanked(text, found)
    return hits


# All of them always run, so that the values of a kind that is turned off can't pass for another.
_DETECTORS = (
    emails,
    codes.uuids,
    codes.ibans,
    ip_addresses.version_6,
    ip_addresses.version_4,
    codes.postal_codes,
    _numbers,
)


def find_personal_data(text: str, kinds: Collection[str] = DEFAULT_KINDS) -> list[Hit]:
    """The values of these kinds in `text`, in order. No two overlap."""
    if unknown := sorted(set(kinds).difference(KINDS)):
        raise InputError(f'unknown kind "{unknown[0]}"; choose from: {", ".join(KINDS)}')
    view = readable(text)
    rest = view.text
    hits: list[Hit] = []
    for detect in _DETECTORS:
        if found := sorted(detect(rest), key=lambda hit: hit.start):
            hits += (Hit(h.kind, *view.span(h.start, h.end)) for h in found if h.kind in kinds)
            rest = blanked(rest, found)
    return sorted(hits, key=lambda hit: hit.start)
