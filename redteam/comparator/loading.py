"""Fixtures from a JSON list, `{"fixtures": [...]}` or JSON Lines. No message quotes the file."""

import json
import os
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from corpus import read_text
from corpus.json_lines import without_doubles
from encoders import InputError, LimitError
from encoders.errors import nearest
from redteam.comparator.fixtures import FLAGS, MAX_FIXTURES, ComparatorFixture, checked_fixtures

MAX_BYTES = 32 * 1024 * 1024

_REQUIRED = ("fixture_id", "text", "gold_spans")
_KEYS = (*_REQUIRED, "language", "metadata", *FLAGS)
# Files that were joined have a byte order mark in the middle.
_CONTENT = re.compile(r"[^\s\ufeff]")


def load_comparator_fixtures(path: str | os.PathLike[str]) -> tuple[ComparatorFixture, ...]:
    """Raises `redteam.InputError`, which names the file, the place and the cause."""
    try:
        return _load(Path(path))
    except InputError as error:
        refusal = type(error)(str(error))
    # Outside the handler: the cause, such as a JSONDecodeError, holds the whole file.
    raise refusal


def _load(path: Path) -> tuple[ComparatorFixture, ...]:
    text = read_text(path, MAX_BYTES)
    try:
        rows = list(islice(_rows(text), MAX_FIXTURES + 1))
        if len(rows) > MAX_FIXTURES:
            raise LimitError(f"more than the limit of {MAX_FIXTURES:,} fixtures")
        return checked_fixtures(_fixture(place, row) for place, row in rows)
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None


def _rows(text: str) -> Iterator[tuple[str, object]]:
    for line, value in _values(text):
        if isinstance(value, dict) and "fixtures" in value:
            _check_version(value)
            value = value["fixtures"]
            if not isinstance(value, list):
                raise InputError("fixtures: expected a list")
        if isinstance(value, list):
            yield from ((f"fixture {number}", row) for number, row in enumerate(value, 1))
        else:
            yield f"line {line}", value


def _values(text: str) -> Iterator[tuple[int, object]]:
    """Each JSON value with its first line, so the layout needs no guess from the file's name."""
    decoder = json.JSONDecoder(object_pairs_hook=without_doubles)
    line, start, end = 1, 0, 0
    while content := _CONTENT.search(text, end):
        line += text.count("\n", start, content.start())
        start = content.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            origin = f", in the value that begins on line {line}" if error.lineno != line else ""
            raise InputError(
                f"line {error.lineno}: not valid JSON at column {error.colno}{origin}: "
                + error.msg.removesuffix(" at")
            ) from None
        except ValueError as error:
            raise InputError(f"line {line}: {error}") from None
        except RecursionError:
            raise LimitError(f"line {line}: nested too deeply") from None
        yield line, value


def _fixture(place: str, row: object) -> ComparatorFixture:
    try:
        if not isinstance(row, dict):
            raise InputError("expected keys and values")
        if "id" in row:
            row.setdefault("fixture_id", row["id"])
        _check_version(row)
        _check_keys(row)
        name, language = row["fixture_id"], row.get("language")
        return ComparatorFixture(
            str(name) if type(name) is int else name,
            row["text"],
            row["gold_spans"],
            "en" if language is None else language,
            _metadata(row),
        )
    except InputError as error:
        raise type(error)(f"{place}: {error}") from None


def _check_version(value: dict[str, Any]) -> None:
    if value.get("schema_version", 1) != 1:
        raise InputError("schema_version: this release reads version 1")


def _check_keys(row: dict[str, Any]) -> None:
    """Data sets carry keys of their own, which are ignored. A misspelt key of ours is not."""
    for number, key in enumerate(islice(row, 64), 1):
        if (meant := _meant(key[:64])) and meant not in row:
            raise InputError(f'key number {number} is unknown; did you mean "{meant}"?')
    for key in _REQUIRED:
        if key not in row:
            raise InputError(f"{key}: this key is required")


@lru_cache(maxsize=256)
def _meant(key: str) -> str | None:
    return "language" if key == "lang" else nearest(key, _KEYS, 0.85)


def _metadata(row: dict[str, Any]) -> Any:
    metadata = {} if row.get("metadata") is None else row["metadata"]
    if not isinstance(metadata, dict):
        return metadata
    # Where the two places disagree, the one that isn't true stands.
    tops = (flag for flag in FLAGS if flag in row and metadata.get(flag, True) is True)
    return metadata | {flag: row[flag] for flag in tops}
