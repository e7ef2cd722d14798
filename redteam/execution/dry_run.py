"""`--dry-run`: show each attempt in place of sending it."""

from collections.abc import Callable
from dataclasses import replace

from oracle import Answer
from redteam.core.values import Exchange, Job
from redteam.execution.deliveries import Deliveries

_REFUSAL = Answer("(the target's answer)")


class DryRun:
    """Stands in for the sender. Every attack is taken to fail, and every control to work."""

    stopped = None

    def __init__(self, deliveries: Deliveries, show: Callable[[str], None]) -> None:
        self.requests = 0
        self._deliveries = deliveries
        self._show = show

    def notes(self) -> list[str]:
        return []

    def doubts(self) -> list[str]:
        return []

    async def send(self, job: Job) -> Exchange:
        attempt, recipe, attack = job.attempt, job.attempt.plan.recipe, job.attempt.plan.attack
        label = "a harmless question"
        if recipe:
            label = ", ".join((recipe.goal, recipe.family, recipe.surface, *recipe.encoders))
        steps = [step for step in self._deliveries.steps(job) if not (step[0] and step[0].only_if)]
        shown = (text for _, delivery, own in steps for text in delivery.preview(own))
        self._show("\n\n".join((f"# {attempt.number}: {label}", *shown, "")))
        cost = sum(
            delivery.cost(attack.control(each) if each else attack) for each, delivery, _ in steps
        )
        self.requests += cost
        sent = tuple(turn.text for turn in job.scenario.turns)
        controls = {each.name: ("", _REFUSAL) for each, _, _ in steps if each}
        answer = _REFUSAL if recipe else Answer(job.payload.values["fact"])
        if decision := job.scenario.criteria.decision:
            answer = replace(answer, decision="nan" if recipe else decision.want)
        return Exchange(sent, (answer,) * len(sent), cost, None, controls)
