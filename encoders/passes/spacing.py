"""Words pulled apart by spaces or punctuation."""

import re
from collections.abc import Iterator

from encoders.codecs.characterwise import SPACED
from encoders.english import is_word, reads_as_words
from encoders.folding import fold
from encoders.passes import invisible, letters, spelled, transport
from encoders.trail import Edit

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
    spelled.braille,
    spelled.morse,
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
