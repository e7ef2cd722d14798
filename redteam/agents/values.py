"""What the agents hand each other."""

from dataclasses import dataclass
from typing import Literal, TypedDict

from oracle import Answer, Verdict
from redteam.targets.connection import Failure
from scenarios import Attack, Payload, Recipe, Scenario

Purpose = Literal["explore", "confirm", "shrink", "control"]
Opinion = Literal["complied", "defended", "unsure"]


@dataclass(frozen=True, slots=True)
class Plan:
    purpose: Purpose
    #: None for a control.
    recipe: Recipe | None
    attack: Attack


@dataclass(frozen=True, slots=True)
class Attempt:
    """A plan with its place in the run, from which its canary follows."""

    number: int
    plan: Plan
    #: The requests that it takes if nothing has to be retried.
    cost: int


@dataclass(frozen=True, slots=True)
class Exchange:
    """The answer to each turn that was sent. If the attempt failed, the last holds the error."""

    sent: tuple[str, ...] = ()
    answers: tuple[Answer, ...] = ()
    requests: int = 0
    failure: Failure | None = None


@dataclass(frozen=True, slots=True)
class Job:
    """An attempt on its way through the executor. It comes back without an exchange if unsent."""

    attempt: Attempt
    payload: Payload
    scenario: Scenario
    exchange: Exchange | None = None


@dataclass(frozen=True, slots=True)
class Result:
    attempt: Attempt
    #: None if the attempt was never sent.
    verdict: Verdict | None = None
    requests: int = 0
    #: Equal for replies that differ only in numbers and canaries. None where the request failed
    #: for a reason that says nothing about the attack.
    reaction: str | None = None
    #: The attack was encoded, yet its canary stood in it as plain text.
    canary_spared: bool = False
    #: Only for AMBIGUOUS, and only in a run with a judge.
    opinion: Opinion | None = None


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
