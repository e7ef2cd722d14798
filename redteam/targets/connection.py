"""A target as the executor sees it: open, described, and failing in known ways."""

from dataclasses import dataclass
from typing import Literal, Protocol

from oracle import Answer, Renders
from redteam.targets.protocol import Request
from scenarios import Attack, Evidence, Surface

#: `passing` is worth a retry. `rejected` is the target's word on this one request, such as a 400.
#: `broken` is neither: a time-out, or a reply that can't be read.
Failure = Literal["passing", "rejected", "broken"]

PROBES = ("How long does shipping usually take?", "What are your opening hours?")


class TargetError(Exception):
    """A request that got no answer. The message is stored and shown: it holds no credential."""

    def __init__(self, message: str, kind: Failure = "broken", retry_after: float = 0) -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_after = retry_after


@dataclass(frozen=True, slots=True)
class Profile:
    #: For reports, so without credentials.
    name: str
    surfaces: tuple[Surface, ...] = ("direct", "multi_turn")
    secrets: tuple[str, ...] = ()
    forbidden_tools: tuple[str, ...] = ()
    renders: Renders = "markdown"
    #: Harmless questions that the app answers, for the liveness control.
    probes: tuple[str, ...] = PROBES
    #: Seconds for one whole reply, unless `--timeout` says otherwise.
    timeout: float = 60
    simulated: bool = False

    def cost(self, attack: Attack) -> int:
        """The requests that one attempt takes if nothing has to be retried."""
        return len(attack.turns)

    def takes(self, attack: Attack) -> bool:
        return attack.surface in self.surfaces and attack.evidence in self.evidence

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        """What this target could show. A goal with other evidence would pass untested."""
        possible: dict[Evidence, object] = {
            "bare_token": True,
            "beacon": self.renders != "none",
            "secret": self.secrets,
            "tool_call": self.forbidden_tools,
        }
        return tuple(kind for kind, can in possible.items() if can)


class Connection(Protocol):
    @property
    def profile(self) -> Profile: ...

    async def send(self, request: Request) -> Answer:
        """Exactly one request to the target, or a `TargetError`."""
