"""The graph's state."""

from typing import TypedDict

from redteam.core.values import Attempt, Job, Result
from scenarios import Payload


class Round(TypedDict, total=False):
    """The graph's state. Each step replaces it, so it never grows with the run."""

    attempts: tuple[Attempt, ...]
    payloads: tuple[Payload, ...]
    #: The new jobs on the way to the executor; an earlier round's on the way back.
    jobs: tuple[Job, ...]
    #: Kept back by the echo control.
    withheld: tuple[Attempt, ...]
    results: tuple[Result, ...]
    #: The strategist needs the oldest round's answers before it plans more.
    wait: bool
    done: bool
    #: Why the executor sends no more.
    stopped: str | None
