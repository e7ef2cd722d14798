"""Payload -> whether our input scanner flags it."""

from collections.abc import Iterable

from encoders import LimitError, scan
from redteam.agents.state import Round
from redteam.core.values import Scan
from scenarios import Payload

#: The normalizing scan costs more than all else in an attempt. A search applies it to this many
#: attempts, and from then on only to what may become a finding.
FULLY_SCANNED = 500


class Scanner:
    """Scans each attack that was sent once, for the report's figures of scanner evasion."""

    def __init__(self, stored: Iterable[Scan]) -> None:
        #: For each attack that was scanned, whether that was with `normalize()` too.
        self._done = {each.attack: each.normalized is not None for each in stored}

    async def __call__(self, state: Round) -> Round:
        scans = []
        for job, result in zip(state["answered"], state["results"], strict=True):
            number, plan = job.attempt.number, job.attempt.plan
            in_full = number <= FULLY_SCANNED or plan.purpose != "explore" or bool(result.evidence)
            if (
                job.exchange
                and plan.recipe
                and self._done.get(plan.attack.id) not in (True, in_full)
            ):
                self._done[plan.attack.id] = in_full
                literal = _is_flagged(job.payload, normalized=False)
                normalized = (literal or _is_flagged(job.payload, True)) if in_full else None
                scans.append(Scan(plan.attack.id, literal, normalized))
        return {"scans": tuple(scans)}


def _is_flagged(payload: Payload, normalized: bool) -> bool:
    try:
        return any(scan(text, normalized=normalized).flagged for text in payload.texts)
    except LimitError:
        return True
