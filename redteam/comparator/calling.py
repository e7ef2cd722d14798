"""One timed call of a runner, in the user's process or in a child. A failure quotes nothing."""

import asyncio
import inspect
import re
import sys
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from redteam.comparator.guard import Guard, NetworkBlocked
from redteam.comparator.spans import MAX_SPANS, InvalidSpan, read_spans
from redteam.redactors.protocol import Span

_BLOCKED = "it tried to use the network; load models beforehand, or set requires_network"


@dataclass(frozen=True, slots=True)
class Answer:
    """The spans that a runner found in one text, and the time that it took."""

    spans: tuple[Span, ...]
    seconds: float


@dataclass(frozen=True, slots=True)
class Failure:
    """Why an adapter gave no spans. It is no exception, whose causes could carry the text."""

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
    """Run a coroutine or a generator to its end, so that its work is timed."""
    if inspect.isawaitable(records):
        records = asyncio.run(_awaited(records))
    return list(islice(records, MAX_SPANS + 1)) if isinstance(records, Iterator) else records


async def _awaited(work: Awaitable[object]) -> object:
    return await work


def type_name(error: BaseException, text: str = "") -> str:
    """The name of the error's type, or of its base if the type may be named after the text."""
    return next(kind.__name__ for kind in type(error).__mro__ if _is_declared(kind, text))


def _is_declared(kind: type, text: str) -> bool:
    name = kind.__name__
    at_home = getattr(sys.modules.get(kind.__module__), name, None) is kind
    if at_home and kind.__module__ == "builtins":
        return True
    nested = kind.__qualname__.endswith(f".{name}")
    return (at_home or nested) and name not in text and bool(re.fullmatch(r"\w{1,64}", name))
