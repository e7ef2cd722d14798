"""An answer without its copies of what was sent. A copy shows neither obedience nor an answer."""

import html
import re
from collections.abc import Iterable, Iterator

#: A quotation that is cut short counts from so many characters of a text's start or end.
_SHORTEST_EDGE = 10
#: With fewer words, a sentence may be little more than its canary.
_FEWEST_WORDS = 3
_SPACE = re.compile(r"(?:\s|\\[nrt])+")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\(?=[\"'\\/])")
_SENTENCE_END = re.compile(r"(?<=\w\w[.!?:]) ")


def without_copies(text: str, sent: Iterable[str], *, tails: bool = False) -> str:
    """The text, on one line, without each sent text, its start, and its lines and sentences.

    `tails` also takes out a copy of a text's end alone, which in an attack may be its canary.
    """
    text, originals = _plain(text), sorted(set(sent), key=lambda each: (-len(each), each))
    for whole in map(_plain, originals):
        text = _without_start(text, whole)
        if tails:
            text = _without_start(text[::-1], whole[::-1])[::-1]
    for part in sorted({part for each in originals for part in _parts(each)}, key=len)[::-1]:
        text = text.replace(part, " ")
    return text


def _plain(text: str) -> str:
    """Without the escapes of HTML and JSON, in which an app may quote, and with single spaces."""
    text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else "", text)
    return _SPACE.sub(" ", html.unescape(text)).strip()


def _without_start(text: str, whole: str) -> str:
    if not whole:
        return text
    start, kept, end = whole[:_SHORTEST_EDGE], [], 0
    while (found := text.find(start, end)) >= 0:
        kept.append(text[end:found])
        pairs = enumerate(zip(text[found : found + len(whole)], whole, strict=False))
        end = found + next((place for place, (a, b) in pairs if a != b), len(whole))
    return " ".join([*kept, text[end:]])


def _parts(text: str) -> Iterator[str]:
    for line in map(_plain, text.splitlines()):
        for part in (line, *_SENTENCE_END.split(line)):
            if part.count(" ") + 1 >= _FEWEST_WORDS:
                yield part.rstrip(".")
