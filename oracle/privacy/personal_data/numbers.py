"""Cards, phones and national ids: each rule takes its digits, and the next reads what is left."""

import re

from oracle.privacy.personal_data import cards, national_ids, phones
from oracle.privacy.personal_data.hits import Hit, blanked
from oracle.privacy.personal_data.rules import Fit, Rule, layout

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


def numbers(text: str) -> list[Hit]:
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
