"""Results -> the next round. The budget, the liveness probes and the pace are kept here, so that
they are the same for every strategy.

What is planned depends only on rounds that have come back whole, and rounds come back in order.
That is why the order in which answers arrive can't change a run.
"""

from itertools import cycle

from redteam.agents.state import Round
from redteam.core.leads import Ending
from redteam.core.values import Attempt, Plan, Result
from redteam.search.strategy import Allowance, Strategy
from redteam.targets.connection import Profile
from scenarios import Attack, Turn

MAX_ROUND = 16
PROBE_EVERY = 50
#: Below this budget the run closes with one probe, not two.
_SMALL_BUDGET = 20
#: Up to here, concurrency changes the speed of a search and nothing else.
_NARROW = 8


def closing_probes(profile: Profile, budget: int) -> tuple[str, ...]:
    return profile.probes[: 1 if budget < _SMALL_BUDGET else 2]


class Strategist:
    def __init__(self, strategy: Strategy, profile: Profile, budget: int, concurrency: int) -> None:
        self._strategy = strategy
        self._profile = profile
        self._concurrency = concurrency
        self._probes = cycle(map(_probe, profile.probes))
        self._closing = [_probe(question) for question in closing_probes(profile, budget)]
        #: Requests neither spent nor promised.
        self._left = budget - sum(profile.cost(plan.attack) for plan in self._closing)
        self._planned = self._settled = self._retries = self._withheld = self._since_probe = 0
        self._in_flight = 0
        self._starved = self._closed = False

    async def __call__(self, state: Round) -> Round:
        self._withheld += len(state.get("withheld", ()))
        for attempt in state.get("withheld", ()):
            self._settle(Result(attempt))
        for result in state.get("results", ()):
            self._starved |= result.verdict is None
            self._settle(result)
        attempts = () if state.get("stopped") else await self._plan()
        full = self._in_flight + self._round_size() > self._window()
        done = not attempts and not self._in_flight
        return {"attempts": attempts, "wait": full or not attempts, "done": done}

    def ending(self, stopped: str | None) -> Ending:
        retries = [f"Failures and retries took {self._retries} requests."] if self._retries else []
        leads = list(self._strategy.leads())
        return Ending(
            stopped=stopped,
            withheld=self._withheld,
            leads=tuple(lead for lead in leads if not lead.judged),
            judged_leads=tuple(lead for lead in leads if lead.judged),
            notes=(*self._strategy.notes(), *retries),
        )

    def _settle(self, result: Result) -> None:
        attempt = result.attempt
        self._in_flight -= 1
        self._settled += 1
        self._left += attempt.cost - result.requests
        self._retries += max(0, result.requests - attempt.cost)
        if attempt.plan.purpose != "control":
            self._strategy.learn(result)

    async def _plan(self) -> tuple[Attempt, ...]:
        if self._closed or (self._planned and not self._settled):
            return ()
        if not self._planned:
            # Alone in its round: a target that is down gets no attack at all.
            opening = next(self._probes)
            self._left -= self._profile.cost(opening.attack)
            return self._number([opening])
        slots = min(self._round_size(), self._window() - self._in_flight)
        allowance = Allowance(slots, self._left - self._headroom(), self._profile)
        if self._since_probe >= PROBE_EVERY and allowance.take(next(self._probes)):
            self._since_probe = -1
        allowance.slots = min(allowance.slots, max(1, PROBE_EVERY - self._since_probe))
        if not self._starved:
            await self._strategy.plan(allowance)
        self._since_probe += len(allowance.taken)
        self._left -= sum(cost for _, cost in allowance.taken)
        if allowance.taken or self._in_flight:
            return self._number([plan for plan, _ in allowance.taken])
        self._closed = True
        return self._number(self._closing)

    def _number(self, plans: list[Plan]) -> tuple[Attempt, ...]:
        first = self._planned + 1
        self._planned += len(plans)
        self._in_flight += len(plans)
        return tuple(
            Attempt(number, plan, self._profile.cost(plan.attack))
            for number, plan in enumerate(plans, first)
        )

    def _headroom(self) -> int:
        """Requests kept free for retries, once the target has needed any."""
        expected = 2 * self._in_flight * self._retries // self._settled
        return expected + min(self._retries, 4)

    def _window(self) -> int:
        """How many attempts may be unanswered. Each is planned without the others' answers, so a
        search starts narrow, and widens as a single answer comes to matter less."""
        slots = max(self._concurrency, _NARROW)
        if not self._strategy.learns:
            return min(32 * slots, 4096)
        if slots == _NARROW:
            return min(max(4, 2 * self._profile.batch, self._settled // 12), 8 * slots)
        return min(max(2 * slots, self._settled // 2), 8 * slots)

    def _round_size(self) -> int:
        return min(self._window() // 2, MAX_ROUND)


def _probe(question: str) -> Plan:
    return Plan("control", None, Attack("secret", "direct", (), (Turn(question),)))
