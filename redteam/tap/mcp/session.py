"""What the stand-in remembers of one client."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from redteam.tap.mcp.messages import Message


class Order:
    """Keeps messages in order, though some must first find out whether a run is under way."""

    def __init__(self) -> None:
        self._last = asyncio.Event()
        self._last.set()

    async def after(self, question: Awaitable[bool] | None) -> bool:
        """The answer, once all earlier messages have theirs. The questions run side by side."""
        earlier, own = self._last, asyncio.Event()
        self._last = own
        try:
            answer = await question if question else False
            await earlier.wait()
            return answer
        finally:
            own.set()


@dataclass(slots=True)
class Pending:
    """A request that went to the server."""

    request: Message
    #: The tap's name for a call that it let through.
    ticket: str | None
    #: Our own replies to others in its batch, which go out with the server's.
    held: list[Message]


@dataclass(eq=False)
class Session:
    """One client's requests, by their ids."""

    pending: dict[object, Pending] = field(default_factory=dict)
    #: Sends the client a message that it did not ask for, while there is a way.
    notify: Callable[[bytes], Awaitable[None]] | None = None
    #: It began with `initialize`, so it takes notifications without a subscription.
    has_handshake: bool = False
    #: The ids of its `subscriptions/listen` requests that cover the list of tools.
    subscriptions: set[object] = field(default_factory=set)
    to_server: Order = field(default_factory=Order)
    to_client: Order = field(default_factory=Order)
    #: The calls that the tap is being asked about.
    undecided: dict[object, asyncio.Event] = field(default_factory=dict)

    @contextmanager
    def deciding(self, calls: list[object]) -> Iterator[None]:
        decided = asyncio.Event()
        self.undecided |= dict.fromkeys(calls, decided)
        try:
            yield
        finally:
            decided.set()
            for each in calls:
                self.undecided.pop(each, None)

    def forget(self, request_id: object) -> Pending | None:
        self.subscriptions.discard(request_id)
        return self.pending.pop(request_id, None)
