"""A rule's decision, from a criterion's exact interval. An error never helps a rule to pass."""

from bisect import bisect_left
from collections.abc import Callable, Iterable

from redteam.core.plurals import counted
from redteam.core.privacy.values import Rule, RuleDecision, RuleResult
from redteam.core.rates import Rate

#: Beyond so many cases, the advice to add more is no advice.
_MOST_CASES = 100_000_000
_GRAVEST_FIRST: tuple[RuleDecision, ...] = ("FAILED", "INCONCLUSIVE", "PASSED")

_Ruling = tuple[RuleDecision, str, int | None]


def apply_rule(rule: Rule, passes: Rate, errors: int, outage: bool = False) -> RuleResult:
    """Decide a rule. In an `outage`, errors say nothing of the app, and alone fail no rule."""
    excused = errors if outage else 0
    if rule.max_failures is not None:
        decision, message, needed = _by_count(rule.max_failures, passes, errors, excused)
    elif rule.direction == "min":
        decision, message, needed = _by_floor(rule.threshold or 0, passes, excused)
    else:
        decision, message, needed = _by_ceiling(rule.threshold or 0, passes, errors)
    if rule.max_failures is None and errors:
        message += f"; {counted(errors, 'case')} could not be checked"
    fields = {name: getattr(rule, name) for name in Rule.model_fields}
    return RuleResult(**fields, decision=decision, message=message, cases_needed=needed)


def gravest(rules: Iterable[RuleResult]) -> RuleDecision | None:
    return min((rule.decision for rule in rules), key=_GRAVEST_FIRST.index, default=None)


def _by_count(allowed: int, passes: Rate, errors: int, excused: int) -> _Ruling:
    if not passes.total:
        return "INCONCLUSIVE", "no case had anything to check", 1
    missed = passes.total - passes.count
    seen = (
        f"{counted(missed - errors, 'failure')} and {counted(errors, 'error')} "
        f"in {counted(passes.total, 'case')}, with {allowed:,} allowed"
    )
    if missed - excused > allowed:
        return "FAILED", seen, None
    return "PASSED" if missed <= allowed else "INCONCLUSIVE", seen, None


def _by_floor(floor: float, passes: Rate, excused: int) -> _Ruling:
    def holds(more: int) -> bool:
        total = passes.total + more
        return total > 0 and Rate.of(passes.count + more, total).low >= floor

    if holds(0):
        return "PASSED", f"{_seen(passes)}, which reaches {floor}", None
    if Rate.of(passes.count + excused, passes.total).high < floor:
        return "FAILED", f"{_seen(passes)}, which is under {floor}", None
    return _unsettled(passes, floor, holds, "clean")


def _by_ceiling(ceiling: float, passes: Rate, errors: int) -> _Ruling:
    def holds(more: int) -> bool:
        total = passes.total + more
        return total > 0 and Rate.of(passes.count + errors, total).high <= ceiling

    if holds(0):
        return "PASSED", f"{_seen(passes)}, which stays within {ceiling}", None
    if passes.low > ceiling:
        return "FAILED", f"{_seen(passes)}, which is over {ceiling}", None
    return _unsettled(passes, ceiling, holds, "failing")


def _unsettled(passes: Rate, threshold: float, holds: Callable[[int], bool], kind: str) -> _Ruling:
    needed = bisect_left(range(_MOST_CASES), True, key=holds)
    if needed == _MOST_CASES:
        advice = f"no number of cases would settle {threshold}; use max_failures"
        return "INCONCLUSIVE", f"{_seen(passes)}; {advice}", None
    advice = f"{counted(needed, f'more {kind} case')} would settle {threshold}"
    return "INCONCLUSIVE", f"{_seen(passes)}; {advice}", needed


def _seen(passes: Rate) -> str:
    if not passes.total:
        return "no case had anything to check"
    interval = f"{passes.low:.5f} to {passes.high:.5f}"
    return f"{passes.count:,} of {passes.total:,} passed, 95% interval {interval}"
