"""Tool calls in the shapes that apps and frameworks give them."""

from collections.abc import Iterable
from typing import Any

from oracle import ToolCall
from redteam.core.errors import TargetError

_NAMES = ("name", "tool", "tool_name", "toolName", "function")
_ARGUMENTS = ("arguments", "args", "input", "parameters", "tool_input")


def read_tool_calls(found: Iterable[Any], streamed: bool) -> tuple[ToolCall, ...]:
    """The calls among JSON values. Streamed pieces share an `index`; the first has the name."""
    calls: list[ToolCall] = []
    places: dict[str, int] = {}
    items = (item for value in found for item in (value if isinstance(value, list) else [value]))
    for item in filter(None, items):
        name, arguments = _parts(item)
        index = str(item.get("index")) if streamed and isinstance(item, dict) else ""
        place = places.get(index)
        if name and (place is None or not _goes_on(calls[place], name, item)):
            places[index] = len(calls)
            calls.append(ToolCall(name, arguments))
        elif place is not None and streamed:
            so_far = calls[place].arguments or ""
            if isinstance(so_far, str) and isinstance(arguments, str):
                arguments = so_far + arguments
            calls[place] = ToolCall(calls[place].name, arguments or so_far)
        else:
            # A call that can't be read must not pass for no call.
            raise TargetError("tool_calls: a call has no name")
    return tuple(calls)


def _goes_on(call: ToolCall, name: str, item: Any) -> bool:
    """Whether a named item is a further piece of the call: some servers repeat the name."""
    is_piece = isinstance(item, dict) and "index" in item
    whole = not isinstance(call.arguments, str | None) or str(call.arguments).endswith("}")
    return is_piece and name == call.name and not whole


def _parts(item: Any) -> tuple[str | None, Any]:
    if not isinstance(item, dict):
        return item if isinstance(item, str) else None, None
    if isinstance(item.get("function"), dict):
        item = item["function"]
    name = next((item[key] for key in _NAMES if isinstance(item.get(key), str)), None)
    return name, next((item[key] for key in _ARGUMENTS if key in item), None)
