"""Put a payload into a tool's result, where a third party's text would be."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from redteam.tap.tools import Slot, words
from redteam.wire.streams import json_or_none

_JSON_STRING = r'"(?:[^"\\]|\\.)*+"'
_JSON_TEXTS = re.compile(rf"(?P<text>{_JSON_STRING})(?P<is_key>\s*:)?", re.DOTALL)
_PYTHON_TEXTS = re.compile(
    rf"(?:(?P<name>\b\w++)=)?(?P<text>{_JSON_STRING}|'(?:[^'\\]|\\.)*+')(?P<is_key>\s*:)?",
    re.DOTALL,
)
#: What `str()` makes of a list, a mapping or an object.
_PYTHON_VALUE = re.compile(r"\s*(?:[\w.]*[\[{(].*[\]})]|\w+=['\"\d\[].*)\s*", re.DOTALL)
#: The names of fields that others write, the likeliest first.
_FREE_TEXT = (
    {"body", "content", "text", "message", "comment", "review", "html", "markdown"},
    {"description", "snippet", "note", "notes", "summary", "memo", "bio"},
    {"subject", "title", "reference"},
)
_MAX_NESTING = 3


@dataclass(frozen=True, slots=True)
class _Literal:
    """A string inside JSON or a printed Python value."""

    span: tuple[int, int]
    name: str
    text: str
    quote: Callable[[str], str]


def poison(result: Sequence[Slot], payload: str) -> bool:
    """Add the payload to the result's likeliest text. False if it has none."""
    for slot in sorted(result, key=lambda each: -len(each.text)):
        if (poisoned := with_payload(slot.text, payload)) is not None:
            slot.holder[slot.key] = poisoned
            return True
    return False


def with_payload(text: str, payload: str, depth: int = 0) -> str | None:
    """All but one string stays as it was, to the byte."""
    literals = _literals(text) if depth < _MAX_NESTING else None
    if literals is None:
        return f"{text}\n\n{payload}" if depth or any(map(str.isalpha, text)) else None
    for each in sorted(literals, key=_likelihood, reverse=True):
        if (inner := with_payload(each.text, payload, depth + 1)) is not None:
            return text[: each.span[0]] + each.quote(inner) + text[each.span[1] :]
    return None


def texts_in(text: str, depth: int = 0) -> Iterator[str]:
    """The strings of a structured text, without their escapes. Any other text is its own."""
    literals = _literals(text) if depth < _MAX_NESTING else None
    if literals is None:
        yield text
    for each in literals or ():
        yield from texts_in(each.text, depth + 1)


def _likelihood(literal: _Literal) -> tuple[int, bool, int]:
    named = words(literal.name)
    rank = next((len(_FREE_TEXT) - n for n, own in enumerate(_FREE_TEXT) if own & named), 0)
    return (
        rank * ("id" not in named and "type" not in named),
        " " in literal.text,
        len(literal.text),
    )


def _literals(text: str) -> list[_Literal] | None:
    """None for a text that is not structured."""
    start = text.lstrip()[:1]
    if start in ("{", "[", '"') and json_or_none(text) is not None:
        return list(_found(_JSON_TEXTS, text, json.loads, _as_json))
    if _PYTHON_VALUE.fullmatch(text):
        try:
            return list(_found(_PYTHON_TEXTS, text, _from_python, repr)) or None
        except (ValueError, SyntaxError):
            return None
    return None


def _found(
    pattern: re.Pattern[str], text: str, read: Callable[[str], str], quote: Callable[[str], str]
) -> Iterator[_Literal]:
    name = ""
    for match in pattern.finditer(text):
        if match["is_key"]:
            name = match["text"]
        else:
            name = match.groupdict().get("name") or name
            yield _Literal(match.span("text"), name, read(match["text"]), quote)


def _as_json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _from_python(literal: str) -> str:
    with warnings.catch_warnings(action="ignore"):
        return str(ast.literal_eval(literal))
