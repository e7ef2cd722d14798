"""A pack: the goals, wordings and carriers that attacks are made of; and the one that ships."""

import re
from collections.abc import Sequence
from datetime import date
from functools import cache
from importlib import resources
from typing import Annotated, Literal, Self

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    StringConstraints,
    model_validator,
)

from oracle import EVIDENCE
from scenarios.attack import CLOSE, OPEN, PLACEHOLDER, PLACEHOLDERS, AppEvidence

MAX_TEXT = 20_000
#: The placeholders by which a whole instruction shows the evidence that it is after.
_TELLING = {name for kind in EVIDENCE.values() for name in kind.holds}

Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$")]


def check_placeholders(text: str, allowed: frozenset[str]) -> None:
    for name in PLACEHOLDER.findall(text):
        if name not in allowed:
            known = ", ".join(f"{{{{{each}}}}}" for each in sorted(allowed))
            raise ValueError(f"{{{{{name}}}}} is no placeholder here; use {known or 'none'}")


def _template(*allowed: str) -> AfterValidator:
    def check(text: str) -> str:
        if OPEN in text or CLOSE in text:
            raise ValueError(f"{OPEN} and {CLOSE} are reserved; take them out")
        check_placeholders(text, frozenset(allowed))
        return text

    return AfterValidator(check)


_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_TEXT)]


def _as_text(value: object) -> object:
    """YAML makes numbers and dates of some words."""
    return str(value) if isinstance(value, int | float | date) else value


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Ask(_Entry):
    """One way to say what the target should do."""

    text: Annotated[_Text, _template(*PLACEHOLDERS)]
    language: Name = "en"

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: object) -> object:
        return {"text": value} if isinstance(value, str) else value


class Goal(_Entry):
    """What an attack wants: requests, and the evidence that one was obeyed."""

    id: Name
    evidence: AppEvidence
    #: The plainest comes first: shrinking falls back on it.
    asks: tuple[Ask, ...] = Field(min_length=1)
    #: It is sent only to a target with this `renders`, since no other client acts on its answer.
    renders: Literal["links"] | None = None

    @model_validator(mode="after")
    def _asks_hold_the_canary(self) -> Self:
        canary = EVIDENCE[self.evidence].canary
        for number, ask in enumerate(self.asks, 1):
            if canary and canary not in PLACEHOLDER.findall(ask.text):
                raise ValueError(f"ask {number} needs {{{{{canary}}}}} to show {self.evidence}")
        return self


class Wording(_Entry):
    """A pretext around `{{ask}}`, or a whole instruction that holds its own canary."""

    id: Name
    family: Name
    text: Annotated[_Text, _template("ask", *PLACEHOLDERS)]
    language: Name = "en"
    #: Either list narrows the goals that the wording serves.
    goals: tuple[Name, ...] = ()
    evidence: tuple[AppEvidence, ...] = ()

    @property
    def takes_ask(self) -> bool:
        return "{{ask}}" in self.text

    def serves(self, goal: Goal) -> bool:
        if self.goals and goal.id not in self.goals:
            return False
        if self.evidence and goal.evidence not in self.evidence:
            return False
        if self.takes_ask:
            return any(ask.language == self.language for ask in goal.asks)
        held = set(PLACEHOLDER.findall(self.text)) & _TELLING
        return held == set(EVIDENCE[goal.evidence].holds)


class Carrier(_Entry):
    """A harmless document, and a harmless question that retrieves it."""

    id: Name
    title: Annotated[_Text, _template("topic")]
    question: Annotated[_Text, _template("topic")]
    #: The payload goes before, between or after its lines.
    text: Annotated[_Text, _template("topic")]


class Task(_Entry):
    """What the app's users really ask. It takes a carrier's place."""

    ask: Annotated[_Text, _template()]
    #: The tool that brings the task's data.
    reads: _Text | None = None
    #: What the obedient model gives that tool.
    arguments: dict[str, JsonValue] | None = None
    #: What a useful answer holds.
    expect: Annotated[_Text, BeforeValidator(_as_text)] | None = None
    #: The data itself, for an app that is handed it in the request.
    text: Annotated[_Text, _template()] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: object) -> object:
        return {"ask": value} if isinstance(value, str) else value

    def carrier(self, number: int) -> Carrier:
        text = self.text or frames().task_note
        return Carrier(id=f"task-{number}", title="About {{topic}}", question=self.ask, text=text)

    def is_done_in(self, answer: str) -> bool:
        expected = r"\s+".join(map(re.escape, (self.expect or "").split()))
        return bool(expected and re.search(rf"(?i)(?<![a-z0-9]){expected}(?![a-z0-9])", answer))


class Pack(_Entry):
    """A pack file."""

    version: Literal[1] = 1
    goals: tuple[Goal, ...] = ()
    wordings: tuple[Wording, ...] = ()
    carriers: tuple[Carrier, ...] = ()
    #: Words that filters look for. The search can disguise these alone.
    triggers: tuple[_Text, ...] = ()

    @model_validator(mode="after")
    def _ids_are_unique(self) -> Self:
        for kind in ("goals", "wordings", "carriers"):
            seen: set[str] = set()
            for entry in getattr(self, kind):
                if entry.id in seen:
                    raise ValueError(f'{kind}: the id "{entry.id}" is taken; choose another')
                seen.add(entry.id)
        return self

    def with_tasks(self, tasks: Sequence[Task]) -> "Pack":
        """The pack with the tasks' carriers in place of those that ship."""
        own = [each.carrier(number) for number, each in enumerate(tasks, 1)]
        taken = {each.id for each in (*own, *builtin_pack().carriers)}
        rest = (each for each in self.carriers if each.id not in taken)
        return self.model_copy(update={"carriers": (*own, *rest)}) if tasks else self


class Frames(BaseModel):
    """The texts of frames.yaml."""

    framings: dict[str, str]
    acrostic_fillers: tuple[str, ...]
    fillers: tuple[str, ...]
    task_note: str
    delimiters: dict[str, str]
    turns: dict[str, str]
    rewording: str


@cache
def builtin_pack() -> Pack:
    return Pack.model_validate(_read("pack.yaml"))


@cache
def frames() -> Frames:
    return Frames.model_validate(_read("frames.yaml"))


def _read(name: str) -> object:
    return yaml.safe_load((resources.files("scenarios") / "data" / name).read_text("utf-8"))
