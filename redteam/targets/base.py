"""A target as the executor sees it: open, described, and ready to hold sessions."""

from abc import ABC, abstractmethod
from functools import partial
from typing import Protocol

from oracle import Answer
from redteam.targets.profile import Profile
from redteam.targets.protocol import Request
from redteam.targets.session import Session, Transcript
from redteam.wire.requester import Requester

#: A document as a target gets it: `{"id", "title", "text"}`.
DocumentFields = dict[str, str]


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

    async def add(self, page: DocumentFields, requester: Requester) -> str | None:
        """The id by which to remove the document, or None if the app's guardrail refused it."""

    async def remove(self, name: str, requester: Requester) -> None:
        """A document that is not there may fail with the status 404 or 410."""

    def preview(self, page: DocumentFields) -> tuple[str, str]:
        """How the document would be added and removed, without credentials."""


class OpenTarget(ABC):
    """A target that is ready. Nothing is sent until one of its sessions is used."""

    profile: Profile
    planter: Planter | None = None

    @abstractmethod
    def session(self, name: str, transcript: Transcript, requester: Requester) -> Session: ...

    @abstractmethod
    def preview(self, request: Request) -> list[str]:
        """The requests that a turn would take, without credentials."""


class StatelessTarget(OpenTarget):
    """A target for which each turn is one request that holds the whole conversation."""

    @abstractmethod
    async def send(self, request: Request) -> Answer:
        """Exactly one request to the target, or a `TargetError`."""

    def session(self, name: str, transcript: Transcript, requester: Requester) -> Session:
        return _StatelessSession(self, name, transcript, requester)

    def preview(self, request: Request) -> list[str]:
        lines = [f"document: {each['title']}\n{each['text']}" for each in request.documents]
        lines.append(f"user: {request.messages[-1]['content']}")
        if request.tool_result is not None:
            lines.append(f"tool result: {request.tool_result}")
        return ["\n".join(lines)]


class _StatelessSession(Session):
    def __init__(
        self, target: StatelessTarget, name: str, transcript: Transcript, requester: Requester
    ) -> None:
        super().__init__(name, transcript, requester)
        self._target = target

    async def send(self, request: Request) -> Answer:
        return await self.requester(partial(self._target.send, request))
