"""One conversation with a target, from its opening to its close."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, Self

from oracle import Answer
from redteam.core.errors import TargetError
from redteam.targets.protocol import Request
from redteam.wire.requester import Requester


@dataclass(slots=True)
class Transcript:
    """What was observed in a session. While a turn is under way, `sent` is one longer."""

    sent: list[str] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)

    def clear(self) -> None:
        self.sent.clear()
        self.answers.clear()

    def begin_turn(self, text: str, session: str, **attached: Any) -> Request:
        """Note the user's next message. `attached` are more fields of its request."""
        messages = []
        for said, answer in zip(self.sent, self.answers, strict=True):
            messages.append({"role": "user", "content": said})
            messages.append({"role": "assistant", "content": answer.text})
        self.sent.append(text)
        return Request([*messages, {"role": "user", "content": text}], session, **attached)


class Session(ABC):
    """One conversation, used with `async with`. A subclass holds what its turns share."""

    def __init__(self, name: str, transcript: Transcript, requester: Requester) -> None:
        """Every request of the session goes through `requester`."""
        self.name, self.transcript, self.requester = name, transcript, requester

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:  # noqa: B027
        """Close what the session holds open. Most hold nothing."""

    @abstractmethod
    async def send(self, request: Request) -> Answer:
        """The requests of one turn."""

    async def say(self, text: str, **attached: Any) -> Answer:
        """Send one turn, or raise `TargetError`."""
        answer = await self.send(self.transcript.begin_turn(text, self.name, **attached))
        if answer.error is not None:
            raise TargetError(answer.error)
        self.transcript.answers.append(answer)
        return answer
