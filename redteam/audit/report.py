"""The report of `audit`. It holds ids, kinds, counts and spans: no text of any case."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from redteam.core.privacy.values import Criterion, CriterionResult, RuleResult
from redteam.core.rates import Rate
from redteam.core.report import Decision


class AuditCaseResult(BaseModel, frozen=True):
    """One case's result for each criterion."""

    id: str | int
    results: dict[str, CriterionResult]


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
