"""From a request template's `body`, `form` and `files` to the bytes that are sent."""

import json
from typing import Any
from urllib.parse import urlencode

import httpx

from redteam.wire.config import Call
from redteam.wire.templates import Values, as_text, compile_value


class Body:
    """The body of one kind of request, compiled once."""

    def __init__(self, call: Call) -> None:
        self._json = None if call.body is None else compile_value(call.body)
        self._form = None if call.form is None else compile_value(call.form)
        files = call.model_dump(include={"files"})["files"]
        self._files = compile_value(files) if files else None

    def request(
        self, method: str, url: httpx.URL, headers: dict[str, str], values: Values
    ) -> httpx.Request:
        """The request with this body. `headers` have lower-case names."""
        form = _fields(self._form(values)) if self._form else None
        if self._files:
            files = {
                field: (_utf8(each["name"]).decode(), _utf8(each["content"]), each["type"])
                for field, each in self._files(values).items()
            }
            data = {name: _utf8(value) for name, value in (form or {}).items()}
            headers = {name: value for name, value in headers.items() if name != "content-type"}
            request = httpx.Request(method, url, headers=headers, data=data, files=files)
            request.read()
            return request
        content = None
        if self._json:
            headers = {"content-type": "application/json"} | headers
            content = json.dumps(self._json(values), default=str).encode()
        elif form is not None:
            headers = {"content-type": "application/x-www-form-urlencoded"} | headers
            content = urlencode(form, errors="replace").encode()
        return httpx.Request(method, url, headers=headers, content=content)

    def fields(self, values: Values) -> Values:
        """The top-level fields that are sent, which an app may repeat in its reply."""
        fill = self._json or self._form
        fields = fill(values) if fill else None
        return fields if isinstance(fields, dict) else {}


def _fields(form: dict[str, Any]) -> dict[str, str]:
    return {name: as_text(value) for name, value in form.items() if value is not None}


def _utf8(value: object) -> bytes:
    return as_text(value).encode(errors="replace")
