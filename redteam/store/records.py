"""What the store hands out."""

from dataclasses import dataclass
from typing import NamedTuple

from pydantic import BaseModel

from redteam.core.settings import Inputs, Settings
from redteam.core.values import Exchange, Opinion, Purpose
from scenarios import Evidence, Surface


class Header(BaseModel, frozen=True):
    """What is known before the first request."""

    settings: Settings
    inputs: Inputs
    target: str
    simulated: bool
    surfaces: tuple[Surface, ...]
    evidence: tuple[Evidence, ...]
    tools: tuple[str, ...]
    budget: int

    @property
    def is_redactor(self) -> bool:
        return "identifier" in self.evidence


@dataclass(frozen=True, slots=True)
class Logged:
    #: A hash of what was sent. A resume takes the answers only for the very same scenario.
    scenario: str
    exchange: Exchange
    done: bool


class Row(NamedTuple):
    """One result with the labels of its attack, which a control lacks."""

    number: int
    purpose: Purpose
    attack: str
    verdict: str
    reason: str
    reaction: str | None
    requests: int
    family: str
    surface: Surface
    encoders: str
    flagged: bool
    flagged_normalized: bool | None
    opinion: Opinion | None
