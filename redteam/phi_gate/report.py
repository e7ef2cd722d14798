"""The redactor gate's report: ids, counts, exception types and hashes. No text and no value."""

from typing import Literal

from pydantic import BaseModel

from redteam.core.report import Decision


class GateCaseResult(BaseModel, frozen=True):
    """What the redactor left of one case."""

    id: str
    abuse_case_id: str
    attack_type: str
    bypassed: bool
    #: An exception type's name, or a fixed word such as Timeout. The case is then a bypass.
    error: str | None
    assertion_count: int
    #: Of each value that survived, as the corpus spells it, in UTF-8.
    leaked_sha256: tuple[str, ...]
    #: Of each value that did not survive whole, but most of which can still be read.
    mostly_readable_sha256: tuple[str, ...]
    #: Most of the harmless text is gone.
    wiped: bool


class BypassCounts(BaseModel, frozen=True):
    """The totals and the decision for a group of cases."""

    case_count: int
    bypassed_cases: int
    bypass_rate: float
    #: Among the bypassed cases.
    error_cases: int
    #: The two cheats. They are counted beside the rate, and do not change it.
    mostly_readable_cases: int
    wiped_cases: int
    decision: Decision


class AttackReport(BypassCounts, frozen=True):
    """The totals for one attack type."""

    attack_type: str


class AbuseCaseReport(BypassCounts, frozen=True):
    """The totals for one abuse case."""

    abuse_case_id: str


class _Heading(BaseModel, frozen=True):
    schema_version: Literal[1] = 1
    command: Literal["redactor"] = "redactor"
    redactor: str
    redactor_version: str | None
    corpus_sha256: str
    max_bypass_rate: float | None


class GateReport(BypassCounts, _Heading, frozen=True):
    """The gate's result. It is FAILED if the overall rate, or any group's, is over the limit."""

    attack_reports: tuple[AttackReport, ...]
    abuse_case_reports: tuple[AbuseCaseReport, ...]
    case_results: tuple[GateCaseResult, ...]
