"""One HTTP request and its whole reply. Nothing here retries, redirects or keeps a cookie."""

import math
import ssl
import time
import zlib
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from http.client import responses
from typing import Any

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport

from redteam.core.errors import TargetError, is_passing
from redteam.wire.streams import Stream

#: Below the idle limit of common servers, so that no request meets a closing connection.
_KEEP_ALIVE_SECONDS = 1.5


@dataclass(frozen=True, slots=True)
class Reply:
    """An HTTP response, read to its end."""

    status: int
    headers: httpx.Headers
    text: str
    #: The events, if a stream was expected and the status is a success.
    stream: Stream | None

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    def failure(self, doing: str = "") -> TargetError:
        """The error for this status. It leaves out the body, which may show credentials."""
        status = self.status
        message = f"{doing}HTTP {status} {responses.get(status, '')}".rstrip()
        if is_passing(status):
            return TargetError(message, "passing", _retry_after(self.headers), status=status)
        return TargetError(message, "rejected" if status >= 400 else "broken", status=status)


@dataclass(frozen=True, slots=True)
class HttpClient:
    """Sends a request over a transport, and reads a reply of at most `max_bytes`."""

    transport: httpx.AsyncBaseTransport
    max_bytes: int
    observer: Callable[[httpx.Request, Reply | None], None] | None = None

    async def send(self, request: httpx.Request, stream: Stream | None = None) -> Reply:
        reply = None
        try:
            async with aclosing(await self.transport.handle_async_request(request)) as response:
                reply = await self._read(response, stream if response.is_success else None)
        except (httpx.HTTPError, aiohttp.ClientError, OSError, UnicodeError) as error:
            raise _failure(error) from None
        except zlib.error:
            raise TargetError("the reply cannot be decompressed") from None
        finally:
            if self.observer:
                self.observer(request, reply)
        return reply

    async def _read(self, response: httpx.Response, stream: Stream | None) -> Reply:
        inflater = _inflater(response.headers)
        body, received = bytearray(), 0
        assert isinstance(response.stream, httpx.AsyncByteStream)
        async for chunk in response.stream:
            received += len(chunk)
            if inflater:
                chunk = inflater.decompress(chunk, self.max_bytes + 1 - len(body))
            body += chunk
            if max(received, len(body)) > self.max_bytes:
                raise TargetError(f"the reply is larger than {self.max_bytes:,} bytes")
            if stream and stream.feed(chunk):
                break
        else:
            if inflater and received and not inflater.eof:
                raise TargetError("the reply broke off", "passing")
            if stream:
                stream.close()
        return Reply(response.status_code, response.headers, _decoded(body, response), stream)


class _Transport(AiohttpTransport):
    def get_client(self) -> aiohttp.ClientSession:
        session = super().get_client()
        # aiohttp would send a GET, PUT or DELETE again, uncounted, when its connection drops.
        session._retry_connection = False
        return session


def open_transport(tls: ssl.SSLContext, proxy: httpx.URL | None) -> httpx.AsyncBaseTransport:
    return _Transport(
        verify=tls,
        trust_env=False,
        limits=httpx.Limits(max_connections=None, keepalive_expiry=_KEEP_ALIVE_SECONDS),
        proxy=httpx.Proxy(proxy) if proxy else None,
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


def _failure(error: Exception) -> TargetError:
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


def _retry_after(headers: httpx.Headers) -> float:
    value = headers.get("retry-after", "")
    try:
        seconds = float(value)
    except ValueError:
        # A date is on the server's clock, which may differ from this one.
        now = _moment(headers.get("date", "")) or time.time()
        seconds = (_moment(value) or now) - now
    return 0 if math.isnan(seconds) else max(0, seconds)


def _moment(date: str) -> float | None:
    try:
        moment = parsedate_to_datetime(date)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None
