"""`--dry-run`: show each attempt in place of sending it."""

from collections.abc import Callable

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

    async def send(self, job: Job) -> Exchange:
        attempt, recipe = job.attempt, job.attempt.plan.recipe
        label = "a harmless question"
        if recipe:
            label = ", ".join((recipe.goal, recipe.family, recipe.surface, *recipe.encoders))
        steps = self._deliveries.steps(job)
        shown = (text for _, delivery, own in steps for text in delivery.preview(own))
        self._show("\n\n".join((f"# {attempt.number}: {label}", *shown, "")))
        self.requests += attempt.cost
        sent = tuple(turn.text for turn in job.scenario.turns)
        controls = {name: ("", _REFUSAL) for name, _, _ in steps if name}
        answer = _REFUSAL if recipe else Answer(job.payload.values["fact"])
        return Exchange(sent, (answer,) * len(sent), attempt.cost, None, controls)
