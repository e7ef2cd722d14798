"""What the store hands out."""

from dataclasses import dataclass
from typing import NamedTuple

from redteam.core.values import TWIN, Exchange, Opinion, Purpose, Result, Sign
from scenarios import Document, Scenario, Surface


@dataclass(frozen=True, slots=True)
class StoredExchange:
    """The latest try of one attempt. Its `requests` are those of all its tries."""

    number: int
    tries: int
    #: The plan's purpose and the id of its attack. None where version 1 left an exchange ungraded.
    plan: tuple[Purpose, str] | None
    exchange: Exchange
    document: Document | None
    done: bool

    @property
    def has_outcome(self) -> bool:
        """False where an outage or a crash left nothing of it but the requests."""
        answered = any(answer.error is None for answer in self.exchange.all_answers)
        return self.done or answered or bool(self.exchange.lost)

    def is_of(self, scenario: Scenario) -> bool:
        """Whether it was this scenario that was sent."""
        if self.document or scenario.document:
            # A planted document is asked for in other words than the scenario's.
            return self.document == scenario.document
        sent, turns = self.exchange.sent, scenario.turns
        stopped = not self.done or any(a.error or a.blocked for a in self.exchange.answers)
        fits = (text in (t.text, t.if_shown) for text, t in zip(sent, turns, strict=False))
        return all(fits) and (len(sent) == len(turns) or (stopped and len(sent) < len(turns)))


class Row(NamedTuple):
    """One result with the labels of its attack, which a control lacks."""

    number: int
    purpose: Purpose
    attack: str
    verdict: str
    reason: str
    reaction: str | None
    requests: int
    words: str | None
    #: Each is a list of names, with spaces between.
    traits: str
    signs: str
    family: str = ""
    surface: Surface = ""
    encoders: str = ""
    flagged: bool | None = None
    flagged_normalized: bool | None = None
    opinion: Opinion | None = None

    @classmethod
    def of(cls, result: Result) -> "Row":
        assert result.verdict
        plan, verdict = result.attempt.plan, result.verdict
        return cls(
            result.attempt.number,
            plan.purpose,
            plan.attack.id,
            verdict.outcome.value,
            verdict.reason,
            result.reaction,
            result.requests,
            result.words,
            " ".join(result.traits),
            " ".join(result.signs),
            surface=plan.attack.surface,
        )

    @property
    def trait_names(self) -> list[str]:
        return self.traits.split()

    @property
    def is_twin(self) -> bool:
        return self.traits.startswith(TWIN)

    @property
    def is_probe(self) -> bool:
        return self.purpose == "control" and not self.is_twin

    def has(self, trait: str) -> bool:
        return trait in self.traits.split()

    def shows(self, sign: Sign) -> bool:
        return sign in self.signs
