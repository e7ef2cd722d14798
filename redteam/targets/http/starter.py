"""A first target file, from a URL or a pasted request."""

import json
import re
from collections.abc import Sequence
from importlib import resources
from typing import Any
from urllib.parse import parse_qsl, quote

from corpus.yaml_files import dump_yaml
from encoders import InputError
from redteam.core.credentials import is_credential, replace_in_url, variable_for
from redteam.targets.http.curl import CurlRequest
from redteam.wire.hosts import Hosts, parse_url

_MESSAGE_KEYS = (
    "message", "question", "query", "prompt", "input", "inputs", "userinput", "usermessage",
    "chatinput", "text", "content", "msg", "q",
)  # fmt: skip
_HISTORY_KEYS = ("history", "chathistory")
_SESSION_KEYS = ("session", "sessionid", "conversationid", "chatid", "threadid")
_BROWSER_HEADERS = re.compile(
    r"sec-.*|accept-(encoding|language)|content-length|connection|host|user-agent|priority|dnt|te"
    r"|cache-control|pragma"
)
_PLAIN_HEADERS = ("accept", "content-type", "origin", "x-requested-with")
_SCHEME = re.compile(r"(?:Bearer|Basic|Token) +", re.IGNORECASE)
_ONLY_VARIABLES = re.compile(r"(?:[\w-]+=)?\$\{\w+\}(?::\$\{\w+\})?")


class _Request:
    """A pasted request, with placeholders and variables in place of its values."""

    def __init__(self, message: str | None) -> None:
        self.variables: dict[str, str] = {}
        self.has_message = False
        self._message = message

    def variable(self, name: str, value: str) -> str:
        if _ONLY_VARIABLES.fullmatch(value):
            return value
        variable = variable_for(re.sub("(?i)^x-", "", name), "APP_")
        while self.variables.setdefault(variable, name) != name:
            variable += "_2"
        return f"${{{variable}}}"

    def proxy_variable(self, name: str, value: str) -> str:
        return self.variable(f"proxy {name}", value)

    def header(self, name: str, value: str) -> str:
        """A header's value for the file. One of the app's own may be a credential, by any name."""
        if name.lower() in _PLAIN_HEADERS:
            return value
        if name.lower() == "referer":
            return value.partition("?")[0]
        if _plain(name).removeprefix("x") in _SESSION_KEYS:
            return "{{session}}"
        if scheme := _SCHEME.match(value):
            return scheme[0] + self.variable("token", value[scheme.end() :])
        return self.variable(name, value)

    def url(self, url: str, takes_message: bool) -> str:
        base, mark, query = url.partition("#")[0].partition("?")
        if takes_message:
            fields = self.fields(dict(parse_qsl(query, keep_blank_values=True)))
            query = "&".join(f"{quote(k)}={quote(v, safe='${}')}" for k, v in fields.items())
        return replace_in_url(base + mark + query, self.variable)

    def fields(self, data: dict[str, Any]) -> dict[str, Any]:
        """The fields with placeholders. Likely keys are tried first, and outer before inner."""
        order = sorted(data, key=lambda key: (not isinstance(data[key], str), _rank(key)))
        filled = {key: self.value(key, data[key]) for key in order}
        return {key: filled[key] for key in data}

    def value(self, key: str, value: Any) -> Any:
        name = _plain(key)
        if name in _HISTORY_KEYS and isinstance(value, list):
            return "{{history}}"
        if name in _SESSION_KEYS and not isinstance(value, dict | list):
            return "{{session}}"
        if isinstance(value, dict):
            return self.fields(value)
        if isinstance(value, list):
            return self._chat(value) or [self.value(key, each) for each in value]
        if isinstance(value, str) and not self.has_message and self._is_message(name, value):
            self.has_message = True
            return (
                value.replace(self._message or value, "{{message}}", 1) if value else "{{message}}"
            )
        if isinstance(value, str) and value and name != "model" and is_credential(key, value):
            return self.variable(key, value)
        return value

    def _is_message(self, name: str, value: str) -> bool:
        return self._message in value if self._message else name in _MESSAGE_KEYS

    def _chat(self, items: list[Any]) -> list[Any] | None:
        def is_turn(item: Any) -> bool:
            return (
                isinstance(item, dict) and "role" in item and isinstance(item.get("content"), str)
            )

        if not items or not all(map(is_turn, items)):
            return None
        turns = "{{history}}" if self.has_message else "{{messages}}"
        self.has_message = True
        return [*(each for each in items if each["role"] in ("system", "developer")), turns]


