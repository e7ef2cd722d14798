"""Folding a text to the characters that a person reads in it."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from encoders.characters import DIACRITICS, INVISIBLE
from encoders.trail import Edit, Span, Trail

_UNSEEN = re.compile(f"[{INVISIBLE}]")
_HYPHENS = "\u2010\u2011\u2012\u2013\u2043\u2212\ufe63"
_RAISED = "⁰¹²³⁴-⁹"
# A footnote mark or a bullet is no digit of the number that it touches.
_NOTE = re.compile(
    rf"[{_RAISED}](?<=[\w:].)(?<![{_RAISED}].)[{_RAISED}]?(?![0-9A-Za-z{_RAISED}])"
    r"|[①-⒛❶-➓](?<![\w.-].)(?=[0-9])"
)
# Markdown shows no backslash in help\_desk.
_ESCAPE = re.compile(r"\\(?<=\w.)(?=[-_.+@]\w)")
_MARKED = re.compile(f"[{DIACRITICS}]+")
_NON_ASCII = re.compile("[^\x00-\x7f]")
_NON_ASCII_RUN = re.compile("[^\x00-\x7f][^\x00-\x7f]*")
_MOST_MARKS = 8
_FEW = 16
"""Up to this many characters, replacing each is faster than `str.translate`."""


@dataclass(frozen=True, slots=True)
class View:
    """A text as a person reads it, whose spans can be traced back to the original."""

    _trail: Trail

    @property
    def text(self) -> str:
        return self._trail.text

    def span(self, start: int, end: int) -> Span:
        """Where `text[start:end]` stands in the original."""
        first, last = self._trail.origin((start, max(end, start + 1)))[0]
        return first, last if end > start else first


@lru_cache(maxsize=8192)
def plain_character(char: str) -> str:
    """One character without its style: "" if it doesn't show, ASCII if it is any script's digit."""
    if _UNSEEN.match(char) or unicodedata.category(char) == "Cf":
        return ""
    if char in _HYPHENS:
        return "-"
    if (digit := unicodedata.digit(char, None)) is not None:
        return str(digit)
    plain = unicodedata.normalize("NFKC", char)
    # Spelled out, these would lengthen the word or the number before them.
    return char if char in "™℠ºª" or "⁄" in plain else plain


def _composed(text: str) -> list[Edit]:
    edits = []
    for marks in _MARKED.finditer(text, 1):
        start, base = marks.start() - 1, text[marks.start() - 1]
        # Unicode's own ordering of a long run of marks is quadratic.
        letter = unicodedata.normalize("NFC", base + marks[0][:_MOST_MARKS])
        edits.append(Edit(start, marks.end(), letter if base.isalpha() else base, "combining"))
    return edits


def _folded(text: str, changed: dict[str, str]) -> Trail:
    edits = {}
    if any(map(str.isnumeric, changed)):
        edits = {note.start(): Edit(*note.span(), note[0], "") for note in _NOTE.finditer(text)}
    if resized := {char for char, plain in changed.items() if len(plain) != 1}:
        for match in _NON_ASCII.finditer(text):
            if match[0] in resized:
                edits.setdefault(match.start(), Edit(*match.span(), changed[match[0]], ""))
    # One for one, characters keep their places and need no edit.
    swaps = {char: plain for char, plain in changed.items() if char not in resized}
    if len(swaps) > _FEW:
        text = text.translate(str.maketrans(swaps))
    else:
        for char, plain in swaps.items():
            text = text.replace(char, plain)
    return Trail(text).then(sorted(edits.values())) if edits else Trail(text)


def readable(text: str) -> View:
    """Fold compatibility forms, hyphens and every script's digits, and drop what doesn't show."""
    trail = Trail(text) if text.isascii() else _in_plain_characters(text)
    escapes = [Edit(*each.span(), "", "") for each in _ESCAPE.finditer(trail.text)]
    return View(trail.then(escapes) if escapes else trail)


def _in_plain_characters(text: str) -> Trail:
    unusual = "".join(set("".join(_NON_ASCII_RUN.findall(text))))
    changed = {char: plain for char in unusual if (plain := plain_character(char)) != char}
    trail = _folded(text, changed)
    return trail.then(_composed(trail.text)) if _MARKED.search(unusual) else trail
