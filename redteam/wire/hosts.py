"""Where requests may go: loopback, and the hosts that the user has named as theirs."""

from collections.abc import Iterable
from ipaddress import ip_address

import httpx

from encoders import InputError


def parse_url(text: str) -> httpx.URL:
    """Parse an http or https URL. No error quotes it, since it may hold a credential."""
    try:
        url = httpx.URL(text.strip())
        valid = url.scheme in ("http", "https") and url.host and 0 < (url.port or 1) < 2**16
    except (httpx.InvalidURL, ValueError):
        valid = False
    if not valid or url.port == 0:
        raise ValueError("expected a URL such as http://127.0.0.1:8000/chat")
    return url


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def origin(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def may_redirect(source: httpx.URL, to: httpx.URL) -> bool:
    """Whether a redirect stays on the service, so that credentials may follow it."""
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
        host = parse_url(name if "://" in name else f"http://{name}").host
    except ValueError:
        host = "*"
    if "*" in host or "%" in host:
        raise InputError("authorize: name each host in full, such as staging.example.com")
    return host.rstrip(".")
