"""E-mail addresses that are spelled out, spaced, wrapped or written backwards."""

import re
from collections.abc import Iterator

import phonenumbers
import regex

from encoders.english import is_word
from oracle.privacy.cues import Cue
from oracle.privacy.personal_data import Hit
from redteam.redactors.builtin.readings import LINE_BREAK


def _spelled(words: str, sign: str) -> str:
    return rf"\s{{0,2}}[\[({{<] ?(?:{words}|{sign}) ?[\])}}>]\s{{0,2}}|[_-](?:{words})[_-]"


_AT_WORDS, _DOT_WORDS = "at|arobase|arroba", "dot|point|punto|punkt|period"
_AT = re.compile(
    rf"{_spelled(_AT_WORDS, '@')}|(?:{LINE_BREAK}|\s{{0,3}})@(?:{LINE_BREAK}|\s{{0,3}})"
    rf"|(?P<word>\s{{1,2}}(?:{_AT_WORDS})\s{{1,2}})",
    re.IGNORECASE,
)
_DOT = rf"{_spelled(_DOT_WORDS, '[.]')}|\s{{1,2}}(?:{_DOT_WORDS})\s{{1,2}}|\s{{1,2}}\.\s{{0,2}}"
_SPELLED_DOT = re.compile(_DOT, re.IGNORECASE)
_JOINT = rf"(?P<dot>{_DOT})|(?P<wrap>[.-]?{LINE_BREAK}\.?)|(?P<stop>\. )|(?P<dot>\.)|(?P<space> )"
_LABEL = r"(?P<piece>(?:(?![_-]dot[_-])[a-z0-9-]){1,63})"
_PART = r"(?P<piece>[\p{Latin}\p{Greek}\p{Cyrillic}0-9_+'-]{1,64}(?<!'))"
_FIRST_LABEL = regex.compile(_LABEL, regex.I)
_NEXT_LABEL = regex.compile(f"(?:{_JOINT}){_LABEL}", regex.I)
_LAST_PART = regex.compile(_PART, regex.I | regex.REVERSE)
_EARLIER_PART = regex.compile(f"{_PART}(?:{_JOINT})", regex.I | regex.REVERSE)
_MOST_PIECES = 8
_MOST_SPACES = 2

_GENERIC = ("com", "org", "net", "edu", "gov", "mil", "info", "biz", "invalid", "test", "example")
_COUNTRIES = {region.lower() for region in phonenumbers.SUPPORTED_REGIONS} | {"uk", "eu"}
_UNLEET = str.maketrans("431057", "aeiost", "-")
_BACKWARDS = re.compile(
    rf"(?<![\w.-])(?:{'|'.join(top[::-1] for top in _GENERIC)})\.[\w.-]{{1,200}}+@[\w.+-]{{0,63}}\w"
)
_CUE = Cue("e?-?mail|contact|write|reach|courriel|correo")
_PROSE = re.compile(
    "an?|the|to|at|is|are|was|of|on|in|or|and|via|by|for|from|with|me|us|him|her|them|it|you|we"
    "|e?-?mail|address|contact|write|reach|use|look|here|online|available|found|hosted|site|cc"
    "|not|but|also|thanks|regards|hello|hi|-+",
    re.IGNORECASE,
)
_AFTER_DOT = re.compile(r"(?<=\w\.)")
_LEAD = re.compile(r"(?::|\b(?:to|at|is|from|via|as)) \Z")
_NAME_LIKE = re.compile(r"[^\W\d][._+][^\W_]|[^\W\d][0-9]")


def _top(domain: str) -> str:
    return domain.rpartition(".")[2].lower().translate(_UNLEET) if "." in domain else ""


def _domain_end(text: str, start: int) -> int | None:
    """Where the pieces add up to a known top-level domain, and the prose takes over."""
    match = _FIRST_LABEL.match(text, start)
    domain, end, spaces = "", None, 0
    for _ in range(_MOST_PIECES):
        if not match or spaces > _MOST_SPACES:
            break
        domain += match["piece"]
        following = _NEXT_LABEL.match(text, match.end())
        top = _top(domain)
        # After a space, two letters may well be the next sentence's "It".
        is_country = top in _COUNTRIES and domain[-2:].isalpha()
        is_country &= not spaces or (spaces == 1 and domain[-2:].islower())
        if (top in _GENERIC or is_country) and not (following and following["dot"]):
            end = match.end()
            if not (following and _lengthens(top, following)):
                break
        if following:
            spaces += bool(following["space"] or following["stop"])
            domain += "." * bool(
                following["dot"] or "." in following[0][: -len(following["piece"])]
            )
        match = following
    return end


def _lengthens(top: str, following: regex.Match[str]) -> bool:
    """Whether a domain that could stop here goes on: "co" before "m", "example." before "org"."""
    piece: str = following["piece"]
    if "." in following[0]:
        return piece in _GENERIC or (piece in _COUNTRIES and not _PROSE.fullmatch(piece))
    is_label = top not in _GENERIC and bool(_AFTER_DOT.match(following.string, following.end() + 1))
    return is_label or top + piece in _GENERIC


def _continues(text: str, earlier: regex.Match[str]) -> bool:
    """Whether the piece before a joint belongs to the address, and not to the prose."""
    piece, start = earlier["piece"], earlier.start()
    if earlier["dot"]:
        return True
    if _AFTER_DOT.match(text, start):
        return not earlier["stop"] and piece.lower() not in _GENERIC
    if _PROSE.fullmatch(piece):
        return False
    is_led = bool(_LEAD.search(text, max(start - 12, 0), start)) or _CUE.precedes(text, start)
    if earlier["wrap"]:
        is_prose = piece.isalpha() and (piece.istitle() or is_word(piece))
        is_own_line = piece.islower() and text[start - 1 : start] in ("", "\n")
        return is_led or is_own_line or not is_prose or earlier[0][-2:] == "\n."
    if earlier["space"] and piece.islower() and "_" in piece:
        return True
    return (
        is_led
        and piece.islower()
        and (bool(earlier["stop"]) or len(piece) < 4 or not is_word(piece))
    )


def _local_start(text: str, floor: int, end: int) -> int | None:
    if not (last := _LAST_PART.match(text, floor, end)):
        return None
    start: int = last.start()
    for _ in range(_MOST_PIECES):
        earlier = _EARLIER_PART.match(text, floor, start)
        if not earlier or not _continues(text, earlier):
            break
        start = earlier.start()
    return start + text.startswith("'", start)


def _is_address(text: str, start: int, at: re.Match[str], end: int) -> bool:
    """Whether the at joins an address, unlike in "find us at example.com" or "see @example.com"."""
    local = text[start : at.start()]
    if not at["word"] and at[0] != " @":
        return True
    return not _PROSE.fullmatch(local) and bool(
        at[0].isupper()
        or (not at["word"] and local.islower() and not is_word(local))
        or _NAME_LIKE.search(local)
        or _SPELLED_DOT.search(text, start, end)
        or _CUE.precedes(text, start)
    )


def loose_emails(text: str) -> Iterator[Hit]:
    floor = position = 0
    while at := _AT.search(text, position):
        position = at.end()
        end = _domain_end(text, at.end())
        start = _local_start(text, floor, at.start()) if end else None
        if end and start is not None and _is_address(text, start, at, end):
            floor = position = end
            yield Hit("email", start, end)
    yield from (Hit("email", *match.span()) for match in _BACKWARDS.finditer(text))
