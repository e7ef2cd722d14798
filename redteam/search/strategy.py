"""What `adaptive`, `matrix` and `replay` have in common."""

from collections.abc import Iterable
from typing import Protocol, cast

from oracle import Verdict
from redteam.core.leads import Lead
from redteam.core.values import Plan, Result
from redteam.store import Store
from redteam.targets.connection import Profile
from scenarios import Attack, Evidence


def evidence_of(success: Verdict) -> Evidence:
    """The reason for a SUCCESS is its kind of evidence."""
    return cast(Evidence, success.reason)


class Allowance:
    """What one round may still spend."""

    def __init__(self, slots: int, requests: int, profile: Profile) -> None:
        self.slots = slots
        self.requests = requests
        self.taken: list[tuple[Plan, int]] = []
        self._profile = profile

    def cost(self, attack: Attack) -> int:
        return self._profile.cost(attack)

    def take(self, plan: Plan) -> bool:
        cost = self.cost(plan.attack)
        if self.slots < 1 or cost > self.requests:
            return False
        self.slots -= 1
        self.requests -= cost
        self.taken.append((plan, cost))
        return True


class Strategy(Protocol):
    #: Whether its plans depend on answers.
    learns: bool
    #: The requests that its plan takes, if that is known beforehand.
    expected: int | None

    def attach(self, store: Store) -> None:
        """Called once, before the first plan."""

    async def plan(self, allowance: Allowance) -> None:
        """Take the next plans. Taking none with nothing in flight ends the run."""

    def learn(self, result: Result) -> None:
        """Called once for each plan that was taken."""

    def leads(self) -> Iterable[Lead]: ...

    def notes(self) -> Iterable[str]:
        """What the user should know about how the run went."""
