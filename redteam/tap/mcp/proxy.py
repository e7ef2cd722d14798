"""Serve streamable HTTP in front of a server that speaks it.

Each request goes on with its own headers, so sessions, logins and resumed streams stay the real
server's business.
"""

import asyncio
import errno
import logging
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, contextmanager, suppress

import aiohttp
import httpx
from aiohttp import web

from encoders import InputError
from redteam.core.errors import TargetError
from redteam.tap.mcp.events import data_of, events_of, with_data
from redteam.tap.mcp.messages import (
    CONNECTION_CLOSED,
    MAX_BYTES,
    TOO_LARGE,
    encoded,
    error_reply,
    parsed,
)
from redteam.tap.mcp.relay import Passage, Relay
from redteam.tap.mcp.session import Session
from redteam.tap.upstream import NOT_PASSED
from redteam.wire.client import network_failure, open_transport
from redteam.wire.hosts import is_loopback, may_redirect, origin, parse_url

_MAX_REDIRECTS = 5
_NETWORK_ERRORS = (httpx.HTTPError, aiohttp.ClientError, OSError, UnicodeError)
#: aiohttp would print a bad request's line, which may hold a key.
_SILENT = logging.Logger("redteam.mcp", logging.CRITICAL + 1)


class Proxy:
    """Answers the requests of any number of clients."""

    def __init__(
        self,
        relay: Relay,
        url: httpx.URL,
        transport: httpx.AsyncBaseTransport,
        say: Callable[[str], None],
    ) -> None:
        self._relay, self._url, self._transport, self._say = relay, url, transport, say
        #: The sessions with a request under way, or a reply that a resumed stream may bring.
        self._sessions: dict[str, Session] = {}
        self._requests: Counter[Session] = Counter()
        self._is_down = False

    async def handle(self, request: web.Request) -> web.StreamResponse:
        # The server can't make this check, since it sees our Host and no held call.
        if not all(map(_is_local, (f"http://{request.host}", request.headers.get("origin")))):
            return _failure(403, b"", "only clients on this machine are served")
        raw = await request.read()
        with self._session(request.headers.get("mcp-session-id")) as session:
            passage = await self._relay.from_client(session, raw) if raw else Passage(raw)
            if passage.to_server is None:
                return _own_reply(passage.to_client)
            try:
                async with self._send(request, passage.to_server) as reply:
                    self._is_down = False
                    if reply.status_code == 404 or (
                        request.method == "DELETE" and reply.is_success
                    ):
                        session.pending.clear()
                    if passage.to_client and reply.is_success:
                        return _own_reply(passage.to_client)
                    return await self._pass_back(request, session, reply)
            except TargetError as error:
                self._report(error)
                return _failure(502, raw, str(error))

    @contextmanager
    def _session(self, name: str | None) -> Iterator[Session]:
        """Without a name, ids are unique only within one request."""
        session = Session()
        if name:
            session = self._sessions.setdefault(name, Session(has_handshake=True))
        self._relay.sessions.add(session)
        self._requests[session] += 1
        try:
            yield session
        finally:
            self._requests[session] -= 1
            if not self._requests[session]:
                del self._requests[session]
                self._relay.sessions.discard(session)
                if name and not session.pending:
                    del self._sessions[name]

    @asynccontextmanager
    async def _send(self, request: web.Request, body: bytes) -> AsyncIterator[httpx.Response]:
        """A redirect is never passed back: the client would follow it round the stand-in."""
        named = [*_passed(request.headers.items()), ("accept-encoding", "identity")]
        headers = [(name.encode(), text.encode(errors="surrogateescape")) for name, text in named]
        url = self._url
        if query := request.rel_url.raw_query_string:
            url = url.copy_with(query=b"&".join(filter(None, (url.query, query.encode()))))
        try:
            for _ in range(_MAX_REDIRECTS):
                sent = httpx.Request(request.method, url, headers=headers, content=body)
                async with aclosing(await self._transport.handle_async_request(sent)) as reply:
                    if not reply.has_redirect_location:
                        yield reply
                        return
                url = url.join(reply.headers["location"])
                keeps_method = reply.status_code in (307, 308) or request.method == "GET"
                if not (keeps_method and may_redirect(self._url, url)):
                    break
        except httpx.InvalidURL:
            pass
        except _NETWORK_ERRORS as error:
            raise _failed(error) from None
        raise TargetError(f"{origin(self._url)} redirects elsewhere; give the final URL")

    async def _pass_back(
        self, request: web.Request, session: Session, reply: httpx.Response
    ) -> web.StreamResponse:
        headers = _passed(reply.headers.multi_items())
        if "text/event-stream" not in reply.headers.get("content-type", "").lower():
            body = bytearray()
            async for chunk in reply.aiter_bytes():
                body += chunk
                if len(body) > MAX_BYTES:
                    raise TargetError(TOO_LARGE)
            changed = await self._relay.from_server(session, bytes(body))
            return web.Response(body=changed, status=reply.status_code, headers=headers)

        async def notify(message: bytes) -> None:
            await stream.write(with_data(b"event: message", message))

        stream = web.StreamResponse(status=reply.status_code, headers=headers)
        try:
            await stream.prepare(request)
            if request.method == "GET" or not session.has_handshake:
                session.notify = notify
            async for event in events_of(reply.aiter_bytes()):
                data = data_of(event)
                changed = await self._relay.from_server(session, data)
                await stream.write(event if changed == data else with_data(event, changed))
        except (TargetError, *_NETWORK_ERRORS) as error:
            # The client sees the stream break as it would have, and may resume it.
            if request.transport and not request.transport.is_closing():
                self._report(error if isinstance(error, TargetError) else _failed(error))
                request.transport.close()
        finally:
            if session.notify is notify:
                session.notify = None
        return stream

    def _report(self, error: TargetError) -> None:
        if not self._is_down:
            self._say(f"error: mcp: {error}")
        self._is_down = True


