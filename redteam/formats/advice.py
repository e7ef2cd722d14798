"""How grave a finding is, and the advice that follows from its way in (advice.yaml)."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import yaml
from pydantic import BaseModel, TypeAdapter

from oracle.evidence.kind import Fix

#: The least score of each level, as in CVSS.
_LEVELS = {"critical": 9, "high": 7, "medium": 4, "low": 0}


@dataclass(frozen=True, slots=True)
class Risk:
    """A kind of evidence, shown by a direct or by an indirect attack."""

    #: A rule's id in SARIF, so it never changes.
    id: str
    title: str
    #: From 0 to 10, as code scanning ranks it.
    score: float

    @property
    def level(self) -> str:
        return next(level for level, least in _LEVELS.items() if self.score >= least)

    @property
    def rank(self) -> int:
        return list(_LEVELS).index(self.level)


class Entry(BaseModel, frozen=True):
    """What follows from one trait of a finding."""

    references: tuple[str, ...] = ()
    fix: Fix | None = None


@cache
def trait_advice() -> dict[str, Entry]:
    text = files("redteam.formats").joinpath("advice.yaml").read_text(encoding="utf-8")
    return TypeAdapter(dict[str, Entry]).validate_python(yaml.safe_load(text))
