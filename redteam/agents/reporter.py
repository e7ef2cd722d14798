"""The end of a run: save what the strategist concluded, and write the report from the store."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from redteam.agents.state import Round
from redteam.agents.strategist import Strategist
from redteam.core.report import Report
from redteam.reports.publishing import publish
from redteam.store import Store

if TYPE_CHECKING:
    from redteam.audit.watch import Watch


@dataclass(slots=True)
class Reporter:
    store: Store
    strategist: Strategist
    watch: "Watch | None"
    report: Report | None = None

    async def __call__(self, state: Round) -> Round:
        ending = self.strategist.ending(state.get("stopped"))
        self.store.finish(
            ending.model_copy(update={"privacy": self.watch and self.watch.summary()})
        )
        self.report = publish(self.store)
        return {}
