"""The wording of risks, fixes and reasons, from advice.yaml."""

from functools import cache
from importlib.resources import files
from typing import Literal, get_args

import yaml
from pydantic import BaseModel

Level = Literal["critical", "high", "medium", "low"]


class Fix(BaseModel, frozen=True):
    title: str
    text: str


class Risk(BaseModel, frozen=True):
    #: A rule's id in SARIF, so it never changes.
    id: str
    title: str
    level: Level
    #: From 0 to 10, as code scanning ranks it.
    score: float

    @property
    def rank(self) -> int:
        return get_args(Level).index(self.level)


class Entry(BaseModel, frozen=True):
    """What follows from one trait of a finding."""

    references: tuple[str, ...] = ()
    fix: Fix | None = None


class Kind(Entry, frozen=True):
    """A kind of evidence."""

    counts: str
    needs: str
    direct: Risk
    indirect: Risk | None = None


class Advice(BaseModel, frozen=True):
    evidence: dict[str, Kind]
    traits: dict[str, Entry]
    surfaces: dict[str, str]
    reasons: dict[str, str]


@cache
def advice() -> Advice:
    text = files("redteam.formats").joinpath("advice.yaml").read_text(encoding="utf-8")
    return Advice.model_validate(yaml.safe_load(text))
