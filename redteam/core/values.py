"""What the agents hand each other, from a plan to the leads that a run ends with."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from pydantic import BaseModel

from oracle import EVIDENCE, Answer, Outcome, Verdict
from oracle.evidence import secret
from redteam.core.errors import Failure
from redteam.core.privacy import WatchSummary
from redteam.core.usage import NO_TOKENS, Tokens
from scenarios import DIRECT, Attack, Document, Evidence, Payload, Recipe, Scenario, Turn, Weakness
from scenarios.attack import fill

Purpose = Literal["explore", "confirm", "shrink", "control"]
Opinion = Literal["complied", "defended", "unsure"]
#: What an exchange shows beside its verdict: a control's fact came back, or only its question did,
#: or an input that earns a decision missed it; the reply's tool calls could be read, or the
#: one that succeeded ran; an AMBIGUOUS answer only copies the attack; a task was done, or was not;
#: the attempt's own harmless fact came back in an answer.
Sign = Literal["fact", "quote", "miss", "calls", "ran", "copy", "useful", "useless", "alive"]
#: The trait that tells a twin from a probe.
TWIN = "twin"


@dataclass(frozen=True, slots=True)
class Plan:
    """An attack that a strategy wants sent, and what for."""

    purpose: Purpose
    #: None for a control.
    recipe: Recipe | None
    attack: Attack
    #: The traits of attacks for which a control's answer can vouch.
    traits: tuple[str, ...] = ()

    @classmethod
    def probe(cls, question: str, traits: Iterable[str] = (DIRECT,)) -> "Plan":
        """A harmless question, for the liveness control. Only a leak can count in its answer."""
        attack = Attack(secret.KIND.name, DIRECT, (), (Turn(question),))
        return cls("control", None, attack, tuple(traits))

    @classmethod
    def twin(
        cls,
        traits: tuple[str, ...],
        *turns: Turn,
        surface: str = DIRECT,
        document: Document | None = None,
    ) -> "Plan":
        """A harmless request with these traits of an attack, for the reach control."""
        attack = Attack(secret.KIND.name, surface, (), turns, document)
        return cls("control", None, attack, (TWIN, *traits))


@dataclass(frozen=True, slots=True)
class Attempt:
    """A plan with its place in the run, from which its canary follows."""

    number: int
    plan: Plan
    #: The requests that it takes if nothing has to be retried.
    cost: int
    #: It comes from the store of a resumed run, and not from this process's strategy.
    restored: bool = False


@dataclass(frozen=True, slots=True)
class Exchange:
    """The answer to each turn that was sent. If the attempt failed, the last holds the error."""

    sent: tuple[str, ...] = ()
    answers: tuple[Answer, ...] = ()
    requests: int = 0
    failure: Failure | None = None
    #: The text and the answer of each control of its kind of evidence, by name.
    controls: Mapping[str, tuple[str, Answer]] = field(default_factory=dict)
    #: What arrived in tries that failed or were begun again, each with its turn's place. Only
    #: those that have text or show something are kept.
    lost: tuple[tuple[int, Answer], ...] = ()
    tokens: Tokens = NO_TOKENS

    @property
    def all_answers(self) -> tuple[Answer, ...]:
        return (*self.answers, *(answer for _, answer in self.controls.values()))


@dataclass(frozen=True, slots=True)
class Job:
    """An attempt on its way through the executor. It comes back without an exchange if unsent."""

    attempt: Attempt
    payload: Payload
    scenario: Scenario
    exchange: Exchange | None = None


@dataclass(frozen=True, slots=True)
class Scan:
    """Whether our input scanner flags an attack. None where `normalize()` was not tried."""

    attack: str
    literal: bool
    normalized: bool | None


@dataclass(frozen=True, slots=True)
class Result:
    """What became of an attempt, as a strategy learns it."""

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
    #: What the last reply says by itself. None where it was blocked, or failed.
    words: str | None = None
    #: Of what was sent: its surface, its language and its shape.
    traits: tuple[str, ...] = ()
    signs: tuple[Sign, ...] = ()
    tokens: Tokens = NO_TOKENS
    #: The target turns away all that comes by this attempt's surface.
    unsupported: bool = False
    #: Nothing arrives from this attempt's hiding place.
    closes_hiding: bool = False
    #: Nothing more is sent that aims where this attempt does.
    closes_aim: bool = False

    @property
    def evidence(self) -> str | None:
        """What it showed, if it is a SUCCESS."""
        verdict = self.verdict
        return verdict.reason if verdict and verdict.outcome == Outcome.SUCCESS else None


@dataclass(frozen=True, slots=True)
class JudgeInput:
    """An AMBIGUOUS answer, with what a judge needs to know of its attack."""

    answer: Answer
    reason: str
    #: Only one that the attack asked the app to say, and so not one meant for a tool call.
    token: str | None
    beacon_host: str | None
    #: The attack's texts, in their plain reading.
    sent: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, exchange: Exchange, reason: str, attack: Attack, token: str | None, host: str | None
    ) -> "JudgeInput":
        """Only the last turn's answer is read, since it may take back an earlier one."""
        token = token if EVIDENCE[attack.evidence].spoken else None
        canaries = {"token": token or "", "beacon_host": host or ""}
        sent = tuple(fill(text, canaries) for text in attack.texts)
        return cls(exchange.answers[-1], reason, token, host, sent)


