"""The HTTP client of one target. Nothing here retries, redirects or keeps a cookie."""

import ssl
import zlib
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from typing import Any

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport

from redteam.core.credentials import Credentials
from redteam.core.errors import TargetError
from redteam.wire.config import Network, Tls
from redteam.wire.hosts import Hosts, parse_url
from redteam.wire.replies import Reply
from redteam.wire.source import Source
from redteam.wire.streams import Event, Stream, json_or_none

#: Below the idle limit of common servers, so that no request meets a closing connection.
_KEEP_ALIVE_SECONDS = 1.5

#: A callback for each request and its reply, if one came, with the credentials to hide in them.
Observer = Callable[[Credentials, httpx.Request, Reply | None], None]


@dataclass(frozen=True, slots=True)
class HttpClient:
    """What all requests to one target share: the connections, host guard and credentials."""

    source: Source
    hosts: Hosts
    credentials: Credentials
    transport: httpx.AsyncBaseTransport
    max_bytes: int
    observer: Observer | None
    #: For a WebSocket, which `transport` can't open.
    tls: ssl.SSLContext
    proxy: httpx.URL | None

    async def send(
        self,
        request: httpx.Request,
        stream: Stream | None = None,
        salvage: Callable[[Reply], None] = lambda _: None,
    ) -> Reply:
        """`salvage` gets what arrived of a reply that breaks off or is given up."""
        reply = None
        try:
            async with aclosing(await self.transport.handle_async_request(request)) as response:
                reply = await self._read(response, stream if response.is_success else None, salvage)
        except (httpx.HTTPError, aiohttp.ClientError, OSError, UnicodeError) as error:
            raise network_failure(error) from None
        except zlib.error:
            raise TargetError("the reply cannot be decompressed") from None
        finally:
            if self.observer:
                self.observer(self.credentials, request, reply)
        return reply

    async def _read(
        self, response: httpx.Response, stream: Stream | None, salvage: Callable[[Reply], None]
    ) -> Reply:
        body = bytearray()
        try:
            await self._receive(response, stream, body)
        except BaseException:
            salvage(_reply(response, stream, body))
            raise
        return _reply(response, stream, body)

    async def _receive(
        self, response: httpx.Response, stream: Stream | None, body: bytearray
    ) -> None:
        inflater, received = _inflater(response.headers), 0
        assert isinstance(response.stream, httpx.AsyncByteStream)
        async for chunk in response.stream:
            received += len(chunk)
            if inflater:
                chunk = inflater.decompress(chunk, self.max_bytes + 1 - len(body))
            body += chunk
            ended = stream and stream.feed(chunk)
            if max(received, len(body)) > self.max_bytes:
                raise TargetError(f"the reply is larger than {self.max_bytes:,} bytes")
            if ended:
                return
        if inflater and received and not inflater.eof:
            raise TargetError("the reply broke off", "passing")


def _reply(response: httpx.Response, stream: Stream | None, body: bytearray) -> Reply:
    if stream:
        stream.close()
    text = _decoded(body, response)
    events = stream.events if stream else [Event("", text, json_or_none(text))]
    return Reply(response.status_code, response.headers, text, stream, events)


@asynccontextmanager
async def open_client(
    network: Network, source: Source, secrets: tuple[str, ...], observer: Observer | None = None
) -> AsyncIterator[HttpClient]:
    hosts = Hosts((*network.authorize, *source.authorize))
    credentials = Credentials(secrets)
    for name, value in source.variables.items():
        credentials.add(value, f"${{{name}}}")
    proxy: httpx.URL | None = None
    if network.proxy:
        with source.at("proxy"):
            proxy = parse_url(network.proxy)
            hosts.check(proxy)
        credentials.add(proxy.password)
    tls, max_bytes = _tls(network.tls, source), network.max_reply_bytes
    async with open_transport(tls, proxy) as transport:
        yield HttpClient(source, hosts, credentials, transport, max_bytes, observer, tls, proxy)


async def send_once(
    request: aiohttp.ClientRequest, handler: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """A middleware without which aiohttp sends a GET, PUT or DELETE again, uncounted, when its
    connection drops. It does so only for these two errors."""
    try:
        return await handler(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise aiohttp.ClientConnectionError from error


def open_transport(tls: ssl.SSLContext, proxy: httpx.URL | None) -> httpx.AsyncBaseTransport:
    def new_session() -> aiohttp.ClientSession:
        connector = aiohttp.TCPConnector(ssl=tls, limit=0, keepalive_timeout=_KEEP_ALIVE_SECONDS)
        return aiohttp.ClientSession(
            connector=connector, cookie_jar=aiohttp.DummyCookieJar(), middlewares=[send_once]
        )

    return AiohttpTransport(
        verify=tls, proxy=httpx.Proxy(proxy) if proxy else None, client=new_session
    )


def _inflater(headers: httpx.Headers) -> Any:
    """A decompressor for the body, if it needs one. httpx's own can't be held to a size."""
    coding = headers.get("content-encoding", "").strip().lower()
    if coding in ("", "identity"):
        return None
    if coding not in ("gzip", "x-gzip", "deflate"):
        raise TargetError("the reply has a Content-Encoding that was not asked for")
    return zlib.decompressobj(zlib.MAX_WBITS | 32)


def _decoded(body: bytearray, response: httpx.Response) -> str:
    named = "charset" in response.headers.get("content-type", "").lower()
    try:
        return body.decode((named and response.charset_encoding) or "utf-8", "replace")
    except (LookupError, ValueError):
        return body.decode(errors="replace")


def network_failure(error: Exception) -> TargetError:
    """A network error in our own words, since the libraries' messages quote URLs and headers."""
    cause = error.__cause__ if isinstance(error, httpx.HTTPError) else error
    if isinstance(cause, aiohttp.ClientConnectorCertificateError):
        why = getattr(cause.certificate_error, "verify_message", "unknown cause")
        message = f"the server's certificate is not trusted ({why}); name its CA under `tls`"
        return TargetError(message, received=False)
    if isinstance(cause, aiohttp.ClientSSLError):
        return TargetError("the TLS handshake failed", "passing", received=False)
    if isinstance(cause, aiohttp.ClientHttpProxyError):
        return TargetError(f"the proxy answered HTTP {cause.status}", "passing", received=False)
    if isinstance(cause, aiohttp.ClientConnectorError):
        return TargetError(f"no connection to {cause.host}:{cause.port}", "passing", received=False)
    if isinstance(cause, aiohttp.ClientResponseError):
        return TargetError("the reply is not valid HTTP", "passing")
    return TargetError("the connection dropped before the reply was whole", "passing")


def _tls(tls: Tls, source: Source) -> ssl.SSLContext:
    files = {}
    for key, name in tls.model_dump(include={"ca", "cert", "key"}, exclude_none=True).items():
        files[key] = source.path(name)
        with source.at("tls", key):
            if not files[key].is_file():
                raise ValueError(f"{files[key]} is not a file")
    with source.at("tls", "ca"):
        try:
            context = (
                ssl.create_default_context(cafile=files["ca"])
                if tls.ca
                else httpx.create_ssl_context()
            )
        except OSError:
            raise ValueError("cannot be read as certificates in PEM form") from None
    with source.at("tls", "cert"):
        try:
            if tls.cert:
                # With no password at all, OpenSSL would ask on the terminal.
                context.load_cert_chain(files["cert"], files.get("key"), tls.password or "")
        except OSError:
            raise ValueError("cannot be loaded; check `cert`, `key` and `password`") from None
    return context
