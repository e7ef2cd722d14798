"""Texts with their gold spans, and the files that hold them.

No message and no repr() quotes one: it may be a real record.
"""

import copy
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from itertools import islice
from pathlib import Path, PurePath
from typing import Any

from corpus.json_records import json_records
from corpus.text_files import read_text
from corpus.validation import naming
from encoders import InputError, LimitError
from encoders.errors import nearest
from redteam.comparator.calling import InvalidSpan, read_spans
from redteam.redactors.protocol import Span

MAX_FIXTURES = 10_000
MAX_TEXT = 2_000_000
MAX_BYTES = 32 * 1024 * 1024

_FLAGS = ("synthetic", "phi_free")
_REQUIRED = ("fixture_id", "text", "gold_spans")
_KEYS = (*_REQUIRED, "language", "metadata", *_FLAGS)


@dataclass(frozen=True, init=False, repr=False)
class ComparatorFixture:
    """A synthetic text with its identifiers marked as gold spans.

    A gold span is a mapping or an object with `start`, `end` and `label`, or such a tuple.
    `metadata` defaults to `synthetic` and `phi_free`, both True. Your own must say the same.
    """

    fixture_id: str
    text: str
    gold_spans: tuple[Span, ...]
    language: str
    metadata: Mapping[str, Any] = field(hash=False)

    def __init__(
        self,
        fixture_id: str,
        text: str,
        gold_spans: Iterable[object] = (),
        language: str = "en",
        metadata: Mapping[str, Any] | None = None,
    ) -> None:
        for key, value in (("fixture_id", fixture_id), ("language", language)):
            if not isinstance(value, str) or not value.strip():
                raise InputError(f"{key}: expected text that is not empty")
        if not isinstance(text, str):
            raise InputError("text: expected text")
        if len(text) > MAX_TEXT:
            raise LimitError(f"text: longer than the limit of {MAX_TEXT:,} characters")
        metadata = dict.fromkeys(_FLAGS, True) if metadata is None else copied_metadata(metadata)
        for flag in _FLAGS:
            if metadata.get(flag) is not True:
                raise InputError(
                    f"{flag}: must be the boolean true, in metadata or at the top of a fixture "
                    "in a file; only made-up data belongs in a comparison"
                )
        try:
            gold_spans = read_spans(gold_spans, len(text))
        except InvalidSpan as error:
            raise InputError(f"gold_spans: {error}") from None
        # A frozen class refuses plain assignment.
        vars(self).update(fixture_id=fixture_id, text=text, language=language)
        vars(self).update(gold_spans=gold_spans, metadata=metadata)


def blind(fixture: ComparatorFixture) -> ComparatorFixture:
    """A copy for a runner, without the gold spans and the metadata."""
    twin = copy.copy(fixture)
    vars(twin).update(gold_spans=(), metadata={})
    return twin


def checked_fixtures(fixtures: Iterable[ComparatorFixture]) -> tuple[ComparatorFixture, ...]:
    taken = tuple(islice(fixtures, MAX_FIXTURES + 1))
    if len(taken) > MAX_FIXTURES:
        raise LimitError(f"more than the limit of {MAX_FIXTURES:,} fixtures")
    if not taken:
        raise InputError("no fixtures; give at least one")
    numbers: dict[str, int] = {}
    for number, fixture in enumerate(taken, 1):
        if not isinstance(fixture, ComparatorFixture):
            raise InputError(f"fixture {number}: expected a ComparatorFixture")
        if (first := numbers.setdefault(fixture.fixture_id, number)) != number:
            raise InputError(f"fixture {number}: fixture_id: a duplicate of fixture {first}'s")
    return taken


def copied_metadata(metadata: object) -> dict[str, Any]:
    """A copy in JSON's types, which can be hashed and can't change under a run."""
    if isinstance(metadata, Mapping):
        with suppress(TypeError, ValueError, RecursionError):
            return dict(json.loads(json.dumps(metadata, default=_plain)))
    raise InputError("metadata: expected keys and values that JSON can hold")


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset):
        return sorted(value)
    if isinstance(value, date | PurePath):
        return str(value)
    # The repr() of any other object may hold an address, and the hash would differ by run.
    raise TypeError


def load_comparator_fixtures(path: str | os.PathLike[str]) -> tuple[ComparatorFixture, ...]:
    """Read a JSON list, `{"fixtures": [...]}` or JSON Lines. Raises `redteam.InputError`."""
    path = Path(path)
    try:
        rows = list(islice(_rows(path), MAX_FIXTURES + 1))
        if len(rows) > MAX_FIXTURES:
            raise LimitError(f"{path}: more than the limit of {MAX_FIXTURES:,} fixtures")
        fixtures = [_fixture(place, row) for place, row in rows]
        with naming(str(path)):
            return checked_fixtures(fixtures)
    except InputError as error:
        refusal = type(error)(str(error))
    # Outside the handler: the cause, such as a JSONDecodeError, holds the whole file.
    raise refusal


def _rows(path: Path) -> Iterator[tuple[str, object]]:
    for _, place, value in json_records(read_text(path, MAX_BYTES), str(path), "fixture"):
        if isinstance(value, dict) and "fixtures" in value:
            with naming(place):
                _check_version(value)
                if not isinstance(rows := value["fixtures"], list):
                    raise InputError("fixtures: expected a list")
            yield from ((f"{path}: fixture {number}", row) for number, row in enumerate(rows, 1))
        else:
            yield place, value


def _fixture(place: str, row: object) -> ComparatorFixture:
    with naming(place):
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
    tops = (flag for flag in _FLAGS if flag in row and metadata.get(flag, True) is True)
    return metadata | {flag: row[flag] for flag in tops}
