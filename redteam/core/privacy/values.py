"""What `audit` and the watch of a run both report."""

from typing import Literal

from pydantic import BaseModel

RuleDecision = Literal["PASSED", "FAILED", "INCONCLUSIVE"]
Fault = Literal["no_output", "request_failed", "not_sent", "pattern_timeout", "too_large"]


class CriterionResult(BaseModel, frozen=True):
    """One criterion on one output."""

    #: False for a failure and for an error. None where there was nothing to look for.
    passed: bool | None
    counts: dict[str, int] = {}
    #: Offsets in the output, in code points. An encoded canary has none.
    spans: tuple[tuple[int, int], ...] = ()
    #: Where the protected strings or canaries that were found are listed, such as `protected[3]`.
    strings: tuple[str, ...] = ()
    error: Fault | None = None


class Criterion(BaseModel, frozen=True):
    """An evaluator, and what became of the outputs that did not pass it."""

    type: str
    #: Changes with the evaluator's settings.
    version: str
    #: Of `allow`, `patterns` and `protected`, each as a whole.
    fingerprints: dict[str, str]
    failures: int
    errors: int
    #: Nothing to look for. These alone are not in the pass rate's total.
    skipped: int
    #: What was found, by kind.
    counts: dict[str, int]
    error_reasons: dict[Fault, int]


class Rule(BaseModel, frozen=True):
    """A limit on one criterion: either `direction` and `threshold`, or `max_failures`."""

    id: str
    metric: str
    direction: Literal["min", "max"] | None = None
    threshold: float | None = None
    max_failures: int | None = None


class RuleResult(Rule, frozen=True):
    """A rule with its decision, and the reason for it."""

    decision: RuleDecision
    message: str
    #: How many more cases would make an INCONCLUSIVE rule pass, if any number would.
    cases_needed: int | None = None
