"""The report of `diff` on two runs."""

from typing import Literal

from pydantic import BaseModel

from oracle.evidence.kind import Fix
from redteam.core.rates import Rate
from redteam.core.report import EXIT_CODES, Decision
from scenarios import Evidence, Recipe

Status = Literal["new", "still_open", "unclear", "not_tried_again", "fixed"]


class Change(BaseModel, frozen=True):
    """What became of one finding between two runs."""

    id: str
    #: The id of its root cause.
    cause: str
    status: Status
    reason: str
    evidence: Evidence
    recipe: Recipe
    #: The fresh trials of this very attack in each run.
    before: Rate
    after: Rate


class CauseChange(BaseModel, frozen=True):
    """What became of one root cause. One that is `worse` was open before, and has a new finding."""

    id: str
    title: str
    status: Status | Literal["worse"]
    severity: str
    impact: str
    fix: Fix
    #: The ids of its changes.
    findings: tuple[str, ...]


class Diff(BaseModel, frozen=True):
    """What changed between two runs."""

    schema_version: Literal[1] = 1
    decision: Decision
    reasons: tuple[str, ...]
    notes: tuple[str, ...]
    target: str
    root_causes: tuple[CauseChange, ...]
    changes: tuple[Change, ...]

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.decision]
