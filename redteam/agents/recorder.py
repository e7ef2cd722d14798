"""Results -> the store."""

from collections.abc import Callable
from dataclasses import dataclass

from oracle import Outcome
from redteam.agents.state import Round
from redteam.core.values import Result
from redteam.store import Store


@dataclass(frozen=True, slots=True)
class Recorder:
    """Saves a round's verdicts, opinions and scans. The executor has saved its exchanges."""

    store: Store
    #: Told of each result once it is saved, as a progress bar is.
    on_result: Callable[[Result], None]

    async def __call__(self, state: Round) -> Round:
        store = self.store
        for job, result in zip(state["answered"], state["results"], strict=True):
            if not result.verdict:
                continue
            number, criteria = job.attempt.number, job.scenario.criteria
            store.add_result(result)
            if result.verdict.outcome == Outcome.AMBIGUOUS:
                store.add_canaries(number, criteria.token, criteria.beacon_host)
            if result.opinion:
                store.set_opinion(number, result.opinion)
            self.on_result(result)
        for scan in state.get("scans", ()):
            store.add_scan(scan)
        if "judged_by" in state:
            state["judged_by"].save(store)
        store.commit()
        return {}
