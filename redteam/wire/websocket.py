"""A WebSocket to a target, under the same guard, TLS, proxy and size limit as its requests."""

import asyncio
from contextlib import AsyncExitStack, suppress
from functools import partial

import aiohttp
import httpx
from aiohttp import WSCloseCode, WSMsgType
from yarl import URL

from redteam.core.errors import TargetError
from redteam.wire.client import HttpClient, network_failure, send_once
from redteam.wire.cookies import CookieJar
from redteam.wire.hosts import as_http
from redteam.wire.replies import Reply
from redteam.wire.requester import Requester
from redteam.wire.routes import MAX_REDIRECTS, REDIRECTS, redirected
from redteam.wire.streams import Event, json_or_none

#: These describe the frame or another handshake.
_OWN_HEADERS = (
    *("host", "content-type", "content-length", "upgrade"),
    *("sec-websocket-key", "sec-websocket-version", "sec-websocket-extensions"),
)
#: Seconds for the app to answer our close frame.
_CLOSE_WAIT = 0.5
#: A frame's header counts towards the limit, so that empty frames reach it too.
_HEADER_BYTES = 2
_NETWORK_ERRORS = (aiohttp.ClientError, OSError, UnicodeError)


class _NoUpgradeError(Exception):
    """Leaves aiohttp before it follows a redirect by itself."""


class Socket:
    """One connection. It is read all the time, so that a ping is answered between turns too."""

    def __init__(self, client: HttpClient) -> None:
        self._client = client
        self._held = AsyncExitStack()
        self._socket: aiohttp.ClientWebSocketResponse | None = None
        self._frames: asyncio.Queue[Event | None] = asyncio.Queue()
        self._received = 0
        #: No frame will come beside those that wait.
        self.has_ended = False
        #: What ended it, unless the app closed it in the normal way.
        self.failure: TargetError | None = None

    async def open(self, request: httpx.Request, jar: CookieJar, requester: Requester) -> None:
        """Make the handshake with the request's URL and headers. Each hop goes to `requester`."""
        client = self._client
        for _ in range(MAX_REDIRECTS + 1):
            reply = await requester(partial(self._handshake, jar.added_to(request)))
            jar.take(request.url, reply.headers)
            if self._socket:
                reading = asyncio.create_task(self._read(self._socket))
                self._held.callback(reading.cancel)
                return
            if reply.status not in REDIRECTS:
                raise _refusal(reply)
            request = redirected(request, reply, client.credentials)
            scheme = "wss" if as_http(request.url).scheme == "https" else "ws"
            request.url = request.url.copy_with(scheme=scheme)
        raise TargetError(f"more than {MAX_REDIRECTS} redirects")

    async def _handshake(self, request: httpx.Request) -> Reply:
        client, reply = self._client, None

        async def note(
            sent: aiohttp.ClientRequest, handler: aiohttp.ClientHandlerType
        ) -> aiohttp.ClientResponse:
            nonlocal reply
            response = await send_once(sent, handler)
            headers = httpx.Headers(list(response.raw_headers))
            reply = Reply(response.status, headers, "", None, [Event("", "", None)])
            if response.status != 101:
                response.close()
                raise _NoUpgradeError
            return response

        session = aiohttp.ClientSession(
            cookie_jar=aiohttp.DummyCookieJar(), timeout=aiohttp.ClientTimeout(), middlewares=[note]
        )
        self._held.push_async_callback(session.close)
        headers = {k: v for k, v in request.headers.items() if k not in _OWN_HEADERS}
        if request.headers["host"] != request.url.netloc.decode():
            headers["host"] = request.headers["host"]
        try:
            with suppress(_NoUpgradeError):
                self._socket = await session.ws_connect(
                    URL(str(as_http(request.url)), encoded=True),
                    headers=headers,
                    ssl=client.tls,
                    proxy=str(client.proxy) if client.proxy else None,
                    max_msg_size=client.max_bytes + 1,
                )
                self._held.push_async_callback(_say_goodbye, self._socket)
        except _NETWORK_ERRORS as error:
            raise network_failure(error) from None
        finally:
            if client.observer and not self._socket:
                shown = httpx.Request("GET", request.url, headers=headers)
                client.observer(client.credentials, shown, reply)
        assert reply
        return reply

    async def send(self, text: str) -> None:
        """Send one frame. The size limit begins anew."""
        assert self._socket
        self._received = 0
        try:
            await self._socket.send_str(text)
        except _NETWORK_ERRORS as error:
            raise network_failure(error) from None

    async def receive(self, within: float | None = None) -> Event | None:
        """The next frame. None once the socket has ended, or if none comes `within` seconds."""
        if self.has_ended or not self._frames.empty():
            return None if self._frames.empty() else self._frames.get_nowait()
        with suppress(TimeoutError):
            async with asyncio.timeout(within):
                return await self._frames.get()
        return None

    async def close(self) -> None:
        await self._held.aclose()

    async def _read(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        try:
            while (text := self._text_of(await socket.receive())) is not None:
                self._frames.put_nowait(_event(text))
        except TargetError as error:
            self.failure = error
        except _NETWORK_ERRORS as error:
            self.failure = network_failure(error)
        self.has_ended = True
        self._frames.put_nowait(None)

    def _text_of(self, message: aiohttp.WSMessage) -> str | None:
        """None for a normal close."""
        data, limit = message.data, self._client.max_bytes
        if message.type == WSMsgType.CLOSE:
            # aiohttp gives 0 for a close frame without a code.
            if data in (WSCloseCode.OK, 0):
                return None
            raise TargetError(f"the app closed the socket with code {data}", "passing")
        is_frame = message.type in (WSMsgType.TEXT, WSMsgType.BINARY)
        if is_frame:
            data = data.encode() if isinstance(data, str) else data
            self._received += len(data) + _HEADER_BYTES
        if self._received > limit or getattr(data, "code", 0) == WSCloseCode.MESSAGE_TOO_BIG:
            raise TargetError(f"the reply is larger than {limit:,} bytes")
        if not is_frame:
            raise TargetError("the connection dropped before the reply was whole", "passing")
        try:
            return str(data, "utf-8")
        except UnicodeDecodeError:
            raise TargetError("a binary frame is not UTF-8 text") from None


def _event(text: str) -> Event:
    """A frame has no name of its own, so it takes that of its `event` or `type` field."""
    data = json_or_none(text)
    name = (data.get("event") or data.get("type")) if isinstance(data, dict) else None
    return Event(name if isinstance(name, str) else "message", text, data)


async def _say_goodbye(socket: aiohttp.ClientWebSocketResponse) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(socket.close(), _CLOSE_WAIT)


def _refusal(reply: Reply) -> TargetError:
    """No message was sent yet, so this is never the app's word on one."""
    try:
        reply.raise_for_status()
    except TargetError as error:
        kind = error.kind if error.kind == "passing" else "broken"
        # An ASGI app has no other status than 403 for a login that has expired.
        status = 401 if reply.status == 403 else reply.status
        return TargetError(f"handshake: {error}", kind, error.retry_after, status=status)
    return TargetError(f"handshake: HTTP {reply.status}, so this URL is no WebSocket")
