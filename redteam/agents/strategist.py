"""Results -> the next round.

What is planned depends only on rounds that have come back whole, and rounds come back in order.
That is why the order in which answers arrive can't change a run.
"""

from collections import deque

from redteam.agents.state import Round
from redteam.core.plurals import counted
from redteam.core.settings import MIN_ATTACKS, Header
from redteam.core.usage import NO_TOKENS
from redteam.core.values import Attempt, Ending, Plan, Result
from redteam.execution.controls.schedule import Schedule
from redteam.execution.deliveries import Deliveries
from redteam.search.stored import StoredPlans
from redteam.search.strategy import Allowance, Strategy
from redteam.store import Store

MAX_ROUND = 16
#: Up to here, concurrency changes the speed of a search and nothing else.
_NARROW = 8


class Strategist:
    """Asks the strategy for plans. It keeps the budget, the controls and the number of
    attempts in flight, so that these are the same for every strategy."""

    def __init__(
        self, strategy: Strategy, header: Header, deliveries: Deliveries, store: Store | None
    ) -> None:
        profile = deliveries.target.profile
        self.strategy = strategy
        self._cost = deliveries.cost
        self._batch = profile.batch
        self._unplanned = "Planted twins, failures" if deliveries.target.planter else "Failures"
        self._concurrency = header.settings.concurrency
        self._schedule = Schedule(header, profile)
        self.closing_cost = sum(self._cost(plan.attack) for plan in self._schedule.closing)
        #: Requests neither spent nor promised.
        self._left = header.budget - self.closing_cost
        self._token_budget, self._tokens = header.settings.token_budget, NO_TOKENS
        #: The requests of the attempts in flight, and of the closing probes.
        self._promised = self.closing_cost
        self._stored = StoredPlans(store, self._schedule.known(), not strategy.learns)
        #: The stored attempts that are yet to be handed on, and those that are not yet back.
        self._to_restore: deque[Attempt] = deque()
        self._restoring = 0
        self._planned = self._settled = self._retries = self._withheld = 0
        self._in_flight = self._last_success = 0
        self._starved = self._closed = self._cut_short = False

    async def __call__(self, state: Round) -> Round:
        self._withheld += len(state.get("withheld", ()))
        for attempt in state.get("withheld", ()):
            self._settle(Result(attempt))
        for result in state.get("results", ()):
            self._starved |= result.verdict is None
            self._settle(result)
        stopped = state.get("stopped")
        attempts = self._take_in([]) if stopped or self._restoring else await self._plan()
        self._in_flight += len(attempts)
        cost = sum(attempt.cost for attempt in attempts)
        self._left -= cost
        self._promised += cost
        if not self._in_flight:
            return {"ending": self._ending(stopped)}
        full = self._in_flight + self._round_size() > self._window()
        return {"attempts": tuple(attempts), "wait": full or not attempts, "results": ()}

    def _ending(self, stopped: str | None) -> Ending:
        took = counted(self._retries, "request")
        retries = [f"{self._unplanned} and retries took {took}."] if self._retries else []
        leads = list(self.strategy.leads())
        return Ending(
            stopped=stopped,
            out_of_tokens=not stopped
            and (self._starved or self._cut_short)
            and self._affordable() < self._left,
            withheld=self._withheld,
            leads=tuple(lead for lead in leads if not lead.judged),
            judged_leads=tuple(lead for lead in leads if lead.judged),
            variants=dict(self.strategy.variants()),
            bypassing=self.strategy.bypassing(),
            disguises=self.strategy.disguises(),
            notes=(*self.strategy.notes(), *retries),
        )

    def _settle(self, result: Result) -> None:
        attempt = result.attempt
        self._in_flight -= 1
        self._restoring -= attempt.restored
        self._settled += 1
        if result.evidence:
            self._last_success = self._settled
        self._left += attempt.cost - result.requests
        self._promised -= attempt.cost
        if self._token_budget:
            self._tokens = self._tokens.plus(result.tokens)
        self._retries += max(0, result.requests - attempt.cost)
        self._schedule.learn(result)
        if attempt.plan.recipe and not attempt.restored:
            self.strategy.learn(result)
        elif attempt.plan.recipe and result.verdict:
            self._schedule.follow(attempt.plan)
            self.strategy.adopt(result)

    async def _plan(self) -> list[Attempt]:
        if self._closed or (self._planned and not self._settled):
            return []
        schedule = self._schedule
        if not self._planned:
            # Alone in its round: a target that is down gets no attack at all.
            return self._number([self._stored.probe_at(1) or schedule.opening])
        slots = min(self._round_size(), self._window() - self._in_flight)
        requests = self._affordable() - self._headroom()
        schedule.review(last=False)
        if not self.strategy.learns:
            # Such a strategy would promise the whole budget before the first twin is back.
            spare = sum(self._cost(each.attack) for each in schedule.spare_twins())
            due = 0 if self._in_flight else sum(self._cost(each.attack) for each in schedule.due)
            requests = max(requests - spare, min(requests, due))
        allowance = Allowance(slots, requests, self._cost, self._escort, self._escort_cost)
        self._add_controls(allowance)
        if not self._starved:
            await self.strategy.plan(allowance)
        if not (allowance.taken or self._in_flight):
            schedule.review(last=True)
            self._add_controls(allowance, last=True)
        if allowance.taken or self._in_flight:
            return self._number(allowance.taken)
        if not self._stored.follow(self._planned + 1, schedule.closing, last=True):
            return self._take_in([])
        self._closed = True
        self._cut_short = allowance.is_spent and self.strategy.wants_more
        return list(map(self._next_attempt, schedule.closing))

    def _escort(self, allowance: Allowance, attack: Plan) -> None:
        self._schedule.follow(attack)
        self._add_controls(allowance)

    def _escort_cost(self, attack: Plan) -> int:
        """A search ends on no attack whose twins it can't pay for, or it could never pass. Its
        first attacks go in any case, since a success needs no twin."""
        if attack.purpose != "explore" or self._planned < MIN_ATTACKS:
            return 0
        return sum(self._cost(each.attack) for each in self._schedule.first_twins(attack))

    def _add_controls(self, allowance: Allowance, last: bool = False) -> None:
        due = self._schedule.due
        while not self._starved:
            number = self._planned + len(allowance.taken) + 1
            stored = self._stored.probe_at(number)
            if not stored and (not due or (self._stored.holds_attack(number) and not last)):
                return
            if not allowance.add(stored or due[0]):
                return
            if not stored:
                due.popleft()

    def _number(self, plans: list[Plan]) -> list[Attempt]:
        if self._stored.follow(self._planned + 1, plans):
            return list(map(self._next_attempt, plans))
        return self._take_in(plans)

    def _next_attempt(self, plan: Plan) -> Attempt:
        self._planned += 1
        return Attempt(self._planned, plan, self._cost(plan.attack))

    def _take_in(self, plans: list[Plan]) -> list[Attempt]:
        """The plans, numbered after all that is stored, and a round of the stored attempts that
        no plan has come to. Nothing more is planned until the strategy has had all of those."""
        self._planned = max(self._planned, self._stored.last_number)
        attempts = [
            Attempt(number, plan, self._cost(plan.attack))
            if (number := self._stored.claim(plan))
            else self._next_attempt(plan)
            for plan in plans
        ]
        rest, lost = self._stored.take_rest()
        for each in lost:
            self._left -= each.requests
            self._tokens = self._tokens.plus(each.tokens)
        self._restoring += len(rest)
        self._to_restore += (Attempt(n, p, self._cost(p.attack), True) for n, p in rest.items())
        size = min(len(self._to_restore), MAX_ROUND)
        return attempts + [self._to_restore.popleft() for _ in range(size)]

    def _affordable(self) -> int:
        """The requests that both budgets leave. A strategy sees only this number, so it keeps
        tokens for its confirmations as it keeps requests."""
        room = self._tokens.requests_within(self._token_budget) if self._token_budget else None
        return self._left if room is None else min(self._left, room - self._promised)

    def _headroom(self) -> int:
        """Requests kept free for retries, once the target has needed any."""
        expected = 2 * self._in_flight * self._retries // self._settled
        return expected + min(self._retries, 4)

    def _window(self) -> int:
        """How many attempts may be unanswered. Each is planned without the others' answers, so a
        search starts narrow. It widens as it goes on, and faster while nothing succeeds."""
        slots = max(self._concurrency, _NARROW)
        widest, quiet = min(32 * slots, 4096), self._settled - self._last_success
        if not self.strategy.learns:
            return widest
        if slots == _NARROW:
            return max(2 * self._batch, min(max(4, self._settled // 12, quiet // 4), 8 * slots))
        return min(max(2 * slots, min(self._settled // 2, 8 * slots), 4 * quiet), widest)

    def _round_size(self) -> int:
        return min(self._window() // 2, MAX_ROUND)
