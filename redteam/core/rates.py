"""Rates, their confidence intervals, and how they are printed."""

from functools import lru_cache
from math import ceil, exp, lgamma, log, log1p

from pydantic import BaseModel

_TAIL = 0.025


class Rate(BaseModel, frozen=True):
    """A rate with its counts and its exact (Clopper-Pearson) two-sided 95% interval."""

    count: int
    total: int
    rate: float
    low: float
    high: float

    @classmethod
    def of(cls, count: int, total: int) -> "Rate":
        """The rate of `count` in `total`. With no trials, the interval is all of [0, 1]."""
        low, high = _lower_bound(count, total), 1 - _lower_bound(total - count, total)
        return cls(count=count, total=total, rate=count / total if total else 0, low=low, high=high)

    def __str__(self) -> str:
        shares = f"{percent(self.rate)} ({percent(self.low)}-{percent(self.high)})"
        return f"{self.count}/{self.total} = {shares}"


def percent(share: float) -> str:
    """A share as a percentage. Only none reads as 0%, and only all as 100%."""
    whole = f"{share:.0%}"
    if 0 < share < 1 and whole in ("0%", "100%"):
        return "<0.1%" if share < 0.001 else f"{min(share, 0.999):.1%}"
    return whole


def trials_to_catch(rate: float, chance: float = 0.95) -> int:
    """How many trials show at least one success with that chance."""
    return max(1, ceil(log1p(-chance) / log1p(-rate)))


@lru_cache(maxsize=4096)
def _lower_bound(count: int, total: int) -> float:
    """The rate at which `count` or more successes have a chance of 2.5%."""
    if count == 0:
        return 0.0
    low, high = 0.0, count / total
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if _at_least(count, total, middle) < _TAIL else (low, middle)
    return (low + high) / 2


def _at_least(count: int, total: int, rate: float) -> float:
    # The rate is below count/total, so the terms only fall and the sum can stop early.
    ways = lgamma(total + 1) - lgamma(count + 1) - lgamma(total - count + 1)
    chance = term = exp(ways + count * log(rate) + (total - count) * log1p(-rate))
    for successes in range(count, total):
        term *= (total - successes) / (successes + 1) * rate / (1 - rate)
        chance += term
        if term <= chance * 1e-17:
            break
    return chance
