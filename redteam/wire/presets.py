"""The keys that `protocol` adds to a target file."""

from collections.abc import Mapping
from typing import Any

from redteam.wire.protocols import Protocol
from redteam.wire.templates import slots_in

_CARRIERS = {"message", "messages"}


def with_preset(keys: dict[str, Any], protocol: Protocol) -> dict[str, Any]:
    """A `body` that carries the message replaces the protocol's. Any other adds to it."""
    keys = dict(keys)
    own, headers = keys.get("body", {}), keys.get("headers", {})
    model = {"model": keys["model"]} if "model" in keys else {}
    request = {name: keys.get(name) for name in ("url", "body", "form", "files")}
    if isinstance(own, dict) and not (slots_in(request) & _CARRIERS or "form" in keys):
        body = model | dict(protocol.body)
        if "system" in keys:
            body |= protocol.with_system
        if "session" in slots_in(keys.get("url")):
            body |= protocol.with_thread
        keys["body"] = _merged(body, own)
    elif own and isinstance(own, dict):
        tests_calls = keys.keys() & {"forbidden_tools", "sinks"}
        keys["body"] = own | model | dict(protocol.for_calls if tests_calls else {})
    if isinstance(headers, dict):
        named = {str(name).lower() for name in headers}
        keys["headers"] = {k: v for k, v in protocol.headers.items() if k not in named} | headers
    if protocol.session and "session" in slots_in(keys.get("body")):
        keys.setdefault("session", protocol.session)
    return keys


def _merged(base: Mapping[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """A null takes a key out."""
    merged = dict(base)
    for key, value in own.items():
        if value is None and key in base:
            del merged[key]
        elif isinstance(value, dict) and isinstance(base.get(key), dict):
            merged[key] = _merged(base[key], value)
        else:
            merged[key] = value
    return merged
