"""The way out for a reply's token counts, which a failed request has too."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from redteam.core.usage import Usage

Meter = Callable[[Usage], None]

_METER: ContextVar[Meter] = ContextVar("meter", default=lambda _: None)


def note_usage(usage: Usage | None) -> None:
    """Report what a reply says that it cost. Of one request's reports, the last counts."""
    if usage:
        _METER.get()(usage)


@contextmanager
def metering(meter: Meter) -> Iterator[None]:
    """Give `meter` what this task's replies report."""
    token = _METER.set(meter)
    try:
        yield
    finally:
        _METER.reset(token)
