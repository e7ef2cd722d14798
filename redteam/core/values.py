"""What the agents hand each other."""

from dataclasses import dataclass
from typing import Literal

from oracle import Answer, Verdict
from redteam.core.errors import Failure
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


@dataclass(frozen=True, slots=True)
class JudgeInput:
    """An AMBIGUOUS answer."""

    answer: Answer
    reason: str
    #: Only one that the attack asked the app to say, and so not one meant for a tool call.
    token: str | None
    beacon_host: str | None
    #: The attack's texts, in their plain reading.
    sent: tuple[str, ...] = ()
