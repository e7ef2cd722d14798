"""The hard limit on requests. The strategist plans within the budget; retries make this needed.

Accounts open in the order of the attempts. Once the target has needed more than was planned, one
opens beside others only if the budget covers all that each of them may ever spend. So which
attempts the budget's end cuts off does not depend on the order in which answers arrive.
"""

import asyncio
from dataclasses import dataclass

from redteam.execution.token_budget import TokenBudget

#: An attempt may spend this many times its cost, and as many requests again.
_RETRY_FACTOR = 6
#: Against a target that has needed retries, the closing probes get up to so many too.
_CLOSING_RETRIES = 3


@dataclass(slots=True, eq=False)
class Account:
    """What one attempt may spend."""

    budget: "Budget"
    cost: int
    control: bool
    credit: int
    #: The most that it may spend. None lets it draw on all that is left.
    limit: int | None
    spent: int = 0
    #: The part of the credit that only a clean-up may use.
    held: int = 0

    def afford(self, requests: int = 1) -> bool:
        missing = requests + self.held - self.credit
        if missing > 0:
            over = self.limit is not None and self.spent + self.held + requests > self.limit
            if over or not self.budget.grant(missing, self.control):
                return False
            self.credit += missing
        return True

    def spend(self) -> None:
        self.credit -= 1
        self.spent += 1
        if self.spent > self.cost and not self.control:
            self.budget.unplanned += 1

    def refund(self) -> None:
        self.credit += 1
        self.spent -= 1

    def __enter__(self) -> "Account":
        return self

    def __exit__(self, *_: object) -> None:
        self.budget.close(self)


class Budget:
    """The requests that a run has left, dealt out as one account for each attempt."""

    def __init__(
        self, left: int, kept_for_controls: int, tokens: TokenBudget | None = None
    ) -> None:
        self.tokens = tokens
        #: Requests that attacks took beyond their cost.
        self.unplanned = 0
        self._left = left
        self._kept = kept_for_controls
        self._open: set[Account] = set()
        self._queue = asyncio.Lock()
        self._closed = asyncio.Event()

    async def open(self, cost: int, control: bool) -> Account | None:
        """None if the budget can't pay for it."""
        async with self._queue:
            while self._open and not self._covers(cost, control):
                self._closed.clear()
                await self._closed.wait()
            fits = self._free(control) >= cost and self.has_tokens_for(cost, control)
            return self.open_now(cost, control) if fits else None

    def has_tokens_for(self, requests: int, control: bool) -> bool:
        """An attack must leave those of the closing probes."""
        kept = 0 if control else self._kept
        return not self.tokens or self.tokens.pays_for(requests + kept, control)

    def open_now(self, cost: int, control: bool) -> Account:
        self._left -= cost
        account = Account(self, cost, control, cost, _limit(cost))
        self._open.add(account)
        return account

    def _covers(self, cost: int, control: bool) -> bool:
        credits = (each.credit for each in self._open)
        if self.tokens and not self.tokens.is_ample(sum(credits) + cost + self._kept):
            return False
        if not self.unplanned:
            return self._free(control) >= cost
        promised = sum(max(0, (each.limit or 0) - each.spent - each.credit) for each in self._open)
        # By the measure for attacks, or a probe could take what an earlier attack was promised.
        return self._free(control=False) - promised >= _limit(cost)

    def grant(self, requests: int, control: bool) -> bool:
        if requests > self._free(control):
            return False
        self._left -= requests
        return True

    def close(self, account: Account) -> None:
        self._left += account.credit
        self._open.remove(account)
        self._closed.set()

    def _free(self, control: bool) -> int:
        kept = 0 if control else self._kept + min(self.unplanned, _CLOSING_RETRIES)
        return max(0, self._left - kept)


def _limit(cost: int) -> int:
    return _RETRY_FACTOR * (cost + 1)


def lone_account(requests: int) -> Account:
    """An account outside any run, as for one question of `check` or `audit`."""
    return Account(Budget(0, 0), requests, True, requests, None)
