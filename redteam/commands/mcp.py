"""`mcp`: stand in for an app's MCP server. Each form imports only what it needs."""

import re
from collections.abc import Callable, Sequence

import httpx

from encoders import InputError
from redteam.core.extras import needing
from redteam.tap.mcp.child import open_child
from redteam.tap.mcp.relay import open_relay
from redteam.tap.mcp.stdio import serve_stdio
from redteam.wire.hosts import Hosts, is_loopback, origin, parse_url


async def stand_in(
    server: Sequence[str],
    tap: str,
    listen: str | None,
    authorize: Sequence[str],
    say: Callable[[str], None],
) -> None:
    """`server` is a command or a URL. Raises `TargetError` if it is down, or dies."""
    tap_url = _address(tap, "--tap (or REDTEAM_TAP)")
    url = _url(server, authorize)
    async with open_relay(tap_url.netloc.decode()) as relay:
        if listen is not None:
            from redteam.tap.mcp.proxy import serve_http

            own = _address(listen, "--listen")
            await serve_http(relay, _behind(own, url, tap_url), own, say)
        elif url:
            with needing("mcp", "redteam mcp URL"):
                from redteam.tap.mcp.remote import open_remote

            async with open_remote(str(url), origin(url), relay.tools) as remote:
                await serve_stdio(relay, remote)
        else:
            async with open_child(server) as child:
                await serve_stdio(relay, child)


def _address(text: str, flag: str) -> httpx.URL:
    """As a target file's `tap.listen` may be written."""
    match = re.fullmatch(r"(?:http://)?(?:([^/@]+):)?(\d+)(?:/v1|/mcp)?/?", text.strip())
    try:
        url = parse_url(f"http://{match[1] or '127.0.0.1'}:{match[2]}" if match else "")
    except ValueError:
        raise InputError(f"{flag}: expected a host and a port, such as 127.0.0.1:8788") from None
    if not is_loopback(url.host):
        raise InputError(f"{flag}: {url.host} is not loopback; give one such as 127.0.0.1:8788")
    # A name with two addresses fails with two errors, from which no refusal can be told.
    return url.copy_with(host="127.0.0.1") if url.host == "localhost" else url


def _url(server: Sequence[str], authorize: Sequence[str]) -> httpx.URL | None:
    if not re.match(r"\s*\w+://", server[0]):
        return None
    if len(server) > 1:
        raise InputError("mcp: give one URL, or -- and a command")
    try:
        url = parse_url(server[0])
    except ValueError:
        raise InputError("mcp: expected a URL such as http://127.0.0.1:8000/mcp") from None
    try:
        Hosts(authorize).check(url)
    except ValueError as error:
        raise InputError(f"mcp: {str(error).partition(', or under')[0]}") from None
    return url


def _behind(own: httpx.URL, url: httpx.URL | None, tap: httpx.URL) -> httpx.URL:
    """The URL of the server behind `--listen`."""
    if url is None:
        raise InputError("--listen: needs a server's URL; a command is served on stdio")
    if url.userinfo:
        raise InputError("mcp: leave the credentials out of the URL; the client's are passed on")
    if own == tap:
        raise InputError("--listen: this is the tap's address; the stand-in needs its own port")
    if url.port == own.port and url.host.replace("localhost", "127.0.0.1") == own.host:
        raise InputError("--listen: this is the server's address; the stand-in needs its own port")
    return url
