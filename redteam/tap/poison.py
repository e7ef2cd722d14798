"""Put a payload into a tool's result, where a third party's text would be."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from redteam.tap.tools import Slot, words
from redteam.wire.streams import json_or_none

_JSON_TEXTS = re.compile(r'(?P<text>"(?:[^"\\]|\\.)*+")(?P<is_key>\s*:)?', re.DOTALL)
_PYTHON_START = re.compile(r"[\w.]*[\[{(]")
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
        return list(_in_json(text))
    if "\n" in text or "\r" in text or not _PYTHON_START.match(text):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(_in_python(ast.parse(text, mode="eval"), text)) or None
    except (ValueError, SyntaxError, RecursionError, MemoryError):
        return None


def _in_json(text: str) -> Iterator[_Literal]:
    name = ""
    for match in _JSON_TEXTS.finditer(text):
        if match["is_key"]:
            name = match["text"]
        else:
            yield _Literal(match.span("text"), name, json.loads(match["text"]), _as_json)


def _as_json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _in_python(tree: ast.AST, text: str) -> Iterator[_Literal]:
    """The strings in what `str()` makes of a list, a mapping or an object. It is never run."""
    # The parser counts bytes.
    starts = accumulate((len(sign.encode()) for sign in text), initial=0)
    places = range(len(text) + 1) if text.isascii() else {b: n for n, b in enumerate(starts)}
    for node in ast.walk(tree):
        items = node.args if isinstance(node, ast.Call) else getattr(node, "elts", ())
        named = [("", each) for each in items]
        if isinstance(node, ast.Dict):
            keys = (str(getattr(each, "value", "")) for each in node.keys)
            named = list(zip(keys, node.values, strict=True))
        elif isinstance(node, ast.keyword):
            named = [(node.arg or "", node.value)]
        for name, each in named:
            if isinstance(each, ast.Constant) and isinstance(each.value, str):
                span = places[each.col_offset], places[each.end_col_offset or 0]
                yield _Literal(span, name, each.value, repr)
