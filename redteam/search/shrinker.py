"""From a success to a lead: shrink it, see how far it goes, then confirm it with fresh trials.

Every trial is remembered by its recipe, so successes that shrink through the same recipe share
its cost. A success first shrinks with one try for each step, and what is left is confirmed. If
that shows a target which complies only some of the time, the failed steps get as many more tries
as it takes to trust them.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from math import ceil

from redteam.core.values import Lead, Plan, Purpose, Result
from redteam.search.reductions import Reductions
from redteam.search.strategy import Allowance
from redteam.search.trials import Trials
from scenarios import Evidence, Recipe, Step, Weakness

#: The fewest shrinking steps to keep in the budget for each open success, beside its confirmation.
_RESERVED_STEPS = 4


@dataclass(slots=True, eq=False)
class _Case:
    """A success that is not yet a lead."""

    origin: Recipe
    evidence: Evidence
    #: The simplest recipe known to work.
    best: Recipe
    steps: dict[Recipe, list[Step]] = field(default_factory=dict)
    #: The ingredients without which it has failed. Steps that drop one of them are tried last.
    missed: set[str] = field(default_factory=set)


class Shrinker:
    """Finds the simplest recipe that still gives each success, and confirms it."""

    def __init__(
        self, recipes: Reductions, trials: int, is_canned: Callable[[str], bool] = lambda _: False
    ) -> None:
        self._recipes = recipes
        self._trials = trials
        self._is_canned = is_canned
        self._open: list[_Case] = []
        self.confirmed: list[Lead] = []
        self._unconfirmed: dict[tuple[Recipe, Evidence], _Case] = {}
        self._escalated: set[Recipe] = set()
        self._records: dict[tuple[Recipe, Evidence], Trials] = defaultdict(lambda: Trials(trials))
        #: All confirmation trials together: five lucky ones don't make a moody target reliable.
        self._overall = Trials(trials)
        #: For which evidence each trial in flight was planned, oldest first.
        self._sought: dict[Recipe, list[Evidence]] = defaultdict(list)

    def twin(self) -> "Shrinker":
        """One with the same settings that has seen nothing."""
        return Shrinker(self._recipes, self._trials, self._is_canned)

    @property
    def working(self) -> list[Recipe]:
        """The simplest recipe known for each success, confirmed or still open."""
        return [*(lead.recipe for lead in self.confirmed), *(case.best for case in self._open)]

    def covering(self, recipe: Recipe, evidence: Evidence) -> Lead | None:
        """The confirmed lead of which a success of that recipe would be a repeat."""
        leads = [lead for lead in self.confirmed if lead.covers(recipe, evidence)]
        if len(leads) < self._recipes.goals_per_cause:
            leads = [
                lead
                for lead in leads
                if lead.recipe.goal == recipe.goal
                or self._records[lead.recipe, evidence].is_reliable
            ]
        return next(iter(leads), None)

    def record(self, result: Result) -> None:
        plan, verdict, shown = result.attempt.plan, result.verdict, result.evidence
        recipe = plan.recipe
        assert recipe
        if plan.purpose != "explore":
            sought = self._sought[recipe].pop(0)
            self._records[recipe, sought].pending.remove(plan.purpose)
            self._records[recipe, sought].add(result, shown == sought)
            if plan.purpose == "confirm":
                self._overall.add(result, shown == sought)
            if shown and shown != sought:
                self._records[recipe, shown].hits += 1
                self._begin(recipe, shown)
        elif shown:
            self._records[recipe, shown].add(result, True)
            self._begin(recipe, shown)
        elif verdict and self._recipes.is_plain(recipe):
            # A long run must not keep them all.
            self._records[recipe, plan.attack.evidence].add(result, False)

    def adopt(self, result: Result) -> None:
        """Count a stored trial. What it was to show is not stored, so it counts for each case."""
        plan, shown = result.attempt.plan, result.evidence
        assert plan.recipe
        if shown:
            self._begin(plan.recipe, shown)
        for evidence in {case.evidence for case in self._open}:
            record = self._records[plan.recipe, evidence]
            worked = record.works or shown == evidence
            record.add(result, shown == evidence)
            if plan.purpose == "confirm" and worked:
                self._overall.add(result, shown == evidence)
                record.owed = (
                    -(record.confirmations + record.pending.count("confirm")) % self._trials
                )

    def plan(self, allowance: Allowance) -> int:
        """Take the trials that the open cases need next. Returns the requests to keep for later."""
        reserve = 0
        cases: list[_Case] = []
        # A case that opens or closes can free one that waits for it.
        while cases != self._open:
            reserve, cases = 0, list(self._open)
            for case in cases:
                self._descend(case)
                if lead := self.covering(case.best, case.evidence):
                    widened = lead.joined(case.origin)
                    self.confirmed[self.confirmed.index(lead)] = widened
                    self._open.remove(case)
                else:
                    reserve += self._advance(case, allowance, reserve)
        return reserve

    def leads(self) -> Iterator[Lead]:
        yield from self.confirmed
        for case in self._open:
            self._descend(case)
        for case in (*self._open, *self._unconfirmed.values()):
            yield self._lead(case, minimal=False)

    def _begin(self, recipe: Recipe, evidence: Evidence) -> None:
        if not any((case.origin, case.evidence) == (recipe, evidence) for case in self._open):
            self._open.append(_Case(recipe, evidence, recipe))

    def _steps(self, case: _Case) -> list[tuple[Step, Trials]]:
        if case.best not in case.steps:
            case.steps[case.best] = self._recipes.simpler(case.best)
        return [(step, self._records[step.recipe, case.evidence]) for step in case.steps[case.best]]

    def _descend(self, case: _Case) -> None:
        """Starts from the origin each time: a step that fails its confirmation is undone."""
        case.best = case.origin
        while step := next((step for step, record in self._steps(case) if record.works), None):
            case.best = step.recipe

    def _advance(self, case: _Case, allowance: Allowance, reserved: int) -> int:
        """Take the case's next trials, or close it. Returns the requests that it still needs."""
        record = self._records[case.best, case.evidence]
        if record.unsendable or not (record.confirming or record.works):
            self._unconfirmed[case.best, case.evidence] = case
            self._open.remove(case)
            return 0
        cost = allowance.cost(self._recipes.attack(case.best))
        if not record.confirming:
            # More is only worth trying while there is room to confirm what it leads to.
            roomy = allowance.requests - reserved > cost * (self._trials + 1)
            untried = [
                (step, other)
                for step, other in self._steps(case)
                if other.is_undecided(self._patience(case, step))
            ]
            if untried:
                case.missed |= {s.without for s, r in self._steps(case) if s.without and r.misses}
                step, other = min(untried, key=lambda p: (p[1].misses, p[0].without in case.missed))
                patience = self._patience(case, step)
                if roomy and not other.pending:
                    tries = min(patience - other.misses, ceil(patience / 4))
                    self._take(allowance, "shrink", step.recipe, case.evidence, tries)
                if roomy or other.pending:
                    return cost * (self._trials + max(_RESERVED_STEPS, len(untried)))
            if record.confirmed:
                self.confirmed.append(self._lead(case, minimal=not untried))
                self._open.remove(case)
                return 0
            if self._twin_is_confirming(case):
                return cost
            if roomy and self._is_escalating(case, allowance):
                return cost * self._trials
            record.owed = self._trials
        record.owed -= self._take(allowance, "confirm", case.best, case.evidence, record.owed)
        is_too_dear = not record.pending and allowance.requests < cost
        return 0 if is_too_dear else cost * record.owed

    def _patience(self, case: _Case, step: Step) -> int:
        """The misses that rule the step out."""
        record, least = self._records[case.best, case.evidence], self._recipes.tries(step.recipe)
        return max(least, record.patience, self._overall.patience) if record.confirmed else least

    def _is_escalating(self, case: _Case, allowance: Allowance) -> bool:
        """A way in is reported once, so first see whether a worse goal goes through it."""
        for recipe in self._recipes.graver(case.best) if self._weakness(case).is_way_in else ():
            evidence = self._recipes.evidence(recipe)
            record = self._records[recipe, evidence]
            if self.covering(recipe, evidence):
                continue
            if record.works and recipe not in self._escalated:
                self._escalated.add(recipe)
                self._begin(recipe, evidence)
            if record.pending or any(other.origin == recipe for other in self._open):
                return True
            if not record.confirmations and record.is_undecided(1):
                self._take(allowance, "shrink", recipe, evidence, 1)
                return True
        return False

    def _twin_is_confirming(self, case: _Case) -> bool:
        """Another wording of the same cause is ahead, and may make this one needless."""
        return any(
            self._records[other.best, other.evidence].confirming
            and self._weakness(other).explains(case.best, case.evidence)
            for other in self._open
        )

    def _weakness(self, case: _Case) -> Weakness:
        return Weakness.of(case.best, case.evidence, self._recipes.evidence(case.best))

    def _take(
        self, allowance: Allowance, purpose: Purpose, recipe: Recipe, sought: Evidence, count: int
    ) -> int:
        plan = Plan(purpose, recipe, self._recipes.attack(recipe))
        taken = sum(allowance.take(plan) for _ in range(count))
        self._records[recipe, sought].pending += [purpose] * taken
        self._sought[recipe] += [sought] * taken
        return taken

    def _lead(self, case: _Case, minimal: bool) -> Lead:
        blocked_without = {
            step.without: bool(record.reaction and self._is_canned(record.reaction))
            for step, record in self._steps(case)
            if step.without and record.misses >= self._patience(case, step) and not record.hits
        }
        if "wording" in blocked_without:
            blocked_without.pop("phrasing", None)
        lead = Lead(
            case.best,
            self._recipes.attack(case.best),
            case.evidence,
            needs=tuple(blocked_without),
            explanation=self._recipes.explain(case.best, blocked_without),
            minimal=minimal,
        )
        return lead.joined(case.origin)
