"""Every detector over one text."""

from collections.abc import Collection

from encoders.errors import InputError
from oracle.privacy.personal_data import codes, ip_addresses
from oracle.privacy.personal_data.emails import emails
from oracle.privacy.personal_data.hits import DEFAULT_KINDS, KINDS, Hit, blanked
from oracle.privacy.personal_data.numbers import numbers
from oracle.privacy.personal_data.view import readable

# Each takes its stretches of the text away from those after it. All of them always run, so that
# the values of a kind that is turned off can't pass for another kind.
_DETECTORS = (
    emails,
    codes.uuids,
    codes.ibans,
    ip_addresses.version_6,
    ip_addresses.version_4,
    codes.postal_codes,
    numbers,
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
