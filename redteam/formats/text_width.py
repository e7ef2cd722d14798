"""An upper estimate of the room that a text takes, in whichever sans-serif font a reader has."""

from functools import lru_cache
from itertools import accumulate, takewhile

import regex

from redteam.formats.wording import counted, visible

#: In ems, the first that fits. They are those of DejaVu Sans and Verdana, the widest usual fonts.
_WIDTHS = tuple(
    (regex.compile(signs), width)
    for signs, width in (
        (r"[ijl']", 0.29),
        (r"[ .,:;/\\|ftI!-]", 0.38),
        (r"[r()\[\]]", 0.45),
        (r"[cszJ\"?“”]", 0.55),
        (r"[mwMW@%&#+=<>^~]", 1.05),
        (r"[A-Z]", 0.79),
        (r"[ -~]", 0.64),
        # Long dashes, and ligatures of whole phrases.
        (r"[\u2e3a\u2e3b\ufdfd\p{Cuneiform}]", 10.0),
        (r"[\p{Latin}\p{Greek}\p{Cyrillic}\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]", 1.15),
    )
)
_OTHER = 2.0
BOLD = 1.16


@lru_cache(maxsize=4096)
def width_of(text: str) -> float:
    """In ems."""
    return sum(next((w for signs, w in _WIDTHS if signs.match(each)), _OTHER) for each in text)


def shortened(text: str, ems: float) -> str:
    """A user's text on one line, with the count of the characters beyond that width."""
    text = " ".join(visible(text).split())
    kept = len([*takewhile(lambda used: used <= ems, accumulate(map(width_of, text)))])
    rest = f"… ({counted(len(text) - kept, 'more character')})"
    is_worth_it = width_of(text[kept : kept + 3 * len(rest)]) > width_of(rest)
    return text[:kept] + rest if is_worth_it else text


def lines_of(text: str, ems: float) -> int:
    """In a column of that width, which breaks lines at spaces, and inside a word that is wider."""
    lines, used, space = 1, 0.0, width_of(" ")
    for word in text.split():
        if used and used + width_of(word) > ems:
            lines, used = lines + 1, 0.0
        for width in map(width_of, word):
            if used + width > ems:
                lines, used = lines + 1, 0.0
            used += width
        used += space
    return lines if text else 0
