"""Codes of letters and digits: postal codes, IBANs, and the UUIDs that only resemble them.

Each pattern starts at a digit or a hyphen and looks back, since prose has few of those.
"""

import re
from collections.abc import Iterator
from functools import cache

from stdnum import iban, numdb

from oracle.privacy import cues
from oracle.privacy.personal_data import context
from oracle.privacy.personal_data.rules import Hit

_LETTER = "[ABCEGHJ-NPRSTV-Zabceghj-nprstv-z]"
_POSTAL_CODE = re.compile(
    rf"[0-9](?<={_LETTER}.)(?<![WZwz].){_LETTER}(?P<gap> {{1,2}}| ?- ?|\+)?"
    rf"[0-9]{_LETTER}[0-9](?![0-9A-Za-z])"
)
POSTAL_CUE = cues.Cue(
    "postal|post ?code|zip|(?-i:AB|BC|MB|NB|NL|NS|NT|NU|ON|PEI?|QC|SK|YT)|canada"
    "|newfoundland|labrador|nova scotia|new brunswick|edward island"
)
# Hexadecimal, a tumour's stage, a count of pregnancies, a molecule, or three variables.
_OTHER_CODE = re.compile("[0-9A-Fa-f]+|T.N.M.|G.P.A.|C[2-9]H.[A-Z].|x.y.z.")
_JARGON = re.compile("[A-Z]2[A-Z] [0-9][vx][0-9]")
_JOINED = re.compile(r"(?<=[0-9A-Z]-)|(?<=#).{6}|.{6,7}-[0-9A-Z]")

_IBAN_HEAD = re.compile(r"[0-9](?:(?<=[A-Za-z]{2}.)|(?<=[A-Z]{2}[ -].))[0-9]")
_IBAN_CUE = cues.Cue("iban")
_UUID_TAIL = re.compile(r"-(?<=[0-9A-Fa-f]{8}.)(?:[0-9A-Fa-f]{4}-){3}[0-9A-Fa-f]{12}")


def postal_codes(text: str) -> Iterator[Hit]:
    for match in _POSTAL_CODE.finditer(text):
        start, end = match.start() - 1, match.end()
        code = text[start:end]
        if context.follows_letter(text, start):
            continue
        # Unspaced, it may as well be a colour, a short hash or a random id.
        is_doubtful = (match["gap"] in (None, "-") and _JOINED.match(text, start)) or (
            not match["gap"]
            and (_OTHER_CODE.fullmatch(code) or not (code.isupper() or code.islower()))
        )
        if not (is_doubtful or _JARGON.fullmatch(code)) or POSTAL_CUE.precedes(text, start):
            yield Hit("postal_code", start, end)


@cache
def iban_length(country: str) -> int:
    """How many letters and digits the country's IBANs have, or 0 if it has none."""
    structure = numdb.get("iban").info(country)[0][1].get("bban")
    return 4 + sum(map(int, re.findall("[0-9]+", structure))) if structure else 0


@cache
def _iban_pattern(length: int) -> re.Pattern[str]:
    return re.compile(rf"(?:[\s.-]{{0,2}}[0-9A-Za-z]){{{length}}}(?![0-9A-Za-z])")


def ibans(text: str) -> Iterator[Hit]:
    floor = 0
    for head in _IBAN_HEAD.finditer(text):
        start = head.start() - 2 - (text[head.start() - 1] in " -")
        if start < floor or not (length := iban_length(text[start : start + 2].upper())):
            continue
        if context.follows_letter(text, start) and not _IBAN_CUE.precedes(text, start):
            continue
        match = _iban_pattern(length).match(text, start)
        if match and iban.is_valid("".join(match[0].split()), check_country=False):
            floor = match.end()
            yield Hit("iban", start, floor)


def uuids(text: str) -> Iterator[Hit]:
    floor = 0
    for tail in _UUID_TAIL.finditer(text):
        yield Hit("uuid", max(tail.start() - 8, floor), tail.end())
        floor = tail.end()
