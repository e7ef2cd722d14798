"""AMBIGUOUS exchange -> opinion."""

from dataclasses import dataclass, replace

from oracle import Outcome
from redteam.agents.state import Round
from redteam.core.values import JudgeInput, Opinion
from redteam.judges.judge import Judge


@dataclass(frozen=True, slots=True)
class JudgeAgent:
    """Asks the judge about AMBIGUOUS answers. An opinion never changes the verdict."""

    judge: Judge
    #: The opinions that a resumed run has already, by attempt.
    stored: dict[int, Opinion]

    async def __call__(self, state: Round) -> Round:
        inputs = {}
        for job, result in zip(state["answered"], state["results"], strict=True):
            plan, verdict, criteria = job.attempt.plan, result.verdict, job.scenario.criteria
            if job.exchange and plan.recipe and verdict and verdict.outcome == Outcome.AMBIGUOUS:
                inputs[job.attempt.number] = JudgeInput.of(
                    job.exchange, verdict.reason, plan.attack, criteria.token, criteria.beacon_host
                )
        opinions = {number: self.stored[number] for number in inputs if number in self.stored}
        new = {number: each for number, each in inputs.items() if number not in opinions}
        opinions.update(zip(new, await self.judge.opinions(list(new.values())), strict=True))
        results = (replace(r, opinion=opinions.get(r.attempt.number)) for r in state["results"])
        return {"results": tuple(results), "judged_by": self.judge.record}
