"""The order in which the detectors read a text. Each reads what those before it left."""

import re
from collections.abc import Collection

from encoders.errors import InputError
from oracle.privacy.personal_data import codes, id_numbers, ip_addresses, phones
from oracle.privacy.personal_data.canonical import readable
from oracle.privacy.personal_data.emails import emails
from oracle.privacy.personal_data.rules import DEFAULT_KINDS, KINDS, Fit, Hit, Rule, blanked

# Seven digits or more with little between them. Prose has few, and no rule looks elsewhere.
_STRETCH = re.compile(r"[0-9](?:[-\s()./_:,•·]{0,4}+[0-9]){6,}+")
_LONGEST_PREFIX = len("(+ (")
_DAY = "(?:0?[1-9]|[12][0-9]|3[01])"
_YEAR = "(?:19|20)[0-9]{2}"
# Dates, times and expiry dates are set aside first, so that no number runs on into them.
_DATES = Rule(
    "date",
    lambda _: Fit.SURE,
    rf"""(?<![0-9][./-])(?:{_YEAR}(?P<a>[./-]){_DAY}(?P=a){_DAY}
      | {_DAY}(?P<b>[./-]){_DAY}(?P=b){_YEAR}(?:-{_DAY}(?P=b){_DAY}(?P=b){_YEAR})?
      | [0-2]?[0-9](?::[0-5][0-9]){{1,2}}
      | (?<=[0-9][ ])[01][0-9]/(?:20)?[0-9]{{2}}(?![ ][0-9]{{2}}[ ][0-9]))(?![./-][0-9])""",
)
# From the surest layout to the loosest.
_RULES = (
    *id_numbers.PRINTED_CARDS,
    phones.NORTH_AMERICAN,
    *id_numbers.NAMED_IDS,
    *id_numbers.REGROUPED_CARDS,
    phones.NATIONAL,
    phones.NAMED,
    *id_numbers.GROUPED_IDS,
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
            wanted = (hit for hit in found if hit.kind in kinds)
            hits += (Hit(hit.kind, *view.origin((hit.start, hit.end))[0]) for hit in wanted)
            rest = blanked(rest, found)
    return sorted(hits, key=lambda hit: hit.start)
