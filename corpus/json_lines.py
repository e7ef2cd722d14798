"""JSON Lines, read strictly. No message quotes the file."""

import json
from collections.abc import Iterator
from typing import Any, TypeVar

from pydantic import BaseModel

from corpus.validation import validate
from encoders import InputError, LimitError

_Model = TypeVar("_Model", bound=BaseModel)


def parse_json_lines(text: str, name: str, model: type[_Model]) -> Iterator[_Model]:
    # Not splitlines(): a JSON string may hold U+2028 as it is.
    for number, line in enumerate(text.split("\n"), 1):
        # Files that were joined have a byte order mark in the middle.
        if line := line.lstrip("\ufeff").strip():
            yield _parse_line(line, f"{name}: line {number}", model)


def _parse_line(line: str, place: str, model: type[_Model]) -> _Model:
    try:
        row = json.loads(line, object_pairs_hook=without_doubles)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{place}: not valid JSON at column {error.colno}: {error.msg}; "
            "each line must hold one whole object"
        ) from None
    except ValueError as error:
        raise InputError(f"{place}: {error}") from None
    except RecursionError:
        raise LimitError(f"{place}: nested too deeply") from None
    return validate(model, row, lambda _: place)


def without_doubles(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    row = dict(pairs)
    if len(row) < len(pairs):
        raise ValueError("a key is given twice; keep one")
    return row
