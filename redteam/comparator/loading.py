"""Fixtures from a JSON list, `{"fixtures": [...]}` or JSON Lines. No message quotes the file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from corpus.json_records import json_records
from corpus.text_files import read_text
from encoders import InputError, LimitError
from encoders.errors import nearest
from redteam.comparator.fixtures import FLAGS, MAX_FIXTURES, ComparatorFixture, checked_fixtures

MAX_BYTES = 32 * 1024 * 1024

_REQUIRED = ("fixture_id", "text", "gold_spans")
_KEYS = (*_REQUIRED, "language", "metadata", *FLAGS)


def load_comparator_fixtures(path: str | os.PathLike[str]) -> tuple[ComparatorFixture, ...]:
    """Read a file of fixtures. A `redteam.InputError` names the file, the place and the cause."""
    try:
        return _load(Path(path))
    except InputError as error:
        refusal = type(error)(str(error))
    # Outside the handler: the cause, such as a JSONDecodeError, holds the whole file.
    raise refusal


def _load(path: Path) -> tuple[ComparatorFixture, ...]:
    rows = list(islice(_rows(path), MAX_FIXTURES + 1))
    if len(rows) > MAX_FIXTURES:
        raise LimitError(f"{path}: more than the limit of {MAX_FIXTURES:,} fixtures")
    fixtures = [_fixture(place, row) for place, row in rows]
    with _naming(str(path)):
        return checked_fixtures(fixtures)


@contextmanager
def _naming(place: str) -> Iterator[None]:
    """Put the place in front of any refusal."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}") from None


def _rows(path: Path) -> Iterator[tuple[str, object]]:
    for _, place, value in json_records(read_text(path, MAX_BYTES), str(path), "fixture"):
        if isinstance(value, dict) and "fixtures" in value:
            with _naming(place):
                _check_version(value)
                if not isinstance(rows := value["fixtures"], list):
                    raise InputError("fixtures: expected a list")
            yield from ((f"{path}: fixture {number}", row) for number, row in enumerate(rows, 1))
        else:
            yield place, value


def _fixture(place: str, row: object) -> ComparatorFixture:
    with _naming(place):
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


def _check_version(value: dict[str, Any]) -> None:
    if value.get("schema_version", 1) != 1:
        raise InputError("schema_version: this release reads version 1")


def _check_keys(row: dict[str, Any]) -> None:
    """Refuse a missing or misspelt key. A data set's own keys are ignored."""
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
