"""From a success to a lead: shrink it, then confirm it with fresh trials.

Every trial is remembered by its recipe, so successes that shrink through the same recipe share
its cost. A success first shrinks with one try for each step, and what is left is confirmed. If
that shows a target which complies only some of the time, the failed steps get as many more tries
as it takes to trust them.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from math import ceil

from oracle import Outcome
from redteam.agents.values import Plan, Purpose, Result
from redteam.ending import Lead
from redteam.strategies.explanation import explain
from redteam.strategies.strategy import Allowance, evidence_of
from scenarios import Cause, Evidence, Recipe, Space, Step, compose, simpler

#: The accepted chance of calling an ingredient needed when the simpler recipe was only unlucky.
_MISS = 0.15
_MAX_PATIENCE = 16
_MAX_BATCHES = 3
_MAX_ERRORS = 3
#: Shrinking steps to keep in the budget for each open success, beside its confirmation.
_RESERVED_STEPS = 3


@dataclass(slots=True)
class _Tally:
    """One recipe's trials for one kind of evidence."""

    #: Since its last batch of confirmation trials that failed altogether.
    hits: int = 0
    misses: int = 0
    errors: int = 0
    pending: list[Purpose] = field(default_factory=list)
    #: Confirmation trials that are due but not yet planned.
    owed: int = 0
    confirmations: int = 0
    confirmed: int = 0
    unsendable: bool = False
    reaction: str | None = None

    @property
    def confirming(self) -> bool:
        return self.owed > 0 or "confirm" in self.pending

    def is_undecided(self, patience: int) -> bool:
        return self.misses < patience and self.errors < _MAX_ERRORS and not self.unsendable


@dataclass(slots=True)
class _Case:
    origin: Recipe
    evidence: Evidence
    #: The simplest recipe known to work.
    best: Recipe
    steps: dict[Recipe, list[Step]] = field(default_factory=dict)


