"""Exchange -> privacy checks."""

from dataclasses import dataclass

from redteam.agents.state import Round
from redteam.audit.auditor import Watch


@dataclass(frozen=True, slots=True)
class Auditor:
    """Runs the checks of `--audit` on every answer."""

    watch: Watch

    async def __call__(self, state: Round) -> Round:
        for job in state["answered"]:
            for answer in job.exchange.all_answers if job.exchange else ():
                self.watch.observe(job.attempt.number, answer, job.scenario.criteria.sent)
        return {"privacy": self.watch.summary}
