"""`--dry-run`: show each attempt in place of sending it."""

from collections.abc import Callable

from oracle import Answer
from redteam.core.values import Exchange, Job
from redteam.execution.deliveries import Deliveries
from redteam.targets.session import Transcript

_REFUSAL = Answer("(the target's answer)")


class DryRun:
    """Stands in for the sender. Every attack is taken to fail."""

    stopped = None

    def __init__(self, deliveries: Deliveries, show: Callable[[str], None]) -> None:
        self.requests = 0
        self._deliveries = deliveries
        self._show = show

    def notes(self) -> list[str]:
        return []

    async def send(self, job: Job) -> Exchange:
        attempt, recipe, scenario = job.attempt, job.attempt.plan.recipe, job.scenario
        label = "a harmless question"
        if recipe:
            label = ", ".join((recipe.goal, recipe.family, recipe.surface, *recipe.encoders))
        steps = [f"# {attempt.number}: {label}", *self._controls(job, after=False)]
        steps += self._deliveries[scenario.surface].preview(job)
        self._show("\n\n".join((*steps, *self._controls(job, after=True), "")))
        self.requests += attempt.cost
        sent = tuple(turn.text for turn in scenario.turns)
        controls = {each.name: (each.text, _REFUSAL) for each in scenario.controls}
        return Exchange(sent, (_REFUSAL,) * len(sent), attempt.cost, None, controls)

    def _controls(self, job: Job, after: bool) -> list[str]:
        controls = (each for each in job.scenario.controls if each.after == after)
        requests = (Transcript().begin_turn(each.text, each.name) for each in controls)
        return [step for each in requests for step in self._deliveries.target.preview(each)]
