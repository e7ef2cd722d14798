"""Ending -> report."""

from dataclasses import dataclass, replace

from oracle import Criteria, Outcome, grade
from redteam.agents.state import Round
from redteam.reports.saved import publish
from redteam.store import Store


@dataclass(frozen=True, slots=True)
class Reporter:
    """Saves how the run ended, and writes its report from the store."""

    store: Store
    target: Criteria

    async def __call__(self, state: Round) -> Round:
        ending, (notes, doubts) = state["ending"], self._about_unplanned()
        update = {
            "notes": (*ending.notes, *state.get("notes", ()), *notes),
            "doubts": (*state.get("doubts", ()), *doubts),
            "privacy": state["privacy"]() if "privacy" in state else None,
        }
        self.store.ending = ending.model_copy(update=update)
        return {"report": publish(self.store)}

    def _about_unplanned(self) -> tuple[list[str], list[str]]:
        """Notes and doubts on the answers that version 1 of the store kept without their attacks,
        and that no plan has matched since. They can make no finding, but must not hide one."""
        stored = [each for each in self.store.exchanges_without_plan() if each.has_outcome]
        doubts = []
        for each in stored:
            canary = self.store.header.settings.canary(each.number)
            own = replace(self.target, token=canary.token, beacon_host=canary.beacon_host)
            if any(grade(a, own).outcome == Outcome.SUCCESS for a in each.exchange.answers):
                doubts.append(f"attempt {each.number} succeeded, but its attack was not stored")
        note = f"{len(stored)} answers were stored without their attacks, and are in no count."
        return [note] * bool(stored), doubts
