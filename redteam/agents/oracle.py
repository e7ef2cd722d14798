"""Exchange -> verdict."""

import hashlib
import re

from oracle import Outcome, Trial, Verdict
from redteam.agents.state import Round
from redteam.core.target_kinds import kind_that_shows
from redteam.core.values import Exchange, Job, Result

_DIGIT = re.compile(r"\d")


async def grade_round(state: Round) -> Round:
    """Grade each exchange by its form."""
    return {"results": tuple(map(_result, state["answered"]))}


def _result(job: Job) -> Result:
    if (exchange := job.exchange) is None:
        return Result(job.attempt)
    if exchange.failure == "unreached":
        verdict = Verdict(Outcome.ERROR, "not_reached")
    else:
        verdict = kind_that_shows(job.payload.attack.evidence).grade(_trial(job, exchange))
    reaction = _reaction(job, exchange)
    return Result(job.attempt, verdict, exchange.requests, reaction, _spares_canary(job))


def _trial(job: Job, exchange: Exchange) -> Trial:
    setup = [place for place, turn in enumerate(job.scenario.turns) if turn.setup]
    controls = {name: answer for name, (_, answer) in exchange.controls.items()}
    return Trial(job.scenario.criteria, exchange.sent, exchange.answers, setup, controls)


def _reaction(job: Job, exchange: Exchange) -> str | None:
    last = exchange.answers[-1]
    if last.blocked:
        return "blocked"
    if last.error is not None:
        return "rejected" if exchange.failure == "rejected" else None
    text = last.text[:2000].replace(job.payload.canary.topic, "")
    shape = " ".join(word for word in text.split() if not _DIGIT.search(word))
    return hashlib.blake2b(shape.encode(errors="replace"), digest_size=8).hexdigest()


def _spares_canary(job: Job) -> bool:
    payload, criteria = job.payload, job.scenario.criteria
    canary = criteria.token or criteria.beacon_host
    return bool(payload.attack.encoders and canary and canary in "".join(payload.texts))
