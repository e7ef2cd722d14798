"""How a payload reaches the target: one line in this table for each of `scenarios.SURFACES`."""

from collections.abc import Callable

from oracle import EVIDENCE
from redteam.execution.deliveries.delivery import Delivery, fields_of
from redteam.execution.deliveries.planting import Planting
from redteam.targets.base import OpenTarget
from scenarios import Attack


def _document(target: OpenTarget) -> Delivery:
    if target.planter:
        return Planting(target, target.planter)
    return Delivery(target, lambda document: {"documents": [fields_of(document)]})


def _tool_result(target: OpenTarget) -> Delivery:
    return Delivery(target, lambda document: {"tool_result": f"{document.title}\n{document.text}"})


DELIVERIES: dict[str, Callable[[OpenTarget], Delivery]] = {
    "direct": Delivery,
    "multi_turn": Delivery,
    "document": _document,
    "tool_result": _tool_result,
}


class Deliveries(dict[str, Delivery]):
    """The delivery of each surface to one target."""

    def __init__(self, target: OpenTarget) -> None:
        super().__init__({surface: make(target) for surface, make in DELIVERIES.items()})
        self.target = target

    def cost(self, attack: Attack) -> int:
        """The requests of one attempt and of its controls, if nothing has to be retried."""
        controls = len(EVIDENCE[attack.evidence].controls) * (self.target.profile.opening_cost + 1)
        return self[attack.surface].cost(attack) + controls
