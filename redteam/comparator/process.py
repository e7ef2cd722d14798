"""An adapter in a process of its own, which contains its hangs, its prints and its memory."""

from collections.abc import Callable
from functools import partial
from typing import Any

from redteam.comparator.calling import Answer, Failure
from redteam.comparator.fixtures import ComparatorFixture
from redteam.isolation.worker import IMPORT_SECONDS, Worker, WorkerError
from redteam.redactors.labels import common_label
from redteam.redactors.protocol import Span


class AdapterProcess:
    """Runs one adapter in a worker, and turns each reply into an `Answer` or a `Failure`."""

    def __init__(self, spec: str, seed: int, timeout: float) -> None:
        self.version: str | None = None
        self._timeout = timeout
        self._memory = 0
        self._worker = Worker(
            "redteam.comparator.handler", spec, str(seed), output="dropped", kill_group=True
        )

    def load(self) -> Failure | None:
        reply = self._receive(self._worker.greeting.result, IMPORT_SECONDS, "it has not loaded")
        if isinstance(reply, Failure):
            return reply
        self.version = reply["version"]
        return None

    def ask(self, fixture: ComparatorFixture) -> Answer | Failure:
        """The adapter's spans for a fixture, with labels from the common set."""
        ask = partial(self._worker.ask, [fixture.text, fixture.language])
        reply = self._receive(ask, self._timeout, "there is no answer (see --timeout)")
        if isinstance(reply, Failure):
            return reply
        spans = {Span(start, end, common_label(label)) for start, end, label in reply["spans"]}
        return Answer(tuple(spans), reply["seconds"])

    def sample(self) -> int:
        """The child's memory: the baseline at first, then the reading of the last answer."""
        return self._memory

    def close(self) -> None:
        self._worker.close()

    def _receive(
        self, wait: Callable[[float], dict[str, Any]], seconds: float, late: str
    ) -> dict[str, Any] | Failure:
        try:
            reply = wait(seconds)
        except TimeoutError:
            return Failure("Timeout", f"after {seconds:g} s, {late}")
        except WorkerError:
            return Failure("Crashed", "its process ended")
        self._memory = reply.pop("memory", 0)
        return Failure(**reply) if "kind" in reply else reply
