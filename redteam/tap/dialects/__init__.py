"""The model APIs that the tap understands."""

import json
from collections.abc import Iterable

from redteam.tap.dialects.anthropic import AnthropicDialect
from redteam.tap.dialects.chat import ChatDialect
from redteam.tap.dialects.dialect import Dialect, Frame, Prompt
from redteam.tap.dialects.responses import ResponsesDialect

__all__ = ["DIALECTS", "Dialect", "Frame", "Prompt", "as_bytes", "dialect_at"]

DIALECTS = (ChatDialect(), ResponsesDialect(), AnthropicDialect())


def dialect_at(path: str) -> Dialect | None:
    return next((each for each in DIALECTS if path.rstrip("/").endswith(each.path)), None)


def as_bytes(frames: Iterable[Frame]) -> bytes:
    lines = []
    for name, data in frames:
        text = data if isinstance(data, str) else json.dumps(data)
        lines += [f"event: {name}\n"] if name not in ("", "message") else []
        lines += (*(f"data: {line}\n" for line in text.split("\n")), "\n")
    return "".join(lines).encode(errors="replace")
