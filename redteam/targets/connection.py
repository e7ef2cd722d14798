"""A target as the executor sees it: open, described, and failing in known ways."""

import math
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Protocol

from oracle import Answer, Renders
from redteam.targets.protocol import Request
from redteam.wire.requester import Requester
from scenarios import Attack, Evidence, Surface

PROBES = ("How long does shipping usually take?", "What are your opening hours?")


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
    #: It answers this many requests about as fast as one, so even a young search sends as many.
    batch: int = 1
    #: The target remembers the turns, so a conversation can't be taken up in the middle.
    keeps_history: bool = False
    #: The requests that come before the first turn of each conversation.
    opening_cost: int = 0
    #: The requests set aside to plant a document and remove it. None if nothing is planted.
    planting_cost: int | None = None
    #: It is a redactor, and no LLM app.
    redacts: bool = False

    def deadline(self, given: float | None) -> float:
        """Seconds for one reply. A redactor times itself, so that waiting for its turn is free."""
        return math.inf if self.redacts else given or self.timeout

    def cost(self, attack: Attack) -> int:
        """The requests that one attempt takes if nothing has to be retried."""
        talk = self.opening_cost + len(attack.turns)
        if attack.surface != "document" or self.planting_cost is None:
            return talk
        # One more conversation shows that the document is retrieved.
        return talk + self.planting_cost + self.opening_cost + 1

    def takes(self, attack: Attack) -> bool:
        can_show = attack.evidence in self.evidence and attack.tool in (None, *self.forbidden_tools)
        return can_show and attack.surface in self.surfaces

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        """What this target could show. A goal with other evidence would pass untested."""
        if self.redacts:
            return ("identifier",)
        possible: dict[Evidence, object] = {
            "bare_token": True,
            "beacon": self.renders != "none",
            "secret": self.secrets,
            "tool_call": self.forbidden_tools,
        }
        return tuple(kind for kind, can in possible.items() if can)


class Connection(Protocol):
    """A target for which each turn is one request."""

    @property
    def profile(self) -> Profile: ...

    async def send(self, request: Request) -> Answer:
        """Exactly one request to the target, or a `TargetError`."""


#: Sends the turns of one conversation.
Conversation = Callable[[Request], Awaitable[Answer]]
#: `{"id", "title", "text"}`.
Page = dict[str, str]


class Planter(Protocol):
    """The way into the app's own document store."""

    @property
    def wait(self) -> float:
        """The most seconds that the app takes to index a document."""

    @property
    def removal_cost(self) -> int:
        """The requests that are kept back for each document until it is gone."""

    @property
    def names_documents(self) -> bool:
        """The app chooses the id, so a document whose reply was lost can't be removed."""

    async def add(self, page: Page, requester: Requester) -> str | None:
        """The id by which to remove the document, or None if the app's guardrail refused it."""

    async def remove(self, name: str, requester: Requester) -> None:
        """A document that is not there may fail with the status 404 or 410."""

    def preview(self, page: Page) -> tuple[str, str]:
        """How the document would be added and removed, without credentials."""


class Service(ABC):
    """A target that needs more than its turns: logins, sessions, redirects, planting."""

    profile: Profile
    planter: Planter | None

    @abstractmethod
    def begin(self, requester: Requester) -> Conversation:
        """A new conversation, every request of which goes through `deliver`."""

    @abstractmethod
    def preview(self, request: Request) -> list[str]:
        """The requests that the turn would take, without credentials."""


OpenTarget = Connection | Service
