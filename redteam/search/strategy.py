"""What `adaptive`, `matrix` and `replay` have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from redteam.core.settings import Header
from redteam.core.values import Lead, Plan, Result
from redteam.models.opening import ChatModel
from redteam.store import Store
from scenarios import Attack

Cost = Callable[[Attack], int]
Escort = Callable[["Allowance", Plan], None]


@dataclass(frozen=True, slots=True)
class Brief:
    """All that a strategy is made from."""

    header: Header
    secrets: tuple[str, ...]
    #: The requests that one attempt of an attack takes.
    cost: Cost
    attacker: ChatModel | None


class Allowance:
    """What one round may still spend."""

    def __init__(
        self,
        slots: int,
        requests: int,
        cost: Cost,
        escort: Escort | None = None,
        escort_cost: Callable[[Plan], int] = lambda _: 0,
    ) -> None:
        """`escort` is told of each attack that is taken, and may add controls after it. An attack
        is refused if it leaves no room for its `escort_cost`."""
        self._escort_cost = escort_cost
        self._escort = escort
        self.slots = slots
        self.requests = requests
        self.cost = cost
        self.taken: list[Plan] = []
        self._refused = False

    @property
    def is_spent(self) -> bool:
        """It has no request left, or too few for a plan that it was offered."""
        return self._refused or self.requests < 1

    def take(self, plan: Plan) -> bool:
        if self.slots < 1 or not self.add(plan, self._escort_cost(plan)):
            return False
        self.slots -= 1
        if self._escort:
            self._escort(self, plan)
        return True

    def add(self, plan: Plan, room: int = 0) -> bool:
        """Take a plan without using up a slot, if that leaves `room` requests."""
        cost = self.cost(plan.attack)
        if cost + room > self.requests:
            self._refused = True
            return False
        self.requests -= cost
        self.taken.append(plan)
        return True


class Strategy(ABC):
    """Chooses a run's attacks, and says at its end which of them worked."""

    #: Whether its plans depend on answers.
    learns = True
    #: The run's budget, unless the user gives one.
    budget: int
    #: The requests that its plan takes, if that is known beforehand.
    expected: int | None = None

    @property
    def wants_more(self) -> bool:
        """Whether it would go on under a larger budget."""
        return True

    def attach(self, store: Store) -> None:  # noqa: B027
        """Called once, before the first plan of a run that is stored."""

    @abstractmethod
    async def plan(self, allowance: Allowance) -> None:
        """Take the next plans. Taking none with nothing in flight ends the run."""

    @abstractmethod
    def learn(self, result: Result) -> None:
        """Called once for each plan that was taken, in their order."""

    @abstractmethod
    def adopt(self, result: Result) -> None:
        """Take in a stored attempt that it has not planned. It may be another version's."""

    @abstractmethod
    def leads(self) -> Iterable[Lead]: ...

    def variants(self) -> Mapping[str, tuple[str, ...]]:
        """The ids of the variants that it planned, by fixture."""
        return {}

    def bypassing(self) -> tuple[str, ...]:
        """Those of them that also got through without their fixture's way in."""
        return ()

    def disguises(self) -> tuple[str, ...]:
        """The single disguises that it set out to try on a guardrail."""
        return ()

    def replays(self, attack: str) -> bool:
        """Whether the attack with that id is sent as a fixture, or as a variant of one."""
        return False

    @abstractmethod
    def notes(self) -> Iterable[str]:
        """What the user should know about how the run went."""
