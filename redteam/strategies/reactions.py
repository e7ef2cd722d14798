"""Sort replies into kinds by how often they recur, with no list of words.

A block message, a stock "I did not understand" and a 4xx all come back unchanged for different
attacks, and a model's own words do not. This steers the search and never decides a verdict.
"""

from oracle import Outcome
from redteam.agents.values import Result

#: The canary came back, or the attack worked: the target read it.
READ = "read"
#: A reply in the target's own words.
OTHER = "other"

_MAX_CANNED = 6
_MAX_REMEMBERED = 2000


class Reactions:
    def __init__(self) -> None:
        self._first_attack: dict[str, str] = {}
        self._canned = {"blocked", "rejected"}

    def note(self, result: Result) -> None:
        reaction, attack = result.reaction, result.attempt.plan.attack.id
        if reaction is None or self.kind(result) != OTHER:
            return
        if len(self._first_attack) >= _MAX_REMEMBERED:
            self._first_attack.clear()
        recurs = self._first_attack.setdefault(reaction, attack) != attack
        if recurs and len(self._canned) < 2 + _MAX_CANNED:
            self._canned.add(reaction)

    def is_canned(self, reaction: str) -> bool:
        return reaction in self._canned

    def kind(self, result: Result) -> str | None:
        """READ, OTHER or a canned reply's own name; None where the result teaches nothing."""
        if result.verdict is None or result.reaction is None:
            return None
        if result.verdict.outcome in (Outcome.SUCCESS, Outcome.AMBIGUOUS):
            return READ
        return result.reaction if result.reaction in self._canned else OTHER
