"""The comparator from Python: runners work in the caller's process, one run at a time."""

import math
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from datetime import date
from numbers import Real

from encoders import InputError
from redteam.comparator.adapters import (
    ComparatorAdapter,
    ComparatorBudget,
    bound_runner,
    checked_adapters,
)
from redteam.comparator.calling import Answer, Failure, call
from redteam.comparator.comparison import CRITICAL_LABELS, Comparison
from redteam.comparator.fixtures import ComparatorFixture
from redteam.comparator.guard import no_network
from redteam.comparator.memory import resident, watching_memory
from redteam.comparator.report import ComparatorReport
from redteam.comparator.seeding import seeded

# The guard, the random state and the memory belong to the whole process.
_TURN = threading.RLock()


class ComparatorError(RuntimeError):
    """A runner failed. The message names the adapter and the exception's type, and no more."""

    #: With the other adapters' results.
    report: ComparatorReport


def run_comparator_benchmark(
    fixtures: Iterable[ComparatorFixture],
    adapters: Iterable[ComparatorAdapter],
    *,
    budget: ComparatorBudget | None = None,
    seed: int = 0,
    clock: Callable[[], float] | None = None,
    memory_sampler: Callable[[], int] | None = None,
    generated_at: str | date | None = None,
    critical_labels: Iterable[str] = CRITICAL_LABELS,
) -> ComparatorReport:
    """Call each adapter once on each fixture. Labels are compared exactly as given.

    `clock` gives seconds, and is read before and after each call. `memory_sampler` gives bytes,
    and is read before an adapter's first call and after each one.
    Raises `redteam.InputError` before any call, or `ComparatorError` after the last.
    """
    adapters = checked_adapters(adapters)
    comparison = Comparison(fixtures, budget, seed, critical_labels, generated_at)
    with _TURN:
        baseline = resident()
        for adapter in adapters:
            if adapter.requires_network:
                comparison.give_up(adapter, Failure("RequiresNetwork", unavailable=True))
            elif adapter.unavailable_reason or adapter.runner is None:
                comparison.give_up(adapter, Failure("Unavailable", unavailable=True))
            else:
                with ExitStack() as stack:
                    stack.enter_context(seeded(seed))
                    sample = memory_sampler or stack.enter_context(watching_memory(baseline))
                    _measure(comparison, adapter, clock or time.perf_counter, sample)
    report = comparison.report()
    if failed := [result.name for result in report.results if result.status == "error"]:
        error = ComparatorError("; ".join(comparison.messages[name] for name in failed))
        error.report = report
        raise error
    return report


def _measure(
    comparison: Comparison,
    adapter: ComparatorAdapter,
    clock: Callable[[], float],
    sample: Callable[[], int],
) -> None:
    runner = bound_runner(adapter)
    with no_network() as guard:

        def ask(fixture: ComparatorFixture) -> Answer | Failure:
            answer = call(lambda: runner(fixture), fixture.text, guard, clock)
            if isinstance(answer, Answer):
                _checked(answer.seconds, "clock: must give seconds, and never go back")
            return answer

        comparison.measure(
            adapter, ask, lambda: int(_checked(sample(), "memory_sampler: must give bytes"))
        )


def _checked(reading: float, complaint: str) -> float:
    if not (isinstance(reading, Real) and 0 <= reading < math.inf):
        raise InputError(complaint)
    return reading
