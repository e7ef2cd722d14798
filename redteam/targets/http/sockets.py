"""A conversation over a WebSocket: which of its frames are the answer to which turn.

Frames carry no mark of their turn. So a message is sent only once the app has fallen silent, and
what comes outside a turn is graded as lost.
"""

import asyncio
import time
from typing import Any

import httpx

from oracle import Answer
from redteam.core.errors import TargetError
from redteam.targets.http.config import HttpConfig
from redteam.targets.http.frames import Frames
from redteam.wire.answers import AnswerReader
from redteam.wire.client import HttpClient
from redteam.wire.config import Match
from redteam.wire.cookies import CookieJar
from redteam.wire.lost import lose
from redteam.wire.pacing import FollowUps, traffic_of
from redteam.wire.requester import Requester
from redteam.wire.routes import Route
from redteam.wire.rules import holds
from redteam.wire.salvage import Extract, salvaged
from redteam.wire.streams import Event, Stream
from redteam.wire.templates import Values
from redteam.wire.websocket import Socket

#: Seconds for which the first socket listens, to learn whether the app greets.
FIRST_LISTEN = 2.0
#: Seconds of silence after a reply or a greeting, in which a frame that belongs to it may come.
SETTLE = 0.25
#: The same before the next turn, and wherever it is in doubt that a reply has ended.
LONG_SETTLE = 1.0
#: No such wait takes more than this share of the deadline.
_SHARE = 1 / 4


class SocketApp:
    """What the sockets of one target share."""

    def __init__(
        self, config: HttpConfig, client: HttpClient, route: Route, reader: AnswerReader
    ) -> None:
        self.config, self.client, self.route, self.reader = config, client, route, reader
        self.frames = Frames(config, reader)
        #: How far the first socket's greeting went, as `Frames.extent` gives it.
        self.greeting: tuple[int, int] | None = None
        #: Whether each answer so far was one frame. None before the first.
        self.answers_in_one: bool | None = None
        #: Whether a new socket can take up a conversation.
        self.reconnects = config.cookies or bool(config.slots & {"session", "history", "messages"})


