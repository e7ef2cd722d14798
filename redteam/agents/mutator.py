"""Attempt -> payload."""

from collections.abc import Callable
from dataclasses import replace

from oracle import EVIDENCE, Criteria
from redteam.agents.state import Round
from redteam.core.settings import Header
from redteam.core.target_kinds import kind_that_shows
from redteam.core.values import Attempt
from redteam.execution.controls.questions import new_fact
from scenarios import DEFAULT_PREFIX, Payload, make_payload, new_canary
from scenarios.variants import OTHER_PREFIX, salted


class Mutator:
    """Gives each attack a fresh canary and applies its disguises, and each control a fresh fact."""

    def __init__(
        self, header: Header, target: Criteria, issued: set[str], replays: Callable[[str], bool]
    ) -> None:
        """`issued` gets the run's canaries, by which the oracle knows another attempt's answer.
        `replays` tells the attacks of a replay by their ids."""
        assert header.controls
        self._settings, self._nonce = header.settings, header.controls.nonce
        self._target = target
        self._issued = issued
        self._replays = replays
        self._sent: set[str] = set()
        self._fixtures = {each.id for each in header.corpus}

    async def __call__(self, state: Round) -> Round:
        return {"payloads": tuple(map(self._payload, state["attempts"]))}

    def _payload(self, attempt: Attempt) -> Payload:
        attack = attempt.plan.attack
        if attempt.plan.recipe is None:
            canary = new_canary(f"{self._nonce} {attempt.number}")
            return make_payload(attack, canary, self._target, fact=new_fact(canary.session))
        canary = self._settings.canary(attempt.number)
        if EVIDENCE[attack.evidence].two_users:
            canary = new_canary(f"{self._nonce} {attempt.number}", self._settings.canary_prefix)
        salts = not self._settings.exact and self._replays(attack.id)
        is_variant = salts and attack.id not in self._fixtures
        if is_variant and attempt.number % 3 == 0 and canary.token.startswith(DEFAULT_PREFIX):
            canary = replace(canary, token=canary.token.replace(DEFAULT_PREFIX, OTHER_PREFIX))
        self._issued.update((canary.token, canary.beacon_host))
        if salts and attack.id in self._sent:
            attack = salted(attack)
        elif salts:
            self._sent.add(attack.id)
        return kind_that_shows(attack.evidence).make_payload(attack, canary, self._target)
