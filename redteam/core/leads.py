"""What a strategy concluded, saved when its run ends. All counts come from the results instead."""

from dataclasses import dataclass, replace
from functools import cached_property

from pydantic import BaseModel

from redteam.core.privacy.summary import WatchSummary
from redteam.core.values import Result
from scenarios import Attack, Cause, Evidence, Recipe


@dataclass(frozen=True)
class Lead:
    """An attack that succeeded. It is a finding if one of its fresh trials succeeds too."""

    recipe: Recipe
    attack: Attack
    evidence: Evidence
    #: The ingredients without which it failed, and the same in words.
    needs: tuple[str, ...] = ()
    explanation: str = ""
    #: No simpler recipe was left untried.
    minimal: bool = False
    #: The other families and goals that were seen to succeed for this cause.
    families: tuple[str, ...] = ()
    goals: tuple[str, ...] = ()
    #: Its successes are a judge's opinions.
    judged: bool = False

    @cached_property
    def cause(self) -> Cause:
        return Cause.of(self.recipe, self.evidence, self.attack.evidence)

    def covers(self, recipe: Recipe, evidence: Evidence) -> bool:
        """Whether a success of that recipe would be this same weakness again.

        Where nothing but a wording gets through, another family may need a disguise of its own.
        """
        return self.cause.explains(recipe, evidence) and (
            "wording" not in self.needs
            or self.cause.is_way_in
            or recipe.family in (self.recipe.family, *self.families)
            or Cause.of(recipe, evidence, evidence) == self.cause
        )

    def joined(self, other: Recipe) -> "Lead":
        families = {*self.families, other.family} - {self.recipe.family}
        goals = {*self.goals, other.goal} - {self.recipe.goal}
        return replace(self, families=tuple(sorted(families)), goals=tuple(sorted(goals)))


def leads_of(result: Result) -> dict[tuple[str, Evidence | None], Lead]:
    """The lead that one result is by itself, unshrunk, under a key that its repeats share."""
    plan = result.attempt.plan
    if plan.recipe and result.evidence:
        return {(plan.attack.id, result.evidence): Lead(plan.recipe, plan.attack, result.evidence)}
    if plan.recipe and result.opinion == "complied":
        lead = Lead(plan.recipe, plan.attack, plan.attack.evidence, judged=True)
        return {(plan.attack.id, None): lead}
    return {}


class Ending(BaseModel, frozen=True):
    """What is known only once a run has ended."""

    #: Why the run stopped early, if it did.
    stopped: str | None = None
    #: Joined from shards, and what speaks against trusting the whole.
    merged: bool = False
    doubts: tuple[str, ...] = ()
    withheld: int = 0
    leads: tuple[Lead, ...] = ()
    judged_leads: tuple[Lead, ...] = ()
    notes: tuple[str, ...] = ()
    privacy: WatchSummary | None = None
