"""Where requests may go: loopback, and the hosts that the user has named as theirs."""

from collections.abc import Iterable
from ipaddress import ip_address

import httpx

from encoders import InputError

#: Each WebSocket scheme, with that of its handshake.
SOCKET_SCHEMES = {"ws": "http", "wss": "https"}


def parse_url(text: str, *, or_socket: bool = False) -> httpx.URL:
    """Parse an http or https URL. No error quotes it, since it may hold a credential."""
    schemes = ("http", "https", *(SOCKET_SCHEMES if or_socket else ()))
    try:
        url = httpx.URL(text.strip())
        valid = url.scheme in schemes and url.host and 0 < (url.port or 1) < 2**16
    except (httpx.InvalidURL, ValueError):
        valid = False
    if not valid or url.port == 0:
        raise ValueError("expected a URL such as http://127.0.0.1:8000/chat")
    return url


def as_http(url: httpx.URL) -> httpx.URL:
    """The URL itself, or that of a WebSocket's handshake."""
    scheme = SOCKET_SCHEMES.get(url.scheme)
    return url.copy_with(scheme=scheme) if scheme else url


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def origin(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def may_redirect(source: httpx.URL, to: httpx.URL) -> bool:
    """Whether a redirect stays on the service, so that credentials may follow it."""
    source, to = as_http(source), as_http(to)
    upgrade = (source.scheme, source.port, to.scheme, to.port) == ("http", None, "https", None)
    return origin(source) == origin(to) or (upgrade and source.host == to.host)


class Hosts:
    """The host guard, which refuses any host but loopback and those that the user authorized."""

    def __init__(self, authorized: Iterable[str]) -> None:
        self._authorized = set(map(_host_of, authorized))

    def check(self, url: httpx.URL) -> None:
        if not is_loopback(url.host) and url.host.rstrip(".") not in self._authorized:
            raise ValueError(
                f"{url.host} is not on this machine; if you operate it, say so with "
                f"--authorize {url.host}, or under `authorize` in the target file"
            )


def _host_of(name: str) -> str:
    if name.count(":") > 1 and "[" not in name and "/" not in name:
        name = f"[{name}]"
    try:
        host = parse_url(name if "://" in name else f"http://{name}", or_socket=True).host
    except ValueError:
        host = "*"
    if "*" in host or "%" in host:
        raise InputError("authorize: name each host in full, such as staging.example.com")
    return host.rstrip(".")
