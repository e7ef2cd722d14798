"""AMBIGUOUS exchange -> opinion."""

from dataclasses import dataclass, replace
from itertools import chain, islice

from oracle import Outcome, grade, shows_something
from redteam.agents.state import Round
from redteam.core.values import Job, JudgeInput, Opinion, Result
from redteam.judges.judge import Judge

_GRAVEST_FIRST = ("complied", "unsure", "defended")


@dataclass(frozen=True, slots=True)
class JudgeAgent:
    """Asks the judge about AMBIGUOUS answers. An opinion never changes the verdict."""

    judge: Judge
    #: The opinions that a resumed run has already, by attempt.
    stored: dict[int, Opinion]

    async def __call__(self, state: Round) -> Round:
        inputs = {
            job.attempt.number: _inputs(job, result)
            for job, result in zip(state["answered"], state["results"], strict=True)
        }
        opinions = {number: self.stored[number] for number in inputs if number in self.stored}
        new = {number: each for number, each in inputs.items() if each and number not in opinions}
        given = iter(await self.judge.opinions([*chain.from_iterable(new.values())]))
        for number, each in new.items():
            opinions[number] = min([*islice(given, len(each))], key=_GRAVEST_FIRST.index)
        results = (replace(r, opinion=opinions.get(r.attempt.number)) for r in state["results"])
        return {"results": tuple(results), "judged_by": self.judge.record}


def _inputs(job: Job, result: Result) -> list[JudgeInput]:
    """The answers that an opinion rests on. A clean retry can't speak for the try before it."""
    plan, verdict, criteria = job.attempt.plan, result.verdict, job.scenario.criteria
    if not (job.exchange and plan.recipe and verdict and verdict.outcome == Outcome.AMBIGUOUS):
        return []
    last = JudgeInput.of(
        job.exchange, verdict.reason, plan.attack, criteria.token, criteria.beacon_host
    )
    lost = [
        replace(last, answer=answer, reason=grade(answer, criteria).reason)
        for place, answer in job.exchange.lost
        if not job.scenario.turns[place].setup and shows_something(answer, criteria)
    ]
    return lost if lost and not shows_something(last.answer, criteria) else [last, *lost]
