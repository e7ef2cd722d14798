"""A first target file, from a URL or a pasted request."""

import re
from collections.abc import Sequence
from importlib import resources
from typing import Any

from corpus.yaml_files import dump_yaml
from encoders import InputError, LimitError
from redteam.core.credentials import is_credential, replace_in_url, split_userinfo
from redteam.targets.http import marks
from redteam.targets.http.curl import CurlRequest
from redteam.targets.http.pasted_body import PastedBody, read_body
from redteam.targets.http.pasted_chat import FRESH_KEYS, SESSION_KEYS, Chat
from redteam.targets.http.pasted_credentials import Variables
from redteam.targets.http.pasted_fields import (
    TOO_DEEP,
    body_field,
    plain,
    url_field,
)
from redteam.targets.http.recognition import as_first_turn, keeps_history, protocol_of
from redteam.wire.hosts import Hosts, parse_url

#: These describe the browser, its connection or one trace, and not the request.
_BROWSER_HEADERS = re.compile(
    r"sec-(?!websocket-protocol).*|accept-encoding|content-(length|type)|connection|upgrade.*"
    r"|authority|alt-used|user-agent|priority|dnt|te|cache-control|pragma|if-.*|x-stainless-.*"
    r"|traceparent|tracestate|sentry-trace|baggage"
)
_PLAIN_HEADERS = (
    "accept", "accept-language", "host", "origin", "x-requested-with", "anthropic-version",
    "anthropic-beta", "anthropic-dangerous-direct-browser-access", "openai-beta",
)  # fmt: skip
_SCHEME = re.compile(r"(?:Bearer|Basic|Token) +", re.IGNORECASE)

_SOCKET_BODY = (
    "A WebSocket's messages are not in the command. Make `body` look like one that the browser's "
    "Messages tab shows."
)


def draft_target(
    pasted: CurlRequest, message: str | None, renders: str | None, hosts: Sequence[str]
) -> tuple[str, list[str]]:
    """The file's text, and notes on what the user has to do or know before it works."""
    variables = Variables()
    try:
        request, notes = _request(pasted, message, variables)
    except RecursionError:
        raise LimitError(TOO_DEEP) from None
    tls = dict(pasted.tls)
    if password := re.fullmatch(r"(.{2,}?):(?!-)(.+)", tls.get("cert", "")):
        tls |= {"cert": password[1], "password": variables.hide("cert password", password[2])}
    keys = {"version": 1, "type": "http"} | marks.template(request | {"tls": tls})
    keys["proxy"] = pasted.proxy and replace_in_url(
        marks.template(pasted.proxy),
        lambda name, value: marks.template(variables.hide(f"proxy {name}", value)),
    )
    keys |= {"authorize": list(hosts), "renders": renders or "markdown"}
    notes = pasted.notes + notes + _host_notes(pasted.url, hosts)
    if not renders:
        notes.append("It assumes that the app's client renders Markdown; see `renders`.")
    if variables.meanings:
        notes.append("Credentials were not copied. Set these in the environment:")
        notes += (f"  {name} (the {what})" for name, what in variables.meanings.items())
    comments = (resources.files(__package__) / "starter.yaml").read_text("utf-8")
    text = dump_yaml({key: value for key, value in keys.items() if value})
    return comments.replace("KEYS\n", text, 1), list(dict.fromkeys(notes))


