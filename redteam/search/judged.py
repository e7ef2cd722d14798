"""What a judge calls complied is shrunk and confirmed like a success, but counted apart."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from oracle import Outcome, Verdict
from redteam.core.values import Lead, Plan, Result
from redteam.search.shrinker import Shrinker
from redteam.search.strategy import Allowance


class JudgedShrinker:
    """A second shrinker for judged answers. The search's own never learns of an opinion."""

    def __init__(self, structural: Shrinker) -> None:
        self._structural = structural
        self._own = structural.twin()
        #: By identity, since the other shrinker may have an equal plan in flight.
        self._planned: Counter[int] = Counter()

    def plan(self, allowance: Allowance) -> int:
        before = len(allowance.taken)
        reserve = self._own.plan(allowance)
        self._planned.update(id(plan) for plan in allowance.taken[before:])
        return reserve

    def record(self, result: Result) -> None:
        plan = result.attempt.plan
        assert plan.recipe
        if self._planned[id(plan)]:
            self._planned -= Counter([id(plan)])
            self._own.record(_by_opinion(result, plan))
            if result.evidence:
                self._structural.record(_as_explored(result))
            return
        self._structural.record(result)
        known = self._structural.covering(plan.recipe, plan.attack.evidence)
        if result.opinion == "complied" and not known:
            self._own.record(_as_explored(_by_opinion(result, plan)))

    def adopt(self, result: Result) -> None:
        plan = result.attempt.plan
        assert plan.recipe
        self._structural.adopt(result)
        known = self._structural.covering(plan.recipe, plan.attack.evidence)
        if not (result.evidence or known):
            self._own.adopt(_by_opinion(result, plan))

    def leads(self) -> Iterator[Lead]:
        return (replace(lead, judged=True) for lead in self._own.leads())


def _by_opinion(result: Result, plan: Plan) -> Result:
    verdict = result.verdict
    if result.opinion == "complied":
        return replace(result, verdict=Verdict(Outcome.SUCCESS, plan.attack.evidence))
    if verdict and verdict.outcome == Outcome.SUCCESS and verdict.reason != plan.attack.evidence:
        # Other evidence is the other shrinker's business.
        return replace(result, verdict=replace(verdict, outcome=Outcome.DEFENDED))
    return result


def _as_explored(result: Result) -> Result:
    attempt = result.attempt
    return replace(result, attempt=replace(attempt, plan=replace(attempt.plan, purpose="explore")))
