"""The way out for what a request received before it failed.

An exception can't carry it: a time-out cancels the request, and a retry swallows the error.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

from oracle import Answer

Sink = Callable[[Answer], None]

_SINK: ContextVar[Sink] = ContextVar("sink", default=lambda _: None)


def lose(answer: Answer) -> None:
    """Hand on an answer, or a part of one, that the caller will not get."""
    _SINK.get()(answer)


@contextmanager
def collecting(sink: Sink) -> Iterator[None]:
    """Give `sink` what this task loses."""
    token = _SINK.set(sink)
    try:
        yield
    finally:
        _SINK.reset(token)


def discarding() -> AbstractContextManager[None]:
    """Keep what this task loses from the sink."""
    return collecting(lambda _: None)
