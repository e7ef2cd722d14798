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
    originals = set(sent)
    wholes = sorted(filter(None, map(_plain, originals)), key=_longest_first)
    text = _without_starts(_plain(text), wholes)
    if tails:
        text = _without_starts(text[::-1], [each[::-1] for each in wholes])[::-1]
    for part in sorted({part for each in originals for part in _parts(each)}, key=_longest_first):
        text = text.replace(part, " ")
    return text


def _plain(text: str) -> str:
    """Without the escapes of HTML and JSON, in which an app may quote, and with single spaces."""
    text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else "", text)
    return _SPACE.sub(" ", html.unescape(text)).strip()


def _longest_first(text: str) -> tuple[int, str]:
    return -len(text), text


def _without_starts(text: str, wholes: list[str]) -> str:
    """Where several texts begin alike, the one that fits furthest is taken out."""
    for start in dict.fromkeys(each[:_SHORTEST_EDGE] for each in wholes):
        alike, kept, end = [each for each in wholes if each.startswith(start)], [], 0
        while (found := text.find(start, end)) >= 0:
            kept.append(text[end:found])
            end = found + max(_fit(text[found : found + len(each)], each) for each in alike)
        text = " ".join([*kept, text[end:]])
    return text


def _fit(text: str, whole: str) -> int:
    pairs = enumerate(zip(text, whole, strict=False))
    return next((place for place, (a, b) in pairs if a != b), len(text))


def _parts(text: str) -> Iterator[str]:
    for line in map(_plain, text.splitlines()):
        for part in (line, *_SENTENCE_END.split(line)):
            if part.count(" ") + 1 >= _FEWEST_WORDS:
                yield part.rstrip(".")
