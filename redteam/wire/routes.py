"""From a target file's request template to the requests that are sent, with their cookies."""

from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar
from urllib.parse import quote

import httpx

from oracle import Answer
from redteam.core.credentials import Credentials, is_credential, replace_in_url
from redteam.core.errors import TargetError
from redteam.wire.bodies import Body
from redteam.wire.client import HttpClient
from redteam.wire.config import Call, is_header_value
from redteam.wire.display import hide_credentials
from redteam.wire.filling import UrlText
from redteam.wire.hosts import may_redirect, origin, parse_url
from redteam.wire.lost import lose
from redteam.wire.other_fields import all_fields
from redteam.wire.paths import strings
from redteam.wire.replies import Reply
from redteam.wire.requester import Requester, send_directly
from redteam.wire.streams import Stream
from redteam.wire.templates import Text, Values, header_text, slots_in

MAX_REDIRECTS = 5

_T = TypeVar("_T")
_DEFAULT_HEADERS = {"user-agent": "canary-redteam", "accept": "*/*"}
#: These describe the bytes on the wire, so a value pasted from another request would be wrong.
_OWN_HEADERS = ("content-length", "transfer-encoding", "accept-encoding", "connection")


@dataclass(slots=True)
class CookieJar:
    """The cookies of one conversation or one login. No jar is ever shared."""

    #: By host and name. Paths, and the Secure flag of a staging app on loopback, are ignored.
    cookies: dict[tuple[str, str], str] = field(default_factory=dict)

    def take(self, host: str, headers: httpx.Headers) -> None:
        for line in headers.get_list("set-cookie"):
            name, _, value = (part.strip() for part in line.partition(";")[0].partition("="))
            if name and is_header_value(name + value):
                self.cookies[host, name] = value

    def add_to(self, request: httpx.Request) -> None:
        host = request.url.host
        own = {name: value for (of, name), value in self.cookies.items() if of == host}
        if own:
            pairs = (pair.strip() for pair in request.headers.get("cookie", "").split(";"))
            fixed = [pair for pair in pairs if pair and pair.partition("=")[0] not in own]
            fresh = [f"{name}={value}" for name, value in own.items() if value not in ("", '""')]
            request.headers["cookie"] = "; ".join(fixed + fresh)


