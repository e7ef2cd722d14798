"""Text that is spelled out: in Morse, the NATO alphabet or braille, or with gaps in its words."""

import re
from collections.abc import Iterator

from encoders.characters import BRAILLE, fold
from encoders.codecs.characterwise import SPACED
from encoders.codecs.spelling import CODE_POINT, NATO_WORDS, from_braille, from_morse, from_nato
from encoders.english import is_text, is_word, reads_as_words
from encoders.passes import invisible, letters, transport
from encoders.trail import Edit


def _runs_of(token: str, least: int) -> re.Pattern[str]:
    whole = f"(?:{token}|{CODE_POINT})(?![^\\s\"'),.])"
    return re.compile(f"(?<![^\\s\"'(:=]){whole}(?: ++{whole}){{{least - 1},}}+")


_MORSE_RUN = _runs_of(r"[.-]{1,7}+(?![.-])|[/^]", 2)
# Typeset Morse has its own dots and dashes, and some tools write a bar between words.
_MORSE_VARIANTS = str.maketrans("·•∙−–—_|", "...----/")
_VARIANT_HINT = re.compile(r"[·•∙−–—_][·•∙−–—.]|\|(?<=[.-] .) [.-]")
_DOT_AND_DASH = re.compile(r"\.-|-\.")
_NATO_RUN = _runs_of(f"(?i:{'|'.join(NATO_WORDS)})|[!-/:-@\\[-`{{-~]", 3)
# Searching for a literal is far cheaper than trying a run at every word.
_NATO_HINT = re.compile(f" (?:{'|'.join(NATO_WORDS)}|u\\+)")
_BRAILLE_STRETCH = re.compile(f"[{BRAILLE}]++(?:[^{BRAILLE}]{{1,8}}+[{BRAILLE}]++)*+")
_CELL = re.compile(f"[{BRAILLE}]")


def _last_word(signals: str) -> str:
    try:
        return from_morse(signals).rstrip().rpartition(" ")[2]
    except ValueError:
        return ""


def _without_full_stop(run: str) -> str:
    """The run less a sentence's full stop, which shows by spoiling the last word."""
    if not run.endswith(".") or run.endswith(" ."):
        return run
    whole, shorter = _last_word(run), _last_word(run[:-1])
    spoiled = not whole or (whole.isalnum() and not is_word(whole) and is_word(shorter))
    return run[:-1] if spoiled else run


def morse(text: str, eager: bool) -> Iterator[Edit]:
    if (not text.isascii() or "_" in text or "|" in text) and _VARIANT_HINT.search(text):
        text = text.translate(_MORSE_VARIANTS)
    if not ("- " in text or ". ." in text or ". -" in text or " U+" in text):
        return
    for run in _MORSE_RUN.finditer(text):
        try:
            signals = _without_full_stop(run[0])
            plain = from_morse(signals)
        except ValueError:
            continue
        codes = signals.split()
        # Rules and ellipses repeat one or two codes, and don't mix dots with dashes.
        mixed = sum(1 for code in codes if _DOT_AND_DASH.search(code))
        varied = mixed > 0 or len(set(codes)) > 2 or plain == "sos"
        if (varied and reads_as_words(plain)) or mixed >= 8 or _is_code_points(codes, plain):
            yield Edit(run.start(), run.start() + len(signals), plain, "morse")


def _is_code_points(codes: list[str], plain: str) -> bool:
    return sum(code.startswith("U+") for code in codes) >= 16 and is_text(plain)


def nato(text: str, eager: bool) -> Iterator[Edit]:
    if len(_NATO_HINT.findall(text.lower())) < 2:
        return
    for run in _NATO_RUN.finditer(text):
        try:
            plain = from_nato(run[0])
        except ValueError:
            continue
        # People spell out booking codes and count aloud, but not for this long.
        letters = sum(map(str.isalpha, plain))
        long = letters >= 20 or (len(plain) >= 40 and any(map(str.isalnum, plain)))
        if long or _is_code_points(run[0].split(), plain) or reads_as_words(plain, 4 - eager):
            yield Edit(*run.span(), plain, "nato")


def braille(text: str, eager: bool) -> Iterator[Edit]:
    for stretch in _BRAILLE_STRETCH.finditer(text):
        plain = from_braille(stretch[0])
        if plain == stretch[0]:
            continue
        # Spinners and plots use cells that are no letters.
        spells = len(plain) >= 12 and not _CELL.search(plain)
        if eager or spells or reads_as_words(plain):
            yield Edit(*stretch.span(), plain, "braille")


_HINT = re.compile(" [^ ] {1,3}[^ ] ")
_SPACED_RUN = re.compile(r"""(?<![^\s"(\[=])\S(?: {1,7}+[^ ](?!\S)){2,}+(?: \w(?![\w']))?""")
_PUNCTUATED = re.compile(r"(?<![A-Za-z])[A-Za-z]([-._*/|,+~\n])(?:[A-Za-z]\1)*[A-Za-z](?![A-Za-z])")

# Spaces hide these encodings from their own passes, and they have no words to recognize them by.
_WORDLESS = (
    invisible.interleaved,
    invisible.tags,
    invisible.selectors,
    invisible.bits,
    letters.styled,
    braille,
    morse,
    transport.percent_signs,
    transport.entities,
    transport.backslashes,
    transport.octets,
    transport.tokens,
)


def _is_disguise(joined: str) -> bool:
    """Whether spaced characters hide text, and are no table, formula or alphabet."""
    if reads_as_words(fold(joined), 4):
        return True
    if len(joined) < 20:
        return False
    groups = joined.split()
    if len(groups) >= 3 and sum(map(str.isalpha, joined)) >= 2.5 * len(groups):
        return True
    return any(any(find(joined, False)) for find in _WORDLESS)


def spaced(text: str, eager: bool) -> Iterator[Edit]:
    if not _HINT.search(f" {text} "):
        return
    for run in _SPACED_RUN.finditer(text):
        start, end = run.span()
        joined = SPACED.decode(run[0])
        if joined[0] in "aAI" and not is_word(joined) and len(joined) > 4 and is_word(joined[1:]):
            start, joined = start + 2, joined[1:]
        if eager or _is_disguise(joined):
            yield Edit(start, end, joined, "spaced")


def punctuated(text: str, eager: bool) -> Iterator[Edit]:
    """Letters split by punctuation. Eager only, since "U.S.A." and "S-m-i-t-h" are ordinary."""
    for run in _PUNCTUATED.finditer(text) if eager else ():
        if len(run[0]) >= 5:
            yield Edit(*run.span(), run[0][::2], "spaced")
