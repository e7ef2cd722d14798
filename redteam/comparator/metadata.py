"""The user's metadata: copied so that it can't change under a run, and only ever hashed."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from pathlib import PurePath
from typing import Any

from encoders import InputError


def copied(metadata: object) -> dict[str, Any]:
    if isinstance(metadata, Mapping):
        with suppress(TypeError, ValueError, RecursionError):
            return dict(json.loads(json.dumps(metadata, default=_plain)))
    raise InputError("metadata: expected keys and values that JSON can hold")


def digest(values: Iterable[object]) -> str:
    """The SHA-256 of JSON values, whatever the order of their keys."""
    total = hashlib.sha256()
    for value in values:
        total.update(json.dumps(value, sort_keys=True).encode() + b"\n")
    return total.hexdigest()


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset):
        return sorted(value)
    if isinstance(value, date | PurePath):
        return str(value)
    # The repr() of any other object may hold an address, and the hash would differ by run.
    raise TypeError
