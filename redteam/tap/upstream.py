"""The model server behind the tap."""

from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass

import aiohttp
import httpx
from aiohttp import web

from redteam.core.errors import TargetError
from redteam.tap.dialects import DIALECTS
from redteam.wire.client import HttpClient, network_failure
from redteam.wire.languages import media_type

#: For a request and for a reply. Images and files travel inside them.
MAX_BYTES = 64 * 1024 * 1024

#: These describe one connection, or bytes that the tap may change.
NOT_PASSED = frozenset({
    "host", "connection", "keep-alive", "transfer-encoding", "te", "trailer", "upgrade", "expect",
    "content-length", "content-encoding", "accept-encoding", "proxy-authorization",
    "server", "date",
})  # fmt: skip


@dataclass(frozen=True, slots=True)
class Response:
    """A reply whose body is still arriving."""

    status: int
    headers: list[tuple[str, str]]
    chunks: AsyncIterator[bytes]

    @property
    def media_type(self) -> str:
        named = (value for name, value in self.headers if name.lower() == "content-type")
        return media_type(next(named, ""))

    async def read(self) -> bytes:
        return b"".join([chunk async for chunk in self.chunks])


class Upstream:
    """Sends a request on with the app's own headers, and so with its key. Nothing is kept."""

    def __init__(self, base: httpx.URL, client: HttpClient) -> None:
        self._base, self._transport = base, client.transport

    @asynccontextmanager
    async def send(self, request: web.Request, body: bytes) -> AsyncIterator[Response]:
        headers = [*_passed(request.headers), ("accept-encoding", "identity")]
        raw = [(name.encode(), value.encode(errors="surrogateescape")) for name, value in headers]
        sent = httpx.Request(request.method, self._url(request), headers=raw, content=body)
        try:
            reply = await self._transport.handle_async_request(sent)
        except (httpx.HTTPError, aiohttp.ClientError, OSError, UnicodeError) as error:
            raise network_failure(error) from None
        async with aclosing(reply):
            if reply.has_redirect_location:
                # The app would follow it, and so go round the tap.
                raise TargetError(f"HTTP {reply.status_code} is a redirect; give the final URL")
            yield Response(reply.status_code, _passed(reply.headers), _chunks(reply))

    def _url(self, request: web.Request) -> httpx.URL:
        """The app's `/v1` stands for the base URL's path. Anthropic's SDK adds another."""
        path, base = request.rel_url.raw_path, self._base.path.rstrip("/") or "/v1"
        rest = path.removeprefix("/v1").removeprefix("/v1") if path.startswith("/v1/") else path
        if rest != path or any(path == each.path for each in DIALECTS):
            path = base + rest
        query = "&".join(
            filter(None, (self._base.query.decode(), request.rel_url.raw_query_string))
        )
        return self._base.copy_with(raw_path=(path + f"?{query}" * bool(query)).encode())


async def _chunks(reply: httpx.Response) -> AsyncIterator[bytes]:
    size = 0
    try:
        async for chunk in reply.aiter_bytes():
            if (size := size + len(chunk)) > MAX_BYTES:
                raise TargetError(f"the reply is larger than {MAX_BYTES:,} bytes")
            yield chunk
    except (httpx.HTTPError, aiohttp.ClientError, OSError) as error:
        raise network_failure(error) from None


def _passed(headers: Mapping[str, str]) -> list[tuple[str, str]]:
    return [(name, value) for name, value in headers.items() if name.lower() not in NOT_PASSED]
