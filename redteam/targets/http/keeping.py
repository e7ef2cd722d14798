"""Values that are taken from one reply to be sent in later requests."""

from typing import TypeGuard
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser

from redteam.core.credentials import Credentials
from redteam.core.errors import TargetError
from redteam.targets.http.login_config import Keep
from redteam.wire.cookies import CookieJar
from redteam.wire.paths import find, missed
from redteam.wire.replies import Reply


def kept_value(
    key: str, keep: Keep, reply: Reply, jar: CookieJar, credentials: Credentials
) -> str | int:
    """The value that `keep` names. `key` is its place in the file, for the error."""
    if keep.path:
        return identifier(key, keep.path, reply, credentials)
    if keep.css:
        value = _in_page(reply.text, keep.css, keep.attribute)
        fault = f'"{keep.css}" matched no element with {keep.attribute or "text"}'
    elif keep.cookie:
        # As a page's script reads it, to send it back in a header.
        value = unquote(dict(jar.items()).get(keep.cookie, "").strip('"'))
        fault = f'no cookie "{keep.cookie}" was set'
    else:
        value = reply.headers.get(keep.header or "", "")
        fault = f'no header "{keep.header}" came'
    if not value:
        raise TargetError(f"{key}: {fault} (HTTP {reply.status})")
    return value


def _in_page(html: str, css: str, attribute: str | None) -> str | None:
    element = LexborHTMLParser(html).css_first(css)
    if element is None:
        return None
    return element.attributes.get(attribute.lower()) if attribute else element.text().strip()


def identifier(key: str, path: str, reply: Reply, credentials: Credentials) -> str | int:
    data = reply.events[0].data
    value = next(iter(find(path, data).values()), None)
    if not is_identifier(value):
        raise TargetError(missed(key, path, [data], credentials))
    return value


def is_identifier(value: object) -> TypeGuard[str | int]:
    return type(value) in (str, int) and value != ""