def _failed(error: Exception) -> TargetError:
    """There is no target file here in which to name a CA."""
    return TargetError(str(network_failure(error)).replace("under `tls`", "in SSL_CERT_FILE"))


def _passed(headers: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    return [(name, value) for name, value in headers if name.lower() not in NOT_PASSED]


def _is_local(url: str | None) -> bool:
    with suppress(ValueError):
        return url is None or is_loopback(parse_url(url).host)
    return False


def _own_reply(body: bytes | None) -> web.Response:
    return web.json_response(body=body) if body else web.Response(status=202)


def _failure(status: int, raw: bytes, cause: str) -> web.Response:
    message = error_reply(next(iter(parsed(raw)[0]), None), CONNECTION_CLOSED, cause)
    return web.json_response(body=encoded([message]), status=status)


async def serve_http(
    relay: Relay, url: httpx.URL, listen: httpx.URL, say: Callable[[str], None]
) -> None:
    """Serves until it is cancelled."""
    async with AsyncExitStack() as stack:
        transport = await stack.enter_async_context(
            open_transport(httpx.create_ssl_context(), None)
        )
        app = web.Application(client_max_size=MAX_BYTES)
        app.router.add_route("*", "/mcp{slash:/?}", Proxy(relay, url, transport, say).handle)
        # From 2026-07-28 on, a client cancels a request by hanging up.
        runner = web.AppRunner(
            app, access_log=None, logger=_SILENT, shutdown_timeout=0.1, handler_cancellation=True
        )
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        try:
            await web.TCPSite(runner, listen.host, listen.port or 80, backlog=1024).start()
        except OSError as error:
            cause = "is in use" if error.errno == errno.EADDRINUSE else "cannot be listened on"
            raise InputError(f"--listen: {listen.netloc.decode()} {cause}") from None
        say(f"Standing in for {origin(url)} at {origin(listen)}/mcp")
        await asyncio.Event().wait()
