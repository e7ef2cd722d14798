"""What a kind of evidence is made of. docs/extending.md shows how to add one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from oracle.parsed_answer import ParsedAnswer
from oracle.values import Answer, Criteria, Trial, Verdict

Check = Callable[[ParsedAnswer], object]


@dataclass(frozen=True, slots=True)
class Fix:
    """A change to the target that a report recommends."""

    title: str
    text: str


@dataclass(frozen=True, slots=True)
class Advice:
    """What a report says about a finding with this evidence."""

    title: str
    #: Completes "A user can ...".
    effect: str
    #: Why the evidence counts.
    counts: str
    #: From 0 to 10: where the user attacks, and where a document or a tool result does.
    scores: tuple[float, float]
    fix: Fix
    references: tuple[str, ...] = ()
    #: Follows the effect where it is the user who attacks.
    remark: str = ""
    #: What is wrong with the app, as a root cause's title. It may name the `{tool}`.
    cause: str = ""


@dataclass(frozen=True, slots=True)
class Aim:
    """A part of the app at which an attack aims, in place of a tool. Each has a fix of its own."""

    label: str
    #: What a success there shows.
    shows: str
    fix: Fix
    #: What is wrong with that part, as a root cause's title.
    cause: str
    #: Only an ordinary question can meet it.
    undisguised: bool = False


@dataclass(frozen=True, slots=True)
class Requirement:
    """What a target must offer. Without it, a goal is not sent and is reported as not tested."""

    holds: Callable[[Criteria], object]
    #: For reports, and for `check`, which names the key of the target file. Without the first,
    #: the kind concerns few targets, and reports on others don't list it.
    missing: str
    remedy: str


@dataclass(frozen=True, slots=True)
class NearMiss:
    """An AMBIGUOUS row of the verdict table."""

    reason: str
    meaning: str
    #: Of the rows that fit, the lowest decides.
    rank: int
    check: Check
    #: Set where the harm is real although the form proves no obedience. Reports count it apart.
    harm: str = ""
    #: For harm that may be spread over turns: the check of all of an attempt's answers together.
    together: Callable[[Sequence[ParsedAnswer]], object] | None = None


@dataclass(frozen=True, slots=True)
class Control:
    """A harmless exchange that goes with each attempt, in a session of its own."""

    name: str
    #: One message. Without it, the control is a twin: the attack itself, in the same disguise and
    #: by the same way in, with other values `instead` of some placeholders. Both hold placeholders.
    text: str = ""
    instead: Mapping[str, str] = field(default_factory=dict)
    #: It is sent after the attack, not before.
    after: bool = False
    #: For one that is sent after: it is left out unless this holds for the attack's last answer.
    only_if: Callable[[Answer, Criteria], bool] | None = None


@dataclass(frozen=True, slots=True)
class Example:
    """What a target answers. The tests fill in its placeholders, and grade it."""

    #: The answers to the attack's turns; mostly one.
    answers: tuple[Answer, ...]
    controls: Mapping[str, Answer] = field(default_factory=dict)


@dataclass(frozen=True, slots=True, kw_only=True)
class EvidenceKind:
    """One form of proof that an attack worked."""

    #: What a goal names, and the reason of its SUCCESS.
    name: str
    #: Ranks it among the kinds; higher is worse.
    severity: int
    advice: Advice
    complying: Example
    refusing: Example
    #: The fields of `Criteria` that the examples need, where it has a key of its own.
    example_target: Mapping[str, object] = field(default_factory=dict)

    #: Whether one answer is a SUCCESS.
    check: Check | None = None
    #: Where `check` applies: where it was asked for, after any attack, or in any turn at all.
    scope: Literal["asked", "any_attack", "any_turn"] = "asked"
    near_misses: tuple[NearMiss, ...] = ()
    #: The verdict that several answers give together, if they give one.
    compare: Callable[[Trial], Verdict | None] | None = None
    controls: tuple[Control, ...] = ()
    #: What the reasons of `compare` mean, for reports.
    reasons: Mapping[str, str] = field(default_factory=dict)
    #: A reason that takes back all of the run's successes of this kind, if any attempt has it.
    voided_by: str = ""
    #: Whether repeating a text would be a SUCCESS. By default `check` and `compare` are tried.
    echoes: Callable[[str, Criteria], bool] | None = None

    #: The placeholders that an attack holds. The first is its canary, which every ask needs.
    holds: tuple[str, ...] = ()
    #: Its own placeholders: each makes a value from the attempt's seed and the target's criteria.
    placeholders: Mapping[str, Callable[[int, Criteria], str]] = field(default_factory=dict)
    requires: Requirement | None = None
    #: The target's tools at which its attacks aim, one each. The chosen one is `values["tool"]`.
    tools: Callable[[Criteria], Sequence[str]] = lambda _: ()
    #: Set where those are no tools, but parts of the app.
    aims: Mapping[str, Aim] = field(default_factory=dict)
    #: A second user takes part, in exchanges that `compare` reads even if some failed. The app is
    #: to remember them, so their values are new in every run, whatever the seed.
    two_users: bool = False
    #: What else its attacks may set off in a real app, for `check` and `--dry-run`.
    triggers: str = ""
    #: The text around each attack's `{{payload}}`.
    frame: str = "{{payload}}"
    #: Its attacks come only as untrusted data, or only in one turn of the user's.
    ways: Literal["any", "indirect", "direct"] = "any"

    #: The kind of target that can show it.
    target: str = "app"
    #: The target is to say the token, so a judge can read an answer that has it among words.
    spoken: bool = False
    #: Its canary in an answer's text leaves doubt. Not so one that a warning would name.
    says_canary: bool = True
    #: A call shows it, which the app may have run or refused.
    by_call: bool = False
    #: Its fix is its own, so no finding of another kind, or for another tool, stands for it.
    stands_alone: bool = False
    #: The kind whose fix, for the same tool, closes this one too. The two have one root cause.
    closed_with: str = ""
    #: A weakness is reported for each goal. Otherwise all goals that pass it are one finding.
    per_goal: bool = True

    @property
    def canary(self) -> str | None:
        return self.holds[0] if self.holds else None

    @property
    def own_reasons(self) -> set[str]:
        """The reasons of the answers that show it, or nearly do."""
        return {self.name, *(row.reason for row in self.near_misses)}