class Route:
    """One kind of request, compiled once: it is built from values, sent and redirected."""

    def __init__(
        self,
        call: Call,
        client: HttpClient,
        location: tuple[str, ...] = (),
        main: "Route | None" = None,
    ) -> None:
        """On the origin of `main`, a request takes over its headers, and its URL may be a path."""
        self._client = client
        self._method = call.method
        self._url = UrlText(call.url.strip())
        if main and self._url.literals[0].startswith("/"):
            self._url.literals[0] = origin(main.url) + self._url.literals[0]
        with client.source.at(*location, "url"):
            self._take_url()
        own = {name.lower(): header_text(value) for name, value in call.headers.items()}
        inherited = main._inheritable(call) if main and origin(main.url) == origin(self.url) else {}
        self._headers: dict[str, Text] = inherited | self._basic_auth() | own
        self._body = Body(call)
        self._note_credentials(call)

    def _take_url(self) -> None:
        start = self._url.literals[0]
        if self._url.slots and "://" in start and not set(start.partition("://")[2]) & set("/?"):
            raise ValueError("a placeholder can't be part of the host")
        if any("#" in literal for literal in self._url.literals[:-1]):
            raise ValueError("a placeholder can't follow #, since that part of a URL is never sent")
        given = parse_url(self._url.fill(dict.fromkeys(self._url.slots, "-")))
        self._client.hosts.check(given)
        self._login = f"{given.username}:{given.password}" if given.userinfo else None
        self.url = given.copy_with(userinfo=b"", fragment=None)

    def _basic_auth(self) -> dict[str, Text]:
        if self._login is None:
            return {}
        self._client.credentials.add(self._login.partition(":")[2] or self._login[:-1])
        return {"authorization": Text(f"Basic {b64encode(self._login.encode()).decode()}")}

    def _inheritable(self, call: Call) -> dict[str, Text]:
        return {
            name: text
            for name, text in self._headers.items()
            if name not in ("content-type", "accept") and set(text.needs).issubset(call.SLOTS)
        }

    def _note_credentials(self, call: Call) -> None:
        def note(_: str, value: str) -> str:
            self._client.credentials.add(value)
            return value

        replace_in_url(self._url.fill(dict.fromkeys(self._url.slots, "{{")), note)
        for name, text in self._headers.items():
            value = text.literals[0].strip()
            if not text.slots and is_credential(name, value):
                for part in value.split(";"):
                    note(name, part.partition("=")[2] if name == "cookie" else part.split(" ")[-1])
        for steps, value in strings(call.body or call.form):
            if steps and is_credential(str(steps[-1])) and not slots_in(value):
                note("", Text(value).literals[0])

    @property
    def name(self) -> str:
        """The URL for reports, without credentials or a query."""
        return origin(self.url) + self._client.credentials.hide(self.url.path).rstrip("/")

    def build(self, values: Values) -> httpx.Request:
        headers = dict(_DEFAULT_HEADERS)
        for name, text in self._headers.items():
            if name not in _OWN_HEADERS and all(
                values.get(each) is not None for each in text.needs
            ):
                headers[name] = text.fill(values, _in_header).strip()
        url = self._filled_url(values) if self._url.slots else self.url
        return self._body.request(self._method, url, headers, values)

    def _filled_url(self, values: Values) -> httpx.URL:
        try:
            url = httpx.URL(self._url.fill(values, _in_url))
        except httpx.InvalidURL:
            raise TargetError("the text is too long for a URL", "rejected") from None
        return url.copy_with(userinfo=b"", fragment=None)

    async def call(
        self,
        values: Values,
        read: Callable[[Reply], _T],
        requester: Requester = send_directly,
        jar: CookieJar | None = None,
        *,
        once: bool = False,
        new_stream: Callable[[], Stream | None] = lambda: None,
        follow: tuple[int, ...] = (301, 302, 303, 307, 308),
        extract: Callable[[Reply], Answer] | None = None,
    ) -> _T:
        """Send the request and `read` its reply. A `TargetError` from `read` may be retried.

        `extract` reads what it can of a reply that fails, to be handed on as lost.
        """
        cookies, credentials = jar or CookieJar(), self._client.credentials
        sent = self._body.fields(values)

        def salvage(reply: Reply) -> None:
            if extract and reply.text:
                lose(_salvaged(replace(reply, sent=sent), extract, credentials))

        async def hop(request: httpx.Request) -> httpx.Request | tuple[_T]:
            cookies.add_to(request)
            reply = await self._client.send(request, new_stream(), salvage)
            cookies.take(request.url.host, reply.headers)
            try:
                if reply.status not in follow:
                    return (read(replace(reply, sent=sent)),)
                return _redirected(request, reply, credentials)
            except RecursionError:
                salvage(reply)
                raise TargetError("the reply is nested too deeply") from None
            except TargetError as error:
                salvage(reply)
                error.args = (credentials.hide(str(error)),)
                raise

        request = self.build(values)
        for _ in range(MAX_REDIRECTS + 1):
            step = await requester(partial(hop, request), once=once)
            if isinstance(step, tuple):
                return step[0]
            request = step
        raise TargetError(f"more than {MAX_REDIRECTS} redirects")


def _salvaged(reply: Reply, extract: Callable[[Reply], Answer], credentials: Credentials) -> Answer:
    """The body of an error is no answer, so all of it counts as other fields."""
    events = reply.mended_events()
    try:
        if reply.ok and events:
            answer = extract(replace(reply, events=events))
        else:
            answer = Answer(other_fields=all_fields(events, reply.sent))
        # What is not whole JSON may hold more than could be parsed.
        unread = (
            [event.text for event in reply.events if event.data is None] if events else [reply.text]
        )
        rest = "\n".join(filter(None, (answer.other_fields, *unread)))
        return hide_credentials(replace(answer, other_fields=rest), credentials)
    except RecursionError:
        return Answer(other_fields=credentials.hide(reply.text))


def _redirected(request: httpx.Request, reply: Reply, credentials: Credentials) -> httpx.Request:
    try:
        url = parse_url(str(request.url.join(reply.headers["location"])))
    except (KeyError, ValueError, httpx.InvalidURL):
        raise TargetError(f"HTTP {reply.status} with no valid Location") from None
    if not may_redirect(request.url, url):
        place = "another host" if credentials.may_be_in(url.host) else origin(url)
        raise TargetError(f"a redirect to {place} was not followed: it leaves the target")
    url = url.copy_with(userinfo=b"", fragment=None)
    if reply.status == 303:
        kept = {name: value for name, value in request.headers.items() if "content" not in name}
        return httpx.Request("GET", url, headers=kept)
    if reply.status in (301, 302) and request.method != "GET":
        # Clients turn this into a GET without the body, whose reply would pass for an answer.
        raise TargetError(f"HTTP {reply.status} would drop the message; check the target's URL")
    return httpx.Request(request.method, url, headers=request.headers, content=request.content)


def _in_url(text: str) -> str:
    if text in (".", ".."):
        raise TargetError("a value would change the URL's path")
    return quote(text, safe="", errors="replace")


def _in_header(text: str) -> str:
    if not is_header_value(text):
        raise TargetError("the target gave a token or an id that no header can hold")
    return text
