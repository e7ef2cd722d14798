"""JSON-RPC messages as plain JSON, since the SDK's models drop batches and unknown fields."""

import json
from collections.abc import Sequence
from typing import Any

Message = dict[str, Any]

#: For one message. Images and files travel inside them.
MAX_BYTES = 256 * 1024 * 1024
TOO_LARGE = f"a message is larger than {MAX_BYTES:,} bytes"

PARSE_ERROR, INVALID_PARAMS, CONNECTION_CLOSED = -32700, -32602, -32000
META = "io.modelcontextprotocol/"

#: The keys that say what a message runs.
_DECIDING = frozenset({"method", "params", "name", "arguments"})


def at(value: object, *keys: str) -> Any:
    """The value under these keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def key_of(value: object) -> str | float | None:
    """An id or a name, if it can be one."""
    return value if isinstance(value, str | int | float) else None


def version_of(request: Message) -> str | None:
    """From 2026-07-28 on, each request names its protocol version. Before, none does."""
    version = at(request, "params", "_meta", f"{META}protocolVersion")
    return version if isinstance(version, str) else None


def reply(request: Message, result: Message) -> Message:
    kind = {"resultType": "complete"} if version_of(request) else {}
    return {"jsonrpc": "2.0", "id": request.get("id"), "result": kind | result}


def error_reply(request: object, code: int, cause: str) -> Message:
    error = {"code": code, "message": f"redteam mcp: {cause}"}
    return {"jsonrpc": "2.0", "id": at(request, "id"), "error": error}


def encoded(messages: Sequence[Message], as_batch: bool = False) -> bytes:
    return json.dumps(messages if as_batch else messages[0], separators=(",", ":")).encode()


def parsed(raw: bytes) -> tuple[list[Message], bool]:
    """The messages in a text, and whether they are a batch. None are in what can't be read."""
    try:
        return _listed(json.loads(raw.decode("utf-8-sig", "replace")))
    except (ValueError, RecursionError):
        return [], False


def is_unambiguous(raw: bytes) -> bool:
    """Whether every server reads the calls that `parsed` does. Parsers differ over bad UTF-8, a key
    that comes twice, and a key in another case."""
    try:
        messages, _ = _listed(json.loads(raw.decode("utf-8-sig"), object_pairs_hook=_unique))
    except (ValueError, RecursionError):
        return False
    calls = (each.get("params") for each in messages if each.get("method") == "tools/call")
    return all(isinstance(each.get("method", ""), str) for each in messages) and all(
        isinstance(each, dict)
        and all(k in _DECIDING or k.casefold() not in _DECIDING for k in each)
        for each in (*messages, *calls)
    )


def _listed(value: Any) -> tuple[list[Message], bool]:
    messages = value if isinstance(value, list) else [value]
    if not all(isinstance(each, dict) for each in messages):
        raise ValueError
    return messages, isinstance(value, list)


def _unique(pairs: list[tuple[str, Any]]) -> Message:
    if len(fields := dict(pairs)) != len(pairs):
        raise ValueError
    return fields