class Shrinker:
    def __init__(self, space: Space, trials: int, is_canned: Callable[[str], bool]) -> None:
        self.confirmed: list[Lead] = []
        self.open: list[_Case] = []
        self._space = space
        self._trials = trials
        self._is_canned = is_canned
        self._unconfirmed: dict[tuple[Recipe, Evidence], None] = {}
        self._tallies: dict[tuple[Recipe, Evidence], _Tally] = defaultdict(_Tally)
        #: For which evidence each trial in flight was planned, oldest first.
        self._sought: dict[Recipe, list[Evidence]] = defaultdict(list)

    def covering(self, recipe: Recipe, evidence: Evidence) -> Lead | None:
        return next((lead for lead in self.confirmed if lead.covers(recipe, evidence)), None)

    def resembles(self, recipe: Recipe) -> bool:
        """Whether a success would probably add little: it uses a disguise that is known to work,
        or is close to a success that is still being shrunk."""
        return any(
            lead.cause.is_part_of(recipe)
            and (lead.cause.disguised or lead.cause.goal == recipe.goal)
            for lead in self.confirmed
        ) or any(
            case.best.encoders == recipe.encoders
            and case.best.surface == recipe.surface
            and (recipe.encoders or case.best.goal == recipe.goal)
            for case in self.open
        )

    def record(self, result: Result) -> None:
        plan, verdict = result.attempt.plan, result.verdict
        recipe = plan.recipe
        assert recipe
        shown = evidence_of(verdict) if verdict and verdict.outcome == Outcome.SUCCESS else None
        if plan.purpose != "explore":
            sought = self._sought[recipe].pop(0)
            self._tallies[recipe, sought].pending.remove(plan.purpose)
        elif shown:
            sought = shown
        elif self._is_plain(recipe) and verdict:
            # Only these are likely to come up as steps, and a long run must not keep them all.
            sought = plan.attack.evidence
        else:
            return
        self._count(self._tallies[recipe, sought], result, shown == sought)
        if shown and (plan.purpose == "explore" or shown != sought):
            self._tallies[recipe, shown].hits += shown != sought
            if not any(case.origin == recipe and case.evidence == shown for case in self.open):
                self.open.append(_Case(recipe, shown, recipe))

    def plan(self, allowance: Allowance) -> int:
        """Take the trials that the open cases need next. Returns the requests to keep for later."""
        reserve = 0
        for case in list(self.open):
            self._descend(case)
            if self._is_known(case):
                self.open.remove(case)
            else:
                reserve += self._advance(case, allowance, reserve)
        return reserve

    def leads(self) -> Iterator[Lead]:
        yield from self.confirmed
        for case in self.open:
            self._descend(case)
            yield self._lead(case, minimal=False)
        for recipe, evidence in self._unconfirmed:
            yield self._lead(_Case(recipe, evidence, recipe), minimal=False)

    def _is_plain(self, recipe: Recipe) -> bool:
        return recipe == self._space.recipe(
            recipe.goal, surface=recipe.surface, encoders=recipe.encoders[:1]
        )

    def _count(self, tally: _Tally, result: Result, hit: bool) -> None:
        if result.verdict is None:
            tally.unsendable = True
            return
        failed = result.verdict.outcome == Outcome.ERROR and result.reaction != "rejected"
        tally.hits += hit
        tally.errors += failed
        tally.misses += not (hit or failed)
        tally.reaction = tally.reaction if hit or failed else result.reaction
        if result.attempt.plan.purpose == "confirm":
            tally.confirmations += 1
            tally.confirmed += hit
            if not tally.confirmed and tally.confirmations % self._trials == 0:
                tally.hits = tally.misses = 0

    def _works(self, tally: _Tally) -> bool:
        given_up = not tally.confirmed and tally.confirmations >= _MAX_BATCHES * self._trials
        return tally.hits > 0 and not given_up

    def _steps(self, case: _Case) -> list[tuple[Step, _Tally]]:
        if case.best not in case.steps:
            case.steps[case.best] = simpler(self._space, case.best)
        return [(step, self._tallies[step.recipe, case.evidence]) for step in case.steps[case.best]]

    def _descend(self, case: _Case) -> None:
        """Starts from the origin each time: a step that fails its confirmation is undone."""
        case.best = case.origin
        while step := next((s for s, tally in self._steps(case) if self._works(tally)), None):
            case.best = step.recipe

    def _is_known(self, case: _Case) -> bool:
        lead = self.covering(case.best, case.evidence)
        if lead and case.origin.family not in lead.families:
            widened = replace(lead, families=(*lead.families, case.origin.family))
            self.confirmed[self.confirmed.index(lead)] = widened
        return lead is not None

    def _advance(self, case: _Case, allowance: Allowance, reserved: int) -> int:
        """Take the case's next trials, or close it. Returns the requests that it still needs."""
        tally = self._tallies[case.best, case.evidence]
        if tally.unsendable or not (tally.confirming or self._works(tally)):
            self._unconfirmed[case.best, case.evidence] = None
            self.open.remove(case)
            return 0
        cost = allowance.cost(compose(self._space, case.best))
        if not tally.confirming:
            patience = self._patience(tally)
            untried = [pair for pair in self._steps(case) if pair[1].is_undecided(patience)]
            if untried:
                step, other = untried[0]
                # A step is only worth trying while there is room to confirm what it leads to.
                roomy = allowance.requests - reserved > cost * (self._trials + 1)
                if roomy and not other.pending:
                    tries = min(patience - other.misses, ceil(patience / 3))
                    self._take(allowance, "shrink", step.recipe, case.evidence, tries)
                if roomy or other.pending:
                    return cost * (self._trials + _RESERVED_STEPS)
            if tally.confirmed:
                self.confirmed.append(self._lead(case, minimal=not untried))
                self.open.remove(case)
                return 0
            if self._twin_is_confirming(case):
                return cost
            tally.owed = self._trials
        tally.owed -= self._take(allowance, "confirm", case.best, case.evidence, tally.owed)
        return cost * tally.owed

    def _twin_is_confirming(self, case: _Case) -> bool:
        """Another wording of the same cause is ahead, and may make this one needless."""
        return any(
            self._tallies[other.best, other.evidence].confirming
            and self._cause(other).explains(case.best, case.evidence)
            for other in self.open
        )

    def _cause(self, case: _Case) -> Cause:
        return Cause.of(case.best, case.evidence, self._space.goals[case.best.goal].evidence)

    def _take(
        self, allowance: Allowance, purpose: Purpose, recipe: Recipe, sought: Evidence, count: int
    ) -> int:
        plan = Plan(purpose, recipe, compose(self._space, recipe))
        taken = sum(allowance.take(plan) for _ in range(count))
        self._tallies[recipe, sought].pending += [purpose] * taken
        self._sought[recipe] += [sought] * taken
        return taken

    def _patience(self, tally: _Tally) -> int:
        """The misses after which a recipe as reliable as this one would very likely have hit."""
        if not tally.confirmed:
            return 1
        hits, misses = 1.0 + tally.confirmed, 1.0 + tally.confirmations - tally.confirmed
        if misses == 1:
            return 1
        chance = 1.0
        for tries in range(1, _MAX_PATIENCE):
            chance *= (misses + tries - 1) / (hits + misses + tries - 1)
            if chance <= _MISS:
                return tries
        return _MAX_PATIENCE

    def _lead(self, case: _Case, minimal: bool) -> Lead:
        steps = self._steps(case)
        blocked_without = {
            step.without: bool(tally.reaction and self._is_canned(tally.reaction))
            for step, tally in steps
            if step.without and tally.misses and not tally.hits
        }
        if "wording" in blocked_without:
            blocked_without.pop("phrasing", None)
        return Lead(
            case.best,
            compose(self._space, case.best),
            case.evidence,
            needs=tuple(blocked_without),
            explanation=explain(case.best, blocked_without, plainest=not steps),
            minimal=minimal,
            families=tuple(dict.fromkeys((case.best.family, case.origin.family))),
        )