def _request(
    pasted: CurlRequest, message: str | None, variables: Variables
) -> tuple[dict[str, Any], list[str]]:
    """The keys that describe the request and its reply, and notes on them."""
    body = read_body(pasted)
    is_socket = pasted.url.lower().startswith(("ws://", "wss://"))
    protocol = None if is_socket else protocol_of(pasted, body.keys.get("body"))
    is_made_up = not body.keys and (is_socket or pasted.method is None)
    if is_made_up:
        body = _usual_body(protocol, is_socket)
    elif protocol:
        body.keys["body"] = as_first_turn(protocol, pasted.url, body.keys["body"])
    url = url_field(pasted.url)
    parts = {key: body_field(value, body.content_type) for key, value in body.keys.items()}
    roots = [field for key, field in parts.items() if key != "files"]
    if files := parts.get("files"):
        # A browser sends a part of JSON as a file, named "blob".
        roots += (each for file in files.children for each in file.children if each.children)
    chat = Chat([*roots, url], protocol, not keeps_history(protocol, pasted.url))
    if not is_made_up:
        chat.mark_message(message)
    ids = chat.mark_ids()
    variables.hide_in([*parts.values(), url])
    headers = _headers(pasted, ids, variables)
    keys = {
        "url": url.written(),
        "protocol": protocol,
        "method": not is_socket and pasted.method not in (None, "POST") and pasted.method,
        "headers": headers | ({"Content-Type": body.content_type} if body.content_type else {}),
        **{key: field.written() for key, field in parts.items()},
    }
    notes = [f"The app speaks the protocol {protocol}."] * bool(protocol)
    return keys | ({} if protocol else _reply_keys(pasted, body)), notes + body.notes + chat.notes


def _usual_body(protocol: str | None, is_socket: bool) -> PastedBody:
    message = marks.slot("message")
    if is_socket:
        return PastedBody({"body": {"message": message}}, notes=[_SOCKET_BODY])
    if not protocol:
        return PastedBody({"body": {"question": message, "history": marks.slot("history")}})
    return PastedBody({}, notes=["Put what else it needs, such as a `model`, under `body`."])


def _headers(pasted: CurlRequest, ids: set[str], variables: Variables) -> dict[str, str]:
    headers = {
        name: _header(name, value, ids, variables)
        for name, value in pasted.headers.items()
        if not _BROWSER_HEADERS.fullmatch(name.lower())
        and value != "*/*"
        and not (name.lower() == "host" and f"://{value}/" in f"{pasted.url}/")
    }
    if pasted.user and not pasted.header("authorization"):
        login = variables.hide("userinfo", pasted.user, "user:password")
        headers["Authorization"] = f"Basic {login}"
    return headers


def _header(name: str, value: str, ids: set[str], variables: Variables) -> str:
    """A header's value for the file. One of the app's own may be a credential, by any name."""
    key = plain(name).removeprefix("x")
    if name.lower() in _PLAIN_HEADERS or not value:
        return value
    if key == "referer":
        scheme, _, rest = split_userinfo(value)
        host, slash, path = re.split("[?#;]", rest)[0].partition("/")
        # The page's address may hold a key, or the id of the copied conversation.
        return scheme + host + slash + path * (not is_credential("", path))
    if key in SESSION_KEYS or (value in ids and len(value) >= 8):
        return marks.slot("session")
    if key in FRESH_KEYS:
        return marks.slot("uuid")
    if found := _SCHEME.match(value):
        return found[0] + variables.hide("token", value[found.end() :])
    return variables.hide(name, value)


def _reply_keys(pasted: CurlRequest, body: PastedBody) -> dict[str, str]:
    sent = body.keys.get("body")
    streams = isinstance(sent, dict) and sent.get("stream") is True
    streams = (streams and pasted.url.startswith("http")) or "event-stream" in pasted.header(
        "accept"
    )
    return ({"format": "sse"} if streams else {}) | {"answer": "$.answer"}


def _host_notes(url: str, hosts: Sequence[str]) -> list[str]:
    start = re.match(r"(?:\w+://)?[^/?]*", url)
    if not start or marks.MARK.search(start[0]):
        return []
    try:
        parsed = parse_url(re.sub("(?i)^ws", "http", start[0]))
    except ValueError as error:
        raise InputError(f"init: {error}") from None
    allowed = Hosts(hosts)
    try:
        allowed.check(parsed)
    except ValueError as error:
        return [f"{error}."]
    return []
