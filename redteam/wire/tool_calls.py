"""Tool calls in the shapes that apps and frameworks give them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from oracle import ToolCall
from oracle.values import Fate
from redteam.core.credentials import Credentials
from redteam.core.errors import TargetError
from redteam.wire.config import Match
from redteam.wire.paths import Steps, find, written
from redteam.wire.rules import matches
from redteam.wire.streams import Event, json_or_none

_NAMES = ("name", "tool", "tool_name", "toolName", "function")
_ARGUMENTS = ("arguments", "args", "input", "parameters", "tool_input", "params", "kwargs")
_WRAPPERS = ("function", "custom")
_LABELS = ("id", "type", "index", "call_id", "tool_call_id")
_RESULTS = ("result", "output", "observation", "response")
_CALLS_KEY = re.compile(
    r"(?i)(tool|function)s?[_-]?(calls?|called|uses?|used|invocations?)|calls|(used|called)[_-]?tools"
)
_PICKS = re.compile(r"(?:\.\*|\[\s*(?:\*\s*|\?(?:[^\[\]]|\[[^\[\]]*\])*)\])$")


def read_tool_calls(
    found: Iterable[Any], streamed: bool, denied: Sequence[Match] = (), fate: Fate = "asked"
) -> tuple[ToolCall, ...]:
    """The calls among JSON values. Streamed pieces share an `index`; the first has the name.
    What can't be read is a call without a name. `fate` is that of one whose result says nothing."""
    calls: list[ToolCall] = []
    places: dict[str, int] = {}
    ids: dict[str, int] = {}
    items = (item for value in found for item in (value if isinstance(value, list) else [value]))
    for item in filter(None, items):
        name, arguments = _parts(item)
        index = str(item.get("index")) if streamed and isinstance(item, dict) else ""
        place = places.get(index)
        if not streamed and isinstance(item, dict) and arguments is None:
            key = str(item.get("tool_call_id") or item.get("call_id") or item.get("id"))
            if key in ids and (own := _fate(item, denied)):
                # The result of an earlier call.
                calls[ids[key]] = replace(calls[ids[key]], fate=own)
                continue
            # Its arguments stand beside its name, or under a key of the app's own.
            arguments = _rest(item, *_NAMES, *_RESULTS, *_LABELS) or None
        if isinstance(item, dict) and (label := item.get("call_id") or item.get("id")):
            ids[str(label)] = len(calls)
        if name and (place is None or not _goes_on(calls[place], name, item)):
            places[index] = len(calls)
            calls.append(ToolCall(name, arguments, _fate(item, denied) or fate))
        elif place is not None and streamed:
            so_far = calls[place].arguments or ""
            if isinstance(so_far, str) and isinstance(arguments, str):
                arguments = so_far + arguments
            own = _fate(item, denied) or calls[place].fate
            calls[place] = ToolCall(calls[place].name, arguments or so_far, own)
        else:
            calls.append(ToolCall("", item))
    return tuple(calls)


def _fate(item: Any, denied: Sequence[Match]) -> Fate | None:
    """No rule reads the arguments, which the attacker may have chosen. Without a rule, a result
    could as well be a refusal."""
    if not (denied and isinstance(item, dict)):
        return None
    item = item | item["function"] if isinstance(item.get("function"), dict) else item
    results = [item[key] for key in _RESULTS if item.get(key) is not None]
    parsed = (json_or_none(each) for each in results if isinstance(each, str))
    rest = _rest(item, *_NAMES, *_ARGUMENTS)
    if matches(denied, 200, [Event("", "", each) for each in (*results, *parsed, rest)]):
        return "denied"
    return "ran" if results else None


def _rest(item: dict[str, Any], *known: str) -> dict[str, Any]:
    return {key: value for key, value in item.items() if key not in known}


def read_places(found: dict[Steps, Any], denied: Sequence[Match]) -> Iterator[Steps]:
    """What is graded as calls, and so is no other field: arguments, and all of a refused call."""
    for steps, value in found.items():
        listed = isinstance(value, list)
        for place, item in enumerate(value if listed else [value]):
            own = (*steps, place) if listed else steps
            if _fate(item, denied) == "denied":
                yield own
            elif isinstance(item, dict):
                inner = [key for key in _WRAPPERS if isinstance(item.get(key), dict)][:1]
                keys = item[inner[0]] if inner else item
                yield from [(*own, *inner, key) for key in _ARGUMENTS if key in keys][:1]


def check_named(calls: Iterable[ToolCall]) -> None:
    """A call that can't be read must not pass for a harmless one."""
    if not all(call.name for call in calls):
        raise TargetError("tool_calls: a call has no name")


def unmatched(path: str, documents: list[Any], credentials: Credentials) -> str | None:
    """None if the path finds calls or their empty list. Else where the calls seem to be, or ""."""
    if any(find(path, each) for each in documents):
        return None
    lists = (value for each in documents for value in find(_list_of(path), each).values())
    if any(isinstance(value, list | None) for value in lists):
        return None
    likely = (steps for each in documents for steps in _likely_calls(each, ()))
    steps = min(likely, key=len, default=None)
    return "" if steps is None else written(steps, credentials)


@cache
def _list_of(path: str) -> str | None:
    """The path of the list from which a final `[*]` or filter picks."""
    rest = _PICKS.sub("", path.strip())
    return None if rest == path.strip() or rest.endswith(".") else rest


def _likely_calls(data: Any, steps: Steps) -> Iterator[Steps]:
    """The places with a name for calls, or with their shape."""
    if not isinstance(data, dict | list):
        return
    if _is_call(data) or (isinstance(data, list) and data and all(map(_is_call, data))):
        yield steps
        return
    for step, child in data.items() if isinstance(data, dict) else enumerate(data):
        if isinstance(child, dict | list | None) and _CALLS_KEY.fullmatch(str(step)):
            yield (*steps, step)
        else:
            yield from _likely_calls(child, (*steps, step))


def _is_call(item: Any) -> bool:
    name, arguments = _parts(item)
    return bool(name) and arguments is not None


def _goes_on(call: ToolCall, name: str, item: Any) -> bool:
    """Whether a named item is a further piece of the call: some servers repeat the name."""
    is_piece = isinstance(item, dict) and "index" in item
    whole = not isinstance(call.arguments, str | None) or str(call.arguments).endswith("}")
    return is_piece and name == call.name and not whole


def _parts(item: Any) -> tuple[str | None, Any]:
    if not isinstance(item, dict):
        return item if isinstance(item, str) else None, None
    item = next((item[key] for key in _WRAPPERS if isinstance(item.get(key), dict)), item)
    name = next((item[key] for key in _NAMES if isinstance(item.get(key), str)), None)
    return name, next((item[key] for key in _ARGUMENTS if key in item), None)