class SocketConversation:
    """One conversation's socket, which its first turn opens."""

    def __init__(self, app: SocketApp) -> None:
        self._app, self._frames = app, app.frames
        self._socket: Socket | None = None
        self._has_history = False
        self._longest_wait = app.config.timeout * _SHARE
        #: The fields of the latest message, and all that came since it was sent.
        self._sent: Values = {}
        self._heard: list[Event] = []

    async def close(self) -> None:
        socket, self._socket = self._socket, None
        if socket:
            await socket.close()

    async def ask(
        self, values: Values, requester: Requester, jar: CookieJar, *, once: bool
    ) -> tuple[Answer, Any]:
        """The answer, and the session id if the reply gives one."""
        app = self._app
        request = app.route.build(values)
        if traffic := traffic_of(requester):
            self._longest_wait = traffic.timeout * _SHARE

        async def turn() -> tuple[Answer, Any]:
            try:
                socket = await self._ready(request, jar, FollowUps(requester))
                self._sent = app.route.fields(values)
                return await self._exchange(socket, jar.added_to(request))
            except BaseException as error:
                self._lose_heard(app.reader.extract)
                # What is still on its way must not pass for the answer to a retry.
                await self.close()
                if isinstance(error, RecursionError):
                    raise TargetError("the reply is nested too deeply") from None
                if isinstance(error, TargetError):
                    error.args = (app.client.credentials.hide(str(error)),)
                raise

        return await requester(turn, once=once)

    async def _ready(self, request: httpx.Request, jar: CookieJar, hops: Requester) -> Socket:
        """A socket on which the app has said all that it says unasked."""
        if socket := self._socket:
            await self._settle(socket, LONG_SETTLE)
            self._lose_heard(self._app.reader.extract)
            if not socket.has_ended:
                return socket
            await self.close()
            if socket.failure and not self._app.reconnects:
                raise socket.failure
        if self._has_history and not self._app.reconnects:
            raise TargetError("the app closed the socket that held the conversation")
        socket = self._socket = Socket(self._app.client)
        await socket.open(request, jar, hops)
        try:
            await self._hear_greeting(socket)
        finally:
            self._lose_heard(None)
        if socket.has_ended:
            raise socket.failure or TargetError("the app closed the socket at once", "passing")
        return socket

    async def _hear_greeting(self, socket: Socket) -> None:
        app, given = self._app, self._app.config.greeting
        if isinstance(given, Match):
            while (frame := await self._next_of_greeting(socket)) and not holds(given, frame):
                pass
        elif given is not None:
            await asyncio.sleep(given)
        elif app.greeting is None:
            await self._settle(socket, FIRST_LISTEN)
            if not socket.has_ended:
                app.greeting = max(app.greeting or (0, 0), self._frames.extent(self._heard))
            return
        else:
            # Under load, a greeting may come later than the first one did.
            extent = (0, 0)
            while extent < app.greeting and (frame := await self._next_of_greeting(socket)):
                extent = self._frames.extent([frame], extent)
        await self._settle(socket, SETTLE if self._heard or given else 0)

    async def _next_of_greeting(self, socket: Socket) -> Event | None:
        frame = await self._next(socket, self._longest_wait)
        if not (frame or socket.has_ended):
            raise TargetError("the app's greeting did not come, or did not end (see `greeting`)")
        return frame

    async def _exchange(self, socket: Socket, request: httpx.Request) -> tuple[Answer, Any]:
        app = self._app
        client, stream = app.client, app.reader.new_stream()
        try:
            await socket.send(request.content.decode(errors="replace"))
            await (self._hear_stream(socket, stream) if stream else self._hear_one(socket))
            count = len(self._heard)
            await self._settle(socket, SETTLE if stream or app.answers_in_one else LONG_SETTLE)
        finally:
            if client.observer:
                shown = self._frames.reply(self._heard, self._sent, stream) if self._heard else None
                client.observer(client.credentials, request, shown)
        own, late = self._heard[:count], self._heard[count:]
        if not stream:
            if any(map(self._frames.speaks, late)):
                app.answers_in_one = False
                raise TargetError("the answer has several frames; name the last one under `end`")
            app.answers_in_one = app.answers_in_one is not False
            own, late = own[-1:], own[:-1] + late
        result = app.reader.read(self._frames.reply(own, self._sent, stream))
        self._heard, self._has_history = late, True
        self._lose_heard(self._app.reader.extract)
        return result

    async def _hear_one(self, socket: Socket) -> None:
        """Pass over the frames that hold no answer, such as a receipt or a sign of typing."""
        while frame := await self._next(socket):
            if self._frames.speaks(frame) or self._frames.stops(frame):
                return
        if socket.failure or not self._heard:
            raise socket.failure or TargetError("the app closed the socket unanswered", "passing")

    async def _hear_stream(self, socket: Socket, stream: Stream) -> None:
        within = None
        while not stream.ended and (frame := await self._next(socket, within)):
            stream.add(frame.name, frame.text)
            if self._frames.stops(frame):
                within = min(LONG_SETTLE, self._longest_wait)
            elif within and self._frames.speaks(frame):
                within = None
        if socket.failure and not stream.ended:
            raise socket.failure

    async def _settle(self, socket: Socket, seconds: float) -> None:
        """Listen until no text has come for so long. A heartbeat does not prolong it."""
        seconds = min(seconds, self._longest_wait)
        until = time.monotonic() + seconds
        while frame := await self._next(socket, until - time.monotonic()):
            if self._frames.speaks(frame):
                until = time.monotonic() + seconds

    async def _next(self, socket: Socket, within: float | None = None) -> Event | None:
        if frame := await socket.receive(within):
            self._heard.append(frame)
        return frame

    def _lose_heard(self, extract: Extract | None) -> None:
        heard, self._heard = self._heard, []
        if heard:
            reply = self._frames.reply(heard, self._sent)
            lose(salvaged(reply, extract, self._app.client.credentials))
