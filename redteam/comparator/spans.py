"""Spans, from the shapes in which people and libraries give them. No message quotes one."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from redteam.redactors.protocol import Span

MAX_SPANS = 100_000
MAX_LABEL = 256


class InvalidSpan(ValueError):
    """A span that can't be used. The message quotes nothing of it, so it is safe to show."""


def read_spans(records: object, length: int) -> tuple[Span, ...]:
    """Read the spans of a text of this length, sorted and without duplicates."""
    if isinstance(records, str | bytes | Mapping) or not isinstance(records, Iterable):
        raise InvalidSpan("expected a list of spans, each with start, end and label")
    taken = list(islice(records, MAX_SPANS + 1))
    if len(taken) > MAX_SPANS:
        raise InvalidSpan(f"more than the limit of {MAX_SPANS:,} spans")
    return tuple(sorted({_read(record, n, length) for n, record in enumerate(taken, 1)}))


def _read(record: object, number: int, length: int) -> Span:
    start, end, label = _fields(record)
    if start is None or end is None or label is None:
        cause = "expected start, end and label"
    elif not (_is_whole(start) and _is_whole(end)):
        cause = "start and end must be integers"
    elif not 0 <= start < end <= length:
        cause = f"empty or outside the text; it needs 0 <= start < end <= {length}"
    elif not isinstance(label, str) or len(label) > MAX_LABEL or not label.strip():
        cause = f"the label must be text of 1 to {MAX_LABEL} characters"
    else:
        # str() would give the name of an enum's member, not its value.
        return Span(operator.index(start), operator.index(end), str.__str__(label))
    raise InvalidSpan(f"span {number}: {cause}")


def _fields(record: object) -> Sequence[Any]:
    if isinstance(record, Mapping):
        return [record.get(name) for name in Span._fields]
    if isinstance(record, tuple | list) and len(record) == 3 and not hasattr(record, "label"):
        return record
    return [getattr(record, name, None) for name in Span._fields]


def _is_whole(value: Any) -> bool:
    """Whether it is an integer. NumPy's integers count; `True` and `3.0` don't."""
    try:
        operator.index(value)
    except TypeError:
        return False
    return not isinstance(value, bool)