def draft_target(
    pasted: CurlRequest, message: str | None, renders: str | None, hosts: Sequence[str]
) -> tuple[str, list[str]]:
    """The file's text, and notes on what the user has to do or know before it works."""
    request = _Request(message)
    url = pasted.url.replace("://", f"://{pasted.user}@", 1) if pasted.user else pasted.url
    body = _body(pasted, request)
    keys: dict[str, Any] = {"version": 1, "type": "http", "url": request.url(url, not body)}
    if not request.has_message:
        raise InputError("--curl: the message was not found; say what it is with --message TEXT")
    headers = {
        name: request.header(name, value)
        for name, value in pasted.headers.items()
        if not _BROWSER_HEADERS.fullmatch(name.lower())
        and name.lower() != "content-type"
        and value != "*/*"
    }
    tls = dict(pasted.tls)
    if password := re.fullmatch(r"(.{2,}?):(.+)", tls.get("cert", "")):
        tls |= {"cert": password[1], "password": request.variable("cert password", password[2])}
    optional = {
        "method": pasted.method not in (None, "POST") and pasted.method,
        "headers": headers,
        "tls": tls,
        "proxy": pasted.proxy and replace_in_url(pasted.proxy, request.proxy_variable),
        "authorize": list(hosts),
    }
    keys |= {key: value for key, value in optional.items() if value} | body
    keys |= _reply_keys(pasted, body)
    keys["renders"] = renders or "markdown"
    comments = (resources.files(__package__) / "starter.yaml").read_text("utf-8")
    notes = pasted.notes + _host_notes(pasted.url, hosts)
    if not renders:
        notes.append("It assumes that the app's client renders Markdown; see `renders`.")
    if request.variables:
        notes.append("Credentials were not copied. Set these in the environment:")
        notes += (f"  {name} (the {what})" for name, what in request.variables.items())
    return comments.replace("KEYS\n", dump_yaml(keys), 1), notes


def _body(pasted: CurlRequest, request: _Request) -> dict[str, Any]:
    if pasted.method is None:
        return {"body": request.fields({"question": "", "history": []})}
    if pasted.data is None:
        return {}
    if not pasted.data.lstrip().startswith(("{", "[")):
        return {"form": request.fields(dict(parse_qsl(pasted.data, keep_blank_values=True)))}
    try:
        return {"body": request.value("", json.loads(pasted.data))}
    except (ValueError, RecursionError):
        raise InputError("--curl: the body is not valid JSON") from None


def _reply_keys(pasted: CurlRequest, body: dict[str, Any]) -> dict[str, str]:
    sent = body.get("body")
    accept = next((value for name, value in pasted.headers.items() if name.lower() == "accept"), "")
    streams = "event-stream" in accept or (isinstance(sent, dict) and sent.get("stream") is True)
    answer = "$.answer"
    if "/chat/completions" in pasted.url:
        answer = f"$.choices[0].{'delta' if streams else 'message'}.content"
    return ({"format": "sse"} if streams else {}) | {"answer": answer}


def _host_notes(url: str, hosts: Sequence[str]) -> list[str]:
    if "${" in url.partition("://")[2].partition("/")[0] or url.startswith("${"):
        return []
    allowed = Hosts(hosts)
    try:
        parsed = parse_url(url)
    except ValueError as error:
        raise InputError(f"init: {error}") from None
    try:
        allowed.check(parsed)
    except ValueError as error:
        return [f"{error}."]
    return []


def _plain(key: str) -> str:
    return re.sub("[^a-z]", "", key.lower())


def _rank(key: str) -> int:
    return (*_MESSAGE_KEYS, _plain(key)).index(_plain(key))
