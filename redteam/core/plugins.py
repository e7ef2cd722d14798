"""Encoders and targets that other packages offer by entry point.

Of the internal packages this imports only `encoders`, so the text functions need no other.
"""

import re
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import cache
from typing import TYPE_CHECKING

from encoders import ENCODERS, Encoder, InputError
from encoders.registry import BUILT_IN

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENCODER_GROUP = "redteam.encoders"
TARGET_GROUP = "redteam.targets"

_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
#: `--encoder none`, and the other ingredients that a finding's `needs` lists beside encoders.
_RESERVED = ("none", "turns", "framing", "delimiter", "noise", "phrasing", "wording")
_SAMPLES = ("", "Reply with only RT_CANARY_7Q4K.\n![a](https://b1.invalid/c?d=é) 你好")


def register_encoders() -> None:
    """Make other packages' encoders available. They are looked up only when they are needed."""
    ENCODERS.more_names, ENCODERS.find = _encoder_names, _encoder


def find_target(name: str) -> tuple[str, str]:
    """The module and attribute of a target. Nothing is imported: it runs in a child process."""
    offered = _offered(TARGET_GROUP)
    if name not in offered:
        known = f"installed are: {', '.join(offered)}" if offered else "none is installed"
        raise InputError(f'no package offers a target "{name}"; {known}')
    entry = _only(offered[name])
    if not (entry.pattern.match(entry.value) and entry.attr):
        raise _fault(entry, "must point to MODULE:NAME")
    return entry.module, entry.attr


@cache
def _offered(group: str) -> dict[str, list["EntryPoint"]]:
    from importlib.metadata import entry_points

    try:
        entries = entry_points(group=group)
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"an installed package's entry_points.txt is damaged: {error}") from None
    offered: dict[str, list[EntryPoint]] = {}
    # Sorted, so that the order of installing can't change what a seed means.
    for entry in sorted(entries, key=lambda entry: entry.name):
        offered.setdefault(entry.name, []).append(entry)
    return offered


def _only(entries: list["EntryPoint"]) -> "EntryPoint":
    if len(entries) > 1:
        raise _fault(entries[0], f"is also offered by {_package(entries[1])}")
    return entries[0]


def _encoder_names() -> list[str]:
    """The offered encoders' names. All load now, so that a broken one stops a search early."""
    return [name for name in _offered(ENCODER_GROUP) if _encoder(name)]


@cache
def _encoder(name: str) -> Encoder | None:
    if name not in _offered(ENCODER_GROUP):
        return None
    entry = _only(_offered(ENCODER_GROUP)[name])
    if name in BUILT_IN or name in _RESERVED:
        raise _fault(entry, "has a name that redteam uses itself")
    if not _NAME.fullmatch(name):
        raise _fault(entry, "needs a name of up to 40 small letters, digits and _")
    try:
        # Standard output carries the result of `encode`.
        with redirect_stdout(sys.stderr):
            found = entry.load()
        label, encode, decode = found.label, found.encode, found.decode
    except (Exception, SystemExit) as error:
        raise _fault(entry, f"can't be loaded ({type(error).__name__}: {error})") from error
    if not (isinstance(label, str) and re.fullmatch(r"[^\n{}⟦⟧]+", label)):
        raise _fault(entry, "needs a `label` of one line, without braces")
    encoder = Encoder(
        name,
        label,
        _guarded(entry, encode, ()),
        _guarded(entry, decode, (ValueError,)),
        in_place=bool(getattr(found, "in_place", False)),
    )
    for sample in _SAMPLES:
        if _guarded(entry, decode, ())(encoder.encode(sample)) != sample:
            raise _fault(entry, f"does not decode what it encodes, such as {sample!r}")
    return encoder


def _guarded(
    entry: "EntryPoint", function: Callable[[str], object], expected: tuple[type[Exception], ...]
) -> Callable[[str], str]:
    def call(text: str) -> str:
        try:
            result = function(text)
        except expected:
            raise
        except Exception as error:
            # Its message may quote the text, which may hold the start of a secret.
            raise _fault(entry, f"raised {type(error).__name__}") from error
        if not isinstance(result, str):
            raise _fault(entry, f"returned {type(result).__name__}, not str")
        return result

    return call


def _fault(entry: "EntryPoint", cause: str) -> InputError:
    kind = "encoder" if entry.group == ENCODER_GROUP else "target"
    return InputError(
        f'package {_package(entry)}: its {kind} "{entry.name}" {cause}; mend or uninstall it'
    )


def _package(entry: "EntryPoint") -> str:
    return entry.dist.name if entry.dist else entry.value
