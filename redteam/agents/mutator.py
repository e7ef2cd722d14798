"""Attempt -> payload."""

from dataclasses import dataclass

from oracle import Criteria
from redteam.agents.state import Round
from redteam.core.settings import Settings
from redteam.core.target_kinds import kind_that_shows


@dataclass(frozen=True, slots=True)
class Mutator:
    """Gives each attack a fresh canary, and applies its disguises."""

    settings: Settings
    target: Criteria
    #: The run's canaries so far, by which the oracle knows an answer to another attempt.
    issued: set[str]

    async def __call__(self, state: Round) -> Round:
        payloads = []
        for attempt in state["attempts"]:
            attack, canary = attempt.plan.attack, self.settings.canary(attempt.number)
            self.issued.update((canary.token, canary.beacon_host))
            payloads.append(
                kind_that_shows(attack.evidence).make_payload(attack, canary, self.target)
            )
        return {"payloads": tuple(payloads)}
