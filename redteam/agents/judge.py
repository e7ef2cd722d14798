"""AMBIGUOUS exchange -> opinion. An opinion is stored beside the verdict and never changes it."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from oracle import Outcome
from redteam.agents.values import Job, Opinion, Round
from redteam.store import Store

#: One opinion for each job, in order.
Opine = Callable[[Sequence[Job]], Awaitable[Sequence[Opinion]]]


def ambiguous_jobs(state: Round) -> list[Job]:
    return [
        job
        for job, result in zip(state["jobs"], state["results"], strict=True)
        if job.attempt.plan.recipe
        and result.verdict
        and result.verdict.outcome == Outcome.AMBIGUOUS
    ]


@dataclass(frozen=True, slots=True)
class Judge:
    store: Store
    opine: Opine | None

    def is_needed(self, state: Round) -> bool:
        return self.opine is not None and bool(ambiguous_jobs(state))

    async def __call__(self, state: Round) -> Round:
        assert self.opine
        jobs = ambiguous_jobs(state)
        for job, opinion in zip(jobs, await self.opine(jobs), strict=True):
            self.store.add_opinion(job.attempt.number, opinion)
        return {}
