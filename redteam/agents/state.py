"""The graph's state."""

from collections.abc import Callable
from typing import TypedDict

from redteam.core.privacy import WatchSummary
from redteam.core.report import Report
from redteam.core.values import Attempt, Ending, Job, Result, Scan
from redteam.judges.judge import JudgeRecord
from scenarios import Payload


class Round(TypedDict, total=False):
    """What the agents hand on, in the order in which it is made. It never grows with the run."""

    attempts: tuple[Attempt, ...]
    #: The strategist needs the oldest round's answers before it plans more.
    wait: bool
    payloads: tuple[Payload, ...]
    jobs: tuple[Job, ...]
    #: Kept back by the echo control.
    withheld: tuple[Attempt, ...]
    #: The jobs of the oldest round in flight, with their exchanges.
    answered: tuple[Job, ...]
    #: Why the executor sends no more, and what else it has to tell the user.
    stopped: str | None
    notes: list[str]
    doubts: list[str]
    #: One for each of `answered`.
    results: tuple[Result, ...]
    judged_by: JudgeRecord
    #: Gives what the privacy checks have seen. It is called once, at the end.
    privacy: Callable[[], WatchSummary]
    scans: tuple[Scan, ...]
    #: Set by the strategist once nothing is left to do.
    ending: Ending
    report: Report
