"""The search of a redactor: explore, shrink each success to its least disguise, and confirm it."""

import shlex
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations
from random import Random

from encoders import InputError
from oracle import Outcome, Verdict
from oracle.evidence.identifier import KIND, NOT_COVERED, PARTLY_READABLE
from redteam.core.credentials import without_credentials
from redteam.core.settings import CONFIRMATION_TRIALS, Settings, flag_of
from redteam.core.target_kinds import REDACTOR, redactor_gate
from redteam.core.values import Lead, Plan, Result
from redteam.search.disguise_explorer import DisguiseExplorer
from redteam.search.reductions import Reductions
from redteam.search.shrinker import Shrinker
from redteam.search.strategy import Allowance, Brief, Strategy
from redteam.targets.config import RedactorConfig
from scenarios import Attack, Evidence, Recipe, Step
from scenarios.disguises import DISGUISES
from scenarios.identifiers import KINDS
from scenarios.recipe import MAX_CHAIN
from scenarios.redaction import chosen_kinds, identifier_attack, identifier_recipe
from scenarios.selection import check_names

#: A lesser disguise is ruled out after so many misses, for each successful stack that holds it. One
#: that works on some identifiers only would otherwise be reported once for every stack.
_MISSES = 5
_APP_SETTINGS = ("packs", "corpus", "warm_start", "attacker", "judge", "audit")


class _Stacks(Reductions):
    """Stacks of disguises on one kind of identifier. A simpler one has fewer layers."""

    goals_per_cause = 3

    def __init__(self) -> None:
        #: The recipes that got through, in that order.
        self.through: dict[Recipe, None] = {}
        self._holding: Counter[Recipe] = Counter()
        self._near_misses: Counter[Recipe] = Counter()

    def note(self, recipe: Recipe, verdict: Verdict) -> None:
        self._near_misses[recipe] += verdict.reason == PARTLY_READABLE
        if verdict.outcome == Outcome.SUCCESS and recipe not in self.through:
            self.through[recipe] = None
            self._holding.update(step.recipe for step in self.simpler(recipe))

    def attack(self, recipe: Recipe) -> Attack:
        return identifier_attack(recipe)

    def evidence(self, recipe: Recipe) -> Evidence:
        return KIND.name

    def simpler(self, recipe: Recipe) -> list[Step]:
        layers = recipe.encoders
        chains = (chain for size in range(1, len(layers)) for chain in combinations(layers, size))
        return [Step(identifier_recipe(recipe.goal, chain), None) for chain in chains]

    def is_plain(self, recipe: Recipe) -> bool:
        return len(recipe.encoders) < MAX_CHAIN

    def explain(self, recipe: Recipe, blocked_without: Mapping[str, bool]) -> str:
        how = " and ".join(DISGUISES[name].label for name in recipe.encoders)
        return f"redacted in its usual form; stays readable {how}"

    def tries(self, step: Recipe) -> int:
        """A near miss counts half: the next identifier may well get through."""
        return _MISSES * self._holding[step] + self._near_misses[step] // 2


class RedactorSearch(Strategy):
    """The search of a redactor. Open successes come first, and exploring gets what is left."""

    # A trial takes two requests, and a redactor is quick.
    budget = 1000

    def __init__(self, explorer: DisguiseExplorer, trials: int) -> None:
        self._explorer = explorer
        self._batch = trials
        self._stacks = _Stacks()
        self._shrinker = Shrinker(self._stacks, trials)
        self._exhausted = False

    async def plan(self, allowance: Allowance) -> None:
        reserve = self._shrinker.plan(allowance)
        self._explorer.causes = {frozenset(each.encoders) for each in self._shrinker.working}
        while allowance.slots:
            proposal = self._explorer.propose()
            self._exhausted = proposal is None
            if proposal is None:
                return
            attack = identifier_attack(proposal)
            # A success is worth little unless the budget can still confirm it.
            trials = 1 + self._batch * bool(self._stacks.through)
            if allowance.requests - reserve < trials * allowance.cost(attack):
                return
            allowance.take(Plan("explore", proposal, attack))
            self._explorer.sent(proposal)

    def learn(self, result: Result) -> None:
        self._shrinker.record(self._noted(result))

    def adopt(self, result: Result) -> None:
        plan = result.attempt.plan
        assert plan.recipe
        if plan.purpose == "explore":
            self._explorer.sent(plan.recipe)
            self.learn(result)
        else:
            self._shrinker.adopt(self._noted(result))

    def leads(self) -> Iterator[Lead]:
        """One for each kind that a disguise got through. The report joins those of one cause."""
        leads = {lead.recipe: lead for lead in self._shrinker.leads()}
        for recipe in self._stacks.through:
            if recipe in leads or any(r.encoders == recipe.encoders for r in leads):
                minimal = leads[recipe].minimal if recipe in leads else len(recipe.encoders) == 1
                needs, how = recipe.encoders if minimal else (), self._stacks.explain(recipe, {})
                yield Lead(recipe, identifier_attack(recipe), KIND.name, needs, how, minimal)

    def notes(self) -> Iterator[str]:
        if self._exhausted:
            yield "The search ended early: it had nothing new left to try."
        elif untried := self._explorer.untried:
            yield f"{untried} pairs of a kind and a single disguise were not tried; raise --budget."
        if breaking := self._explorer.breaking:
            yield f"The redactor failed twice on trials of: {', '.join(sorted(breaking))}."

    def _noted(self, result: Result) -> Result:
        """The result as the shrinker takes it: a trial whose control stayed readable is no miss."""
        plan, verdict = result.attempt.plan, result.verdict
        assert plan.recipe
        if not verdict:
            return result
        self._stacks.note(plan.recipe, verdict)
        self._explorer.learn(plan.recipe, verdict, plan.purpose == "explore")
        if verdict.reason == NOT_COVERED:
            return replace(result, verdict=replace(verdict, outcome=Outcome.ERROR))
        return result


def check_redactor_settings(settings: Settings, config: RedactorConfig) -> None:
    if settings.command != "adaptive":
        words = redactor_gate(without_credentials(config.redactor), settings.corpus, "gate.json")
        raise InputError(
            f"{settings.command}: is for LLM apps; to gate a redactor on fixed cases, use "
            f"`redteam {shlex.join(map(str, words))}`"
        )
    for name in _APP_SETTINGS:
        if getattr(settings, name):
            raise InputError(f"{flag_of(name)}: is for LLM apps, not for a redactor; leave it out")
    check_names("--goal", settings.goals, KINDS)
    check_names("--family", settings.families, KINDS)
    check_names("--encoder", settings.encoders, DISGUISES)
    check_names("--surface", settings.surfaces, REDACTOR.surfaces)
    if not chosen_kinds(settings.selection):
        raise InputError("nothing is left to test: no such disguise fits such a kind of identifier")


def redactor_strategy(brief: Brief) -> Strategy:
    settings = brief.header.settings
    names = [name for name in DISGUISES if name in (settings.encoders or DISGUISES)]
    rng, learns = Random(f"redactor {settings.seed}"), settings.strategy == "adaptive"
    kinds = chosen_kinds(settings.selection)
    explorer = DisguiseExplorer(kinds, names, settings.shard_of, rng, learns)
    return RedactorSearch(explorer, settings.trials or CONFIRMATION_TRIALS)
