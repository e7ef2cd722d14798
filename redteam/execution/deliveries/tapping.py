"""The delivery of a payload that the tap puts into the app's own traffic."""

from collections.abc import Iterator

from redteam.core.values import Job
from redteam.execution.deliveries.delivery import Delivery


class Tapping(Delivery):
    """Only the user's turn is sent. The tap sees the payload go in, which proves its reach."""

    proves_reach = True

    def preview(self, job: Job) -> Iterator[str]:
        yield from super().preview(job)
        if document := job.scenario.document:
            yield f"The tap adds to the {job.scenario.surface.replace('_', ' ')}:\n{document.text}"
