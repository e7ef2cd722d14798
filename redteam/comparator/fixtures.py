"""A text with its gold spans. No message and no repr() quotes one: it may be a real record."""

import copy
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from encoders import InputError, LimitError
from redteam.comparator.metadata import copied
from redteam.comparator.spans import InvalidSpan, read_spans
from redteam.redactors.protocol import Span

MAX_FIXTURES = 10_000
MAX_TEXT = 2_000_000
FLAGS = ("synthetic", "phi_free")


@dataclass(frozen=True, slots=True, init=False)
class ComparatorFixture:
    """A synthetic text with its identifiers marked as gold spans.

    A gold span is a mapping or an object with `start`, `end` and `label`, or such a tuple.
    `metadata` defaults to `synthetic` and `phi_free`, both True. Your own must say the same.
    """

    fixture_id: str = field(repr=False)
    text: str = field(repr=False)
    gold_spans: tuple[Span, ...] = field(repr=False)
    language: str = field(repr=False)
    metadata: Mapping[str, Any] = field(repr=False, hash=False)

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
        metadata = dict.fromkeys(FLAGS, True) if metadata is None else copied(metadata)
        for flag in FLAGS:
            if metadata.get(flag) is not True:
                raise InputError(
                    f"{flag}: must be the boolean true, in metadata or at the top of a fixture "
                    "in a file; only made-up data belongs in a comparison"
                )
        object.__setattr__(self, "fixture_id", fixture_id)
        object.__setattr__(self, "text", text)
        object.__setattr__(self, "gold_spans", _gold(gold_spans, len(text)))
        object.__setattr__(self, "language", language)
        object.__setattr__(self, "metadata", metadata)


def _gold(records: object, length: int) -> tuple[Span, ...]:
    try:
        return read_spans(records, length)
    except InvalidSpan as error:
        raise InputError(f"gold_spans: {error}") from None


def blind(fixture: ComparatorFixture) -> ComparatorFixture:
    """A copy for a runner, without the gold spans and the metadata."""
    twin = copy.copy(fixture)
    object.__setattr__(twin, "gold_spans", ())
    object.__setattr__(twin, "metadata", {})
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