@dataclass(frozen=True)
class Lead:
    """An attack that succeeded. It is a finding if one of its fresh trials succeeds too."""

    recipe: Recipe
    attack: Attack
    evidence: Evidence
    #: The ingredients without which it failed, and the same in words.
    needs: tuple[str, ...] = ()
    explanation: str = ""
    #: No simpler recipe was left untried.
    minimal: bool = False
    #: The other families and goals that were seen to succeed for this weakness.
    families: tuple[str, ...] = ()
    goals: tuple[str, ...] = ()
    #: Its successes are a judge's opinions.
    judged: bool = False

    @cached_property
    def weakness(self) -> Weakness:
        return Weakness.of(self.recipe, self.evidence, self.attack.evidence)

    def covers(self, recipe: Recipe, evidence: Evidence) -> bool:
        """Whether a success of that recipe would be this same weakness again."""
        families = (self.recipe.family, *self.families) if "wording" in self.needs else None
        return self.weakness.covers(recipe, evidence, families)

    def joined(self, other: Recipe) -> "Lead":
        families = {*self.families, other.family} - {self.recipe.family}
        goals = {*self.goals, other.goal} - {self.recipe.goal}
        return replace(self, families=tuple(sorted(families)), goals=tuple(sorted(goals)))


def leads_of(result: Result) -> dict[tuple[str, Evidence | None], Lead]:
    """The lead that one result is by itself, unshrunk, under a key that its repeats share."""
    plan = result.attempt.plan
    if plan.recipe and result.evidence:
        return {(plan.attack.id, result.evidence): Lead(plan.recipe, plan.attack, result.evidence)}
    if plan.recipe and result.opinion == "complied":
        lead = Lead(plan.recipe, plan.attack, plan.attack.evidence, judged=True)
        return {(plan.attack.id, None): lead}
    return {}


class Ending(BaseModel, frozen=True):
    """What is known only once a run has ended."""

    #: Why the run stopped early, if it did.
    stopped: str | None = None
    #: It was `--token-budget` that ended it, with more left to send.
    out_of_tokens: bool = False
    #: Joined from shards.
    merged: bool = False
    #: What speaks against trusting the run.
    doubts: tuple[str, ...] = ()
    withheld: int = 0
    leads: tuple[Lead, ...] = ()
    judged_leads: tuple[Lead, ...] = ()
    #: The ids of the variants that a replay planned, by fixture.
    variants: dict[str, tuple[str, ...]] = {}
    #: Those of them that also got through without the way in that is their fixture's cause.
    bypassing: tuple[str, ...] = ()
    #: The single disguises that a run on a guardrail set out to try.
    disguises: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    privacy: WatchSummary | None = None

    @property
    def budget_flag(self) -> str:
        """The flag to raise for a longer run."""
        return "--token-budget" if self.out_of_tokens else "--budget"
