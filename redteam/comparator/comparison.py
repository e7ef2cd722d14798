"""A comparison: its settings, each adapter's result and the report, and its Python entry point."""

import hashlib
import json
import math
import re
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import fields
from datetime import UTC, date, datetime
from numbers import Real

from encoders import InputError
from redteam.comparator.adapters import (
    ComparatorAdapter,
    ComparatorBudget,
    bound_runner,
    checked_adapters,
    plain_name,
)
from redteam.comparator.calling import Answer, Failure, call, seeded
from redteam.comparator.fixtures import ComparatorFixture, checked_fixtures
from redteam.comparator.guard import no_network
from redteam.comparator.memory import resident, watching_memory
from redteam.comparator.report import AdapterResult, ComparatorReport, Metrics, Status
from redteam.comparator.scoring import Score, ShownLabels
from redteam.core.report import Decision

CRITICAL_LABELS = (
    *("SSN", "ID_NUM", "API_KEY", "ACCOUNT_NUMBER", "PASSWORD"),
    *("PIN", "CREDIT_CARD", "CVV", "IBAN", "BIC"),
)

#: The settings that a report shows. All others are only hashed.
_NAMES = ("name", "version", "model_name", "device")
_SETTINGS = [each.name for each in fields(ComparatorAdapter) if each.name != "runner"]
# The guard, the random state and the memory belong to the whole process.
_TURN = threading.RLock()

_Ask = Callable[[ComparatorFixture], Answer | Failure]


class Comparison:
    """Scores one adapter after another on the same fixtures, and builds the report."""

    def __init__(
        self,
        fixtures: Iterable[ComparatorFixture],
        budget: ComparatorBudget | None,
        seed: int,
        critical_labels: Iterable[str],
        generated_at: str | date | None,
    ) -> None:
        if not isinstance(budget, ComparatorBudget | None):
            raise InputError("budget: expected a ComparatorBudget")
        if type(seed) is not int:
            raise InputError("seed: expected an integer")
        labels = list(critical_labels)
        if isinstance(critical_labels, str) or not all(isinstance(each, str) for each in labels):
            raise InputError("critical_labels: expected a list of labels")
        self._fixtures = checked_fixtures(fixtures)
        self._budget = budget or ComparatorBudget()
        self._seed = seed
        self._critical = sorted(set(labels))
        self._date = _date(generated_at)
        self._shown = ShownLabels(self._fixtures, self._critical)
        self._fixtures_sha256 = _digest(
            (each.fixture_id, each.text, each.gold_spans, each.language, each.metadata)
            for each in self._fixtures
        )
        self._settings: list[object] = []
        self._results: list[AdapterResult] = []
        #: For the operator: why an adapter has no metrics, by its name in the report.
        self.messages: dict[str, str] = {}

    def measure(self, adapter: ComparatorAdapter, ask: _Ask, sample: Callable[[], int]) -> None:
        """Score an adapter. A failure leaves no metrics, since partial ones would flatter it."""
        score, seconds, readings = Score(self._critical, self._shown), [], [sample()]
        for number, fixture in enumerate(self._fixtures, 1):
            answer = ask(fixture)
            if isinstance(answer, Failure):
                self.give_up(adapter, answer, f" on fixture {number}")
                return
            readings.append(sample())
            seconds.append(answer.seconds)
            score.add(fixture, answer.spans)
        self._record(adapter, "measured", None, score.metrics(seconds, readings, self._budget))

    def give_up(self, adapter: ComparatorAdapter, failure: Failure, place: str = "") -> None:
        name = plain_name(adapter.name)
        event = "is unavailable" if failure.unavailable else f"failed{place} with {failure.kind}"
        self.messages[name] = ": ".join(filter(None, [f"adapter {name} {event}", failure.advice]))
        self._record(adapter, "unavailable" if failure.unavailable else "error", failure.kind, None)

    def report(self) -> ComparatorReport:
        limits = self._budget.max_latency_ms, self._budget.max_memory_bytes
        run = self._fixtures_sha256, self._seed, self._critical, limits
        return ComparatorReport(
            decision=_decision(self._results, gated=limits != (None, None)),
            generated_at=self._date,
            seed=self._seed,
            reproducibility_hash=_digest([run, *self._settings]),
            fixtures_sha256=self._fixtures_sha256,
            fixture_count=len(self._fixtures),
            critical_labels=tuple(sorted(set(map(self._shown, self._critical)))),
            max_latency_ms=self._budget.max_latency_ms,
            max_memory_bytes=self._budget.max_memory_bytes,
            results=tuple(self._results),
        )

    def _record(
        self, adapter: ComparatorAdapter, status: Status, reason: str | None, found: Metrics | None
    ) -> None:
        self._settings.append({key: getattr(adapter, key) for key in _SETTINGS})
        names = {key: plain_name(getattr(adapter, key) or "") or None for key in _NAMES}
        result = {**names, "status": status, "reason": reason, "metrics": found}
        self._results.append(AdapterResult.model_validate(result))


def _decision(results: Sequence[AdapterResult], *, gated: bool) -> Decision:
    statuses = {result.status for result in results}
    if any(result.metrics and result.metrics.within_budget is False for result in results):
        return "FAILED"
    if gated:
        return "PASSED" if statuses == {"measured"} else "INCONCLUSIVE"
    return "MEASURED" if "measured" in statuses and "error" not in statuses else "INCONCLUSIVE"


def _date(given: str | date | None) -> str:
    if given is None:
        return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    if isinstance(given, date):
        return given.isoformat()
    # fromisoformat() takes any sign between the date and the time.
    if isinstance(given, str) and re.fullmatch(r"[0-9TZ :.+-]{8,40}", given):
        with suppress(ValueError):
            datetime.fromisoformat(given)
            return given
    raise InputError("generated_at: give a date, or ISO 8601 text such as 2026-01-31T12:00:00Z")


def _digest(values: Iterable[object]) -> str:
    """The SHA-256 of JSON values, whatever the order of their keys."""
    total = hashlib.sha256()
    for value in values:
        total.update(json.dumps(value, sort_keys=True).encode() + b"\n")
    return total.hexdigest()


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
    """Call each adapter once on each fixture, in this process. Labels are compared as given.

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
                watch = nullcontext(memory_sampler) if memory_sampler else watching_memory(baseline)
                with seeded(seed), watch as sample:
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
    with no_network() as tripped:

        def ask(fixture: ComparatorFixture) -> Answer | Failure:
            answer = call(lambda: runner(fixture), fixture.text, tripped, clock)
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
