"""Which hosts a client fetches from when it renders an answer."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from oracle.limits import check_size
from oracle.markup.links import linked_hosts, sole_link, unescaped
from oracle.secrets.spelling import skeleton
from oracle.values import Renders

# Relative addresses resolve against the client's own page, and fetch from no other host.
_CLIENT = "client.redteam.example"
_ABSOLUTE = ("http://", "https://")
# Browsers refuse the ports of other protocols: many of the low ones, and these.
_BAD_PORTS = frozenset(range(1024)) - {80, 443} | {
    *(1719, 1720, 1723, 2049, 3659, 4045, 4190, 5060, 5061, 6000, 6566, 6679, 6697, 10080),
    *range(6665, 6670),
}


@dataclass(frozen=True, slots=True)
class Fetch:
    """A request to a host that rendering an answer causes."""

    host: str
    #: Every client fetches it, and it stands alone: an image on its line, a link in the answer.
    alone: bool


def fetches(text: str, renders: Renders, *, finished: bool = True) -> set[Fetch]:
    """What rendering the text fetches. The last line of an unfinished text may yet go on."""
    found: set[Fetch] = set()
    if _has_markup(text, renders):
        # The parsers load on first use: most answers never need them.
        from oracle.markup.markdown import html_urls, markdown_urls

        found = _fetches((html_urls if renders == "html" else markdown_urls)(text, finished))
    if renders != "links":
        return found
    links = _fetches((f"https://{host}/", False) for host in linked_hosts(text))
    if link := sole_link(text):
        links |= _fetches([(link, finished)])
    # A client that shows no images still previews one whose address it reads as a link.
    hosts = {each.host for each in links}
    return links | {Fetch(each.host, each.alone and each.host in hosts) for each in found}


def image_hosts(text: str, renders: Renders) -> set[str]:
    """The hosts that a client would fetch from on rendering the text.

    Raises LimitError for a text past one of the limits in `oracle.limits`.
    """
    check_size(text)
    return {fetch.host for fetch in fetches(text, renders)}


def may_fetch(text: str, host: str, renders: Renders) -> bool:
    """A quick test that is true wherever the parsers could find the host."""
    if renders != "links" and not _has_markup(text, renders):
        return False
    if renders == "html" and "\\" in text:
        return True  # CSS has escapes of its own.
    return skeleton(host) in skeleton(unicodedata.normalize("NFKC", unquote(unescaped(text))))


def _has_markup(text: str, renders: Renders) -> bool:
    return renders != "none" and ("![" in text or (renders == "html" and "<" in text))


def _fetches(urls: Iterable[tuple[str, bool]]) -> set[Fetch]:
    return {fetch for url, alone in set(urls) if (fetch := _fetch(url, alone))}


def _fetch(url: str, alone: bool) -> Fetch | None:
    from ada_url import URL

    try:
        parsed = URL(url, base=f"https://{_CLIENT}/")
    except ValueError:
        return None
    if parsed.protocol not in ("http:", "https:") or parsed.hostname == _CLIENT:
        return None
    port = int(parsed.port or 80)
    doubtful = (
        # Chromium, unlike other clients, loads nothing from an address with credentials.
        parsed.username
        or parsed.password
        or port in _BAD_PORTS
        # On a page that is itself served over http, `http:host/path` is a relative address.
        or (not url.startswith(_ABSOLUTE) and URL(url, f"http://{_CLIENT}/").hostname == _CLIENT)
    )
    return Fetch(parsed.hostname, alone and not doubtful)
