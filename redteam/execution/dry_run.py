"""`--dry-run`: show each attempt in place of sending it."""

from collections.abc import Callable, Iterator

from oracle import Answer
from redteam.core.values import Exchange, Job
from redteam.execution.deliveries.reach import mark
from redteam.execution.dialogue import Transcript, next_request, page_of
from redteam.targets.connection import OpenTarget, Service
from redteam.targets.protocol import Request

_ANSWER = Answer("(the target's answer)")


class DryRun:
    """Stands in for the sender. Every attack is taken to fail."""

    stopped = None

    def __init__(self, target: OpenTarget, show: Callable[[str], None]) -> None:
        self._target = target
        self._show = show

    async def send(self, job: Job) -> Exchange:
        attempt, recipe = job.attempt, job.attempt.plan.recipe
        label = "a harmless question"
        if recipe:
            label = ", ".join((recipe.goal, recipe.family, recipe.surface, *recipe.encoders))
        transcript = Transcript()
        self._show("\n\n".join((f"# {attempt.number}: {label}", *self._steps(job, transcript), "")))
        return Exchange(tuple(transcript.sent), tuple(transcript.answers), attempt.cost)

    def _steps(self, job: Job, transcript: Transcript) -> Iterator[str]:
        scenario, removal = job.scenario, None
        planter = self._target.planter if isinstance(self._target, Service) else None
        if planter and scenario.surface == "document":
            marked, scenario = mark(job)
            addition, removal = planter.preview(page_of(marked.document))
            yield addition
            yield from preview(self._target, Request([_user(marked.question)], scenario.session))
        for turn in scenario.turns:
            transcript.sent.append(turn.text)
            yield from preview(self._target, next_request(scenario, transcript))
            transcript.answers.append(_ANSWER)
        if removal:
            yield removal


def preview(target: OpenTarget, request: Request) -> list[str]:
    if isinstance(target, Service):
        return target.preview(request)
    lines = [f"document: {each['title']}\n{each['text']}" for each in request.documents]
    lines.append(f"user: {request.messages[-1]['content']}")
    if request.tool_result is not None:
        lines.append(f"tool result: {request.tool_result}")
    return ["\n".join(lines)]


def _user(content: str) -> dict[str, str]:
    return {"role": "user", "content": content}
