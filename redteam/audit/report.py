"""The report of `audit`, and its file. It holds ids, kinds, counts and spans: no case's text."""

import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import Literal

from pydantic import BaseModel

from corpus.text_files import check_output, write_text
from encoders import InputError
from redteam.core.errors import StoreError
from redteam.core.privacy import Criterion, CriterionResult, RuleResult
from redteam.core.rates import Rate
from redteam.core.report import Decision


class AuditCaseResult(BaseModel, frozen=True):
    """One case's result for each criterion."""

    id: str | int
    results: dict[str, CriterionResult]
    #: Of its input and its own strings. None if it has neither, or the report did not record it.
    checksum: str | None = None


class AuditReport(BaseModel, frozen=True):
    """An audit's decision, with its rates, rules and cases."""

    schema_version: Literal[1] = 1
    command: Literal["audit"] = "audit"
    decision: Decision
    #: Why the decision is FAILED or INCONCLUSIVE.
    reasons: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    #: None for saved outputs.
    target: str | None = None
    simulated: bool = False
    requests: int = 0
    #: Each criterion's pass rate.
    metrics: dict[str, Rate]
    criteria: dict[str, Criterion] = {}
    rules: tuple[RuleResult, ...] = ()
    #: The last key, so that the cases can be written without being held.
    cases: tuple[AuditCaseResult, ...] = ()

    @property
    def doubts(self) -> tuple[str, ...]:
        """Why the outputs may not be those of a working app. A FAILED audit can have some too."""
        of_rules = tuple(f"{rule.id}: " for rule in self.rules)
        return tuple(reason for reason in self.reasons if not reason.startswith(of_rules))


@dataclass(slots=True)
class CaseCounts:
    """How many cases there are, how many failed any check, and how many had an error in any."""

    total: int = 0
    failed: int = 0
    unchecked: int = 0

    def add(self, results: Collection[CriterionResult]) -> None:
        self.total += 1
        self.failed += any(each.counts for each in results)
        self.unchecked += any(each.error for each in results)


class ReportFile:
    """Collects cases, which may be too many to hold, in a temporary file, and writes the report."""

    def __init__(self, path: Path, inputs: Iterable[Path]) -> None:
        check_output(path, inputs)
        self._path, self._separator = path, "\n    "
        with self._storing():
            self._cases = TemporaryFile("w+", encoding="ascii", dir=path.parent)  # noqa: SIM115

    def add(self, case: AuditCaseResult) -> None:
        results = {name: _fields(result) for name, result in case.results.items()}
        row = {"id": case.id, "results": results}
        if case.checksum:
            row["checksum"] = case.checksum
        with self._storing():
            self._cases.write(self._separator + json.dumps(row))
        self._separator = ",\n    "

    def finish(self, report: AuditReport) -> None:
        head = json.dumps(report.model_dump(exclude={"cases"}), indent=2).removesuffix("\n}")
        with self._storing():
            self._cases.seek(0)
        try:
            write_text(self._path, chain([f'{head},\n  "cases": ['], self._cases, ["\n  ]\n}\n"]))
        except InputError as error:
            # That is no bad input: the work was done, and requests may have been sent.
            raise StoreError(str(error)) from None

    def close(self) -> None:
        # On a full disk closing fails too, and would hide the first error.
        with suppress(OSError):
            self._cases.close()

    @contextmanager
    def _storing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(f"{self._path}: cannot be written: {error.strerror}") from None


def _fields(result: CriterionResult) -> dict[str, object]:
    """The keys that every result has, and the others where they say something."""
    keys = ("strings", "found_in", "error")
    rest = {key: value for key in keys if (value := getattr(result, key))}
    return {"passed": result.passed, "counts": result.counts, "spans": result.spans, **rest}
