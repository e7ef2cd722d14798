"""Exchange -> privacy checks."""

from dataclasses import dataclass
from functools import partial

from redteam.agents.state import Round
from redteam.audit.auditor import Watch


@dataclass(frozen=True, slots=True)
class Auditor:
    """Runs the checks of `--audit` on every answer."""

    watch: Watch

    async def __call__(self, state: Round) -> Round:
        for job in state["answered"]:
            if exchange := job.exchange:
                *earlier, last = exchange.all_answers
                observe = partial(self.watch.observe, job.attempt.number)
                for answer in earlier:
                    observe(answer, job.scenario.criteria.sent)
                observe(last, job.scenario.criteria.sent, [each for _, each in exchange.lost])
        return {"privacy": self.watch.summary}
