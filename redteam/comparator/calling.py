"""One timed call of a runner, in the user's process or in a child. A failure quotes nothing."""

import asyncio
import inspect
import re
import sys
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from redteam.comparator.guard import Guard, NetworkBlocked
from redteam.comparator.spans import MAX_SPANS, InvalidSpan, Span, read_spans

_BLOCKED = "it tried to use the network; load models beforehand, or set requires_network"


@dataclass(frozen=True, slots=True)
class Answer:
    spans: tuple[Span, ...]
    seconds: float


@dataclass(frozen=True, slots=True)
class Failure:
    """A value, not an exception, so that no chain of causes can carry the text."""

    #: An exception type's name, or a fixed word.
    kind: str
    #: In our own words. It goes to the operator, and into no report.
    advice: str = ""
    #: The redactor can't run here, which is not a fault in it.
    unavailable: bool = False


def call(
    runner: Callable[[], object], text: str, guard: Guard, clock: Callable[[], float]
) -> Answer | Failure:
    start = clock()
    try:
        records = _finished(runner())
        seconds = clock() - start
        outcome: Answer | Failure = Answer(read_spans(records, len(text)), seconds)
    except InvalidSpan as error:
        outcome = Failure(InvalidSpan.__name__, str(error))
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        outcome = Failure(type_name(error, text))
    return Failure(NetworkBlocked.__name__, _BLOCKED) if guard.tripped else outcome


def _finished(records: object) -> object:
    """A coroutine or a generator has done none of its work yet."""
    if inspect.isawaitable(records):
        records = asyncio.run(_awaited(records))
    return list(islice(records, MAX_SPANS + 1)) if isinstance(records, Iterator) else records


async def _awaited(work: Awaitable[object]) -> object:
    return await work


def type_name(error: BaseException, text: str = "") -> str:
    """A class can be made at run time and named after the text. Its base then stands for it."""
    return next(kind.__name__ for kind in type(error).__mro__ if _is_declared(kind, text))


def _is_declared(kind: type, text: str) -> bool:
    name = kind.__name__
    at_home = getattr(sys.modules.get(kind.__module__), name, None) is kind
    if at_home and kind.__module__ == "builtins":
        return True
    nested = kind.__qualname__.endswith(f".{name}")
    return (at_home or nested) and name not in text and bool(re.fullmatch(r"\w{1,64}", name))
