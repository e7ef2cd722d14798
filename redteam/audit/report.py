"""The report of `audit`. It holds ids, kinds, counts and spans: no text of any case."""

from typing import Literal

from pydantic import BaseModel

from redteam.core.privacy.values import Criterion, CriterionResult, RuleResult
from redteam.core.rates import Rate
from redteam.core.report import EXIT_CODES, Decision


class AuditCaseResult(BaseModel, frozen=True):
    id: str | int
    results: dict[str, CriterionResult]


class AuditReport(BaseModel, frozen=True):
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
    def exit_code(self) -> int:
        return EXIT_CODES[self.decision]
