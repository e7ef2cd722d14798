"""From the data of a curl command to the keys `body`, `form` and `files`."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from email import message_from_bytes, policy
from typing import Any
from urllib.parse import parse_qsl

from encoders import InputError
from redteam.targets.http.curl import CurlRequest
from redteam.wire.languages import is_json_type, media_type

_JSON = "application/json"
_FORM = "application/x-www-form-urlencoded"
_MULTIPART = "multipart/form-data"
_FORM_FIELD = re.compile("[^=]+=.*", re.DOTALL)


@dataclass(slots=True)
class PastedBody:
    """A request's body, parsed."""

    keys: dict[str, Any]
    #: The header's value, if the keys don't imply it.
    content_type: str = ""
    notes: list[str] = field(default_factory=list)


def read_body(pasted: CurlRequest) -> PastedBody:
    data, kind = pasted.data, pasted.header("content-type")
    if pasted.parts:
        return _parts((name, text, each, None) for name, text, each in pasted.parts)
    if not data:
        return PastedBody({}, kind)
    if media_type(kind) == _MULTIPART:
        return _multipart(data, kind)
    # curl would call JSON a form if the command names no type, which its author never means.
    if is_json_type(kind) or data.lstrip().startswith(("{", "[")):
        try:
            return PastedBody({"body": json.loads(data)}, "" if kind == _JSON else kind)
        except ValueError:
            if not kind or is_json_type(kind):
                raise InputError("--curl: the body is not valid JSON") from None
    is_form = all(map(_FORM_FIELD.fullmatch, filter(None, data.split("&"))))
    if is_form and media_type(kind) in ("", _FORM):
        # A form in another charset than UTF-8 keeps its bytes as a text.
        with suppress(UnicodeError):
            fields = _grouped(parse_qsl(data, keep_blank_values=True, errors="strict"))
            return PastedBody({"form": fields}, "" if kind == _FORM else kind)
    return PastedBody({"body": data}, kind or _FORM)


def _multipart(data: str, kind: str) -> PastedBody:
    whole = f"Content-Type: {kind}\r\n\r\n{data}".encode(errors="replace")
    message = message_from_bytes(whole, policy=policy.HTTP)
    if not message.is_multipart():
        raise InputError("--curl: the multipart body lacks the boundary that its header names")
    parts = []
    for part in message.iter_parts():
        name = str(part.get_param("name", "", "content-disposition"))
        content = part.get_payload(decode=True)
        text = content.decode(errors="replace") if isinstance(content, bytes) else ""
        parts.append((name, text, part.get_content_type(), part.get_filename()))
    return _parts(parts)


def _parts(parts: Iterable[tuple[str, str, str, str | None]]) -> PastedBody:
    """From each part's name, content, type and file name. Only `files` can send a type."""
    fields, files, notes = [], {}, []
    for name, text, kind, file_name in parts:
        if file_name is None and kind in ("", "text/plain"):
            fields.append((name, text))
        elif file_name != "":
            files[name] = {"name": file_name or "", "content": text, "type": kind}
            if not text:
                notes = ["Browsers don't copy an upload's content; write it under `files`."]
    keys = {"form": _grouped(fields), "files": files}
    return PastedBody({key: each for key, each in keys.items() if each}, _MULTIPART, notes)


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """A key that is repeated gets a list."""
    groups: dict[str, list[str]] = {}
    for name, value in pairs:
        groups.setdefault(name, []).append(value)
    return {name: values if values[1:] else values[0] for name, values in groups.items()}
