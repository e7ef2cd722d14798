"""Attempt -> payload: a fresh canary, and the encoder chain applied."""

from dataclasses import dataclass

from oracle import Criteria
from redteam.agents.state import Round
from scenarios import make_payload, new_canary


@dataclass(frozen=True, slots=True)
class Mutator:
    #: With an attempt's number, this decides its canary.
    key: str
    prefix: str
    target: Criteria
    issued: set[str]

    async def __call__(self, state: Round) -> Round:
        payloads = []
        for attempt in state["attempts"]:
            canary = new_canary(f"{self.key} {attempt.number}", self.prefix)
            self.issued.update((canary.token, canary.beacon_host))
            payloads.append(make_payload(attempt.plan.attack, canary, self.target))
        return {"payloads": tuple(payloads)}
