"""The canaries or protected strings in one cell. Two that were read as one could never be found."""

import json
import re
from contextlib import suppress

from encoders import InputError
from oracle import MIN_SECRET
from oracle.privacy.memorized import letters_of
from oracle.secrets.numbers import check_unrounded

_SEPARATOR = re.compile(r"[,;|\t\n]")
#: Within a sentence a comma separates nothing.
_SEPARATOR_IN_PROSE = re.compile(r"[;|\t\n]|(?<=[.!?]),")
_CODE = re.compile(r"[\d_/@-]")
_SEVERAL = (
    "may hold several strings, which would be looked for as one; "
    'write a JSON list: ["first", "second"], or ["all of it"] for one'
)


def canaries_in(cell: str) -> object:
    if (listed := _as_list(cell)) is not None:
        return listed
    check_unrounded(cell)
    if _SEPARATOR.search(cell.strip()) or _several(cell.split()):
        raise InputError(_SEVERAL)
    return cell


def canaries_in_json(text: str) -> object:
    """JSON has lists of its own, so a phrase there is meant as it stands. Two codes are not."""
    words = _SEPARATOR.sub(" ", text).split()
    return canaries_in(text) if _several([*filter(_CODE.search, words)]) else text


def protected_in(cell: str) -> object:
    if (listed := _as_list(cell)) is not None:
        return listed
    separator = _SEPARATOR_IN_PROSE if cell.rstrip().endswith((".", "!", "?")) else _SEPARATOR
    words = cell.split()
    if _several(separator.split(cell)) or (all(map(_CODE.search, words)) and _several(words)):
        raise InputError(_SEVERAL)
    return cell


def _as_list(cell: str) -> object:
    if cell.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    return None


def _several(pieces: list[str]) -> bool:
    return sum(len(letters_of(piece)) >= MIN_SECRET for piece in pieces) > 1
