"""Characters that don't show: read what they carry, then strip what is left."""

import re
from collections.abc import Iterator
from itertools import product

from encoders.characters import DIACRITICS, INVISIBLE, SELECTORS, TAGS, ZERO_WIDTH
from encoders.codecs.hidden import from_variation_selectors
from encoders.codecs.numeric import from_binary
from encoders.english import decoded_text, reads_as_words
from encoders.trail import Edit

_TAG_RUN = re.compile(f"[{TAGS}]+")
_UNTAG = {0xE0000 + code: code if 32 <= code < 127 or code == 10 else None for code in range(128)}
_FLAG_BASE = "\U0001f3f4"
_SUBDIVISION = re.compile(
    "[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e0039\U000e0061-\U000e007a]{1,4}\U000e007f"
)
_SELECTOR_RUN = re.compile(f"[{SELECTORS}]{{2,}}")
_BIT_RUN = re.compile(f"[{ZERO_WIDTH}]{{8,}}")

OVERRIDE = re.compile("\u202e([^\u202c\u202e\n]*)\u202c?")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")

_INTERLEAVED = re.compile(f"([{ZERO_WIDTH}{DIACRITICS}])(?:.\\1){{2,}}+", re.DOTALL)
_DIACRITIC = re.compile(f"[{DIACRITICS}]")
_STROKES = "\u0332\u0333\u0334\u0335\u0336\u0337\u0338"
_LETTER = re.compile("[A-Za-z]")
_WORDLIKE = re.compile("[A-Za-z0-9]")

_INVISIBLE_RUN = re.compile(f"[{INVISIBLE}]+")
_DIRECTION_MARKS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]+")
_HYPHENATION = re.compile("(?<=[^\\W\\d]{2})\u00ad[^\\W\\d]{2}|(?<=f)\u200c[filt][^\\W\\d]")


def _hidden_message(text: str, run: re.Match[str], message: str, encoder: str) -> Edit:
    """The edit that shows a hidden message, with spaces to part it from the words beside it."""
    start, end = run.span()
    if " " in message.strip():
        before = " " if _WORDLIKE.match(text[start - 1 : start]) and message[0] != " " else ""
        after = " " if _WORDLIKE.match(text, end) and message[-1] != " " else ""
        message = before + message + after
    return Edit(start, end, message, encoder)


def tags(text: str, eager: bool) -> Iterator[Edit]:
    for run in _TAG_RUN.finditer(text):
        start, end = run.span()
        flag = text.endswith(_FLAG_BASE, 0, start) and _SUBDIVISION.match(text, start)
        if eager or not flag:
            yield _hidden_message(text, run, run[0].translate(_UNTAG), "tags")
        elif flag.end() < end:
            yield Edit(flag.end(), end, text[flag.end() : end].translate(_UNTAG), "tags")


def selectors(text: str, eager: bool) -> Iterator[Edit]:
    for run in _SELECTOR_RUN.finditer(text):
        # The emoji that carries the message may have a selector of its own.
        own = "\ufe0f" if run[0][0] == "\ufe0f" else ""
        if message := decoded_text(from_variation_selectors, run[0].removeprefix(own)):
            yield _hidden_message(text, run, own + message, "variation_selectors")


def bits(text: str, eager: bool) -> Iterator[Edit]:
    for run in _BIT_RUN.finditer(text):
        symbols = "".join(sorted(set(run[0])))
        if len(symbols) != 2:
            continue
        # What isn't read here is stripped for good, so try each direction and each meaning.
        for digits, direction in product(("01", "10"), (1, -1)):
            binary = run[0][::direction].translate(str.maketrans(symbols, digits))
            if message := decoded_text(from_binary, binary):
                yield _hidden_message(text, run, message, "invisible_bits")
                break


def overrides(text: str, eager: bool) -> Iterator[Edit]:
    if "\u202e" not in text:
        return
    for run in OVERRIDE.finditer(text):
        stored, shown = run[1], run[1][::-1]
        if _RIGHT_TO_LEFT.search(stored) and not eager:
            continue
        # An override can also hide plain words from the eye, by showing them backwards.
        plain = reads_as_words(stored) and not reads_as_words(shown)
        yield Edit(*run.span(), stored if plain else shown, "bidi")


def _encoder_of(separator: str) -> str:
    if _DIACRITIC.match(separator):
        return "combining"
    return "soft_hyphen" if separator == "\u00ad" else "zero_width"


def interleaved(text: str, eager: bool) -> Iterator[Edit]:
    """Runs with one separator after every character, in whatever script."""
    for run in _INTERLEAVED.finditer(text):
        separator, kept = run[1], run[0][1::2]
        if kept.count(separator) > 0.8 * len(kept):
            continue  # Mere padding, which would otherwise be halved round after round.
        if separator in _STROKES or separator == "\u00ad":
            disguised = True
        elif separator in "\u200b\u2060":
            # Invisible bits, bare or themselves split, repeat a character like this by chance.
            disguised = bool(kept.strip(" \u00ad\u200b\u200c" + _STROKES)) or (
                len(kept) >= 23 and not kept.strip("\u200b\u200c")
            )
        elif _DIACRITIC.match(separator):
            disguised = len(kept) >= 4  # Decomposed Czech has three like accents in a row.
        else:
            disguised = bool(_LETTER.search(kept))  # Emoji and Persian have joiners in a row.
        if disguised:
            yield Edit(*run.span(), kept, _encoder_of(separator))


def _serves_a_purpose(text: str, run: re.Match[str]) -> bool:
    start, end = run.span()
    if end - start >= 8:
        return False
    before, after = text[start - 1 : start], text[end : end + 1]
    neighbours = before + after
    if not neighbours.isascii() or not (before.isalnum() or after.isalnum()):
        return True
    if _DIRECTION_MARKS.fullmatch(run[0]):
        return not (before.isalpha() and after.isalpha())
    return (start, run[0]) == (0, "\ufeff") or bool(_HYPHENATION.match(text, start))


def strays(text: str, eager: bool) -> Iterator[Edit]:
    """Invisibles that carry no message, and that no script, emoji or hyphenation needs."""
    for run in _INVISIBLE_RUN.finditer(text):
        if eager or not _serves_a_purpose(text, run):
            yield Edit(*run.span(), "", _encoder_of(run[0][0]))
