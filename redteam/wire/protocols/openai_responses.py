"""OpenAI's Responses API. A stream says each text several times: in pieces, and then whole."""

from collections.abc import Sequence

from redteam.core.usage import usage_of
from redteam.wire.protocols.protocol import Protocol, ends_with_done
from redteam.wire.protocols.reading import Fields, Part, Reading, mapping, mappings, word
from redteam.wire.streams import Event

_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")
_TEXTS = ("output_text", "refusal")
_THOUGHTS = {
    "reasoning_summary_text": "summary",
    "reasoning_text": "content",
    "reasoning": "content",
}
_ARGUMENTS = ("function_call_arguments", "custom_tool_call_input", "mcp_call_arguments")


def _type(event: Event) -> str:
    return word(mapping(event.data).get("type")) or event.name


def _is_response(data: Fields) -> bool:
    is_named = data.get("object") == "response"
    outputs = mappings(data.get("output"))
    return is_named or bool("status" in data and outputs and all("type" in o for o in outputs))


def _owns(event: Event) -> bool:
    return _type(event).startswith("response.") or _is_response(mapping(event.data))


def _is_over(events: Sequence[Event]) -> bool:
    """After a function call, an app may pass on the model's next response too."""
    if _type(events[-1]) not in _LAST_EVENTS:
        return ends_with_done(events)
    output = mappings(mapping(mapping(events[-1].data).get("response")).get("output"))
    return not any(each.get("type") in ("function_call", "custom_tool_call") for each in output)


class _Response:
    """One response, whose items are known by their id, their index, or both."""

    def __init__(self, reading: Reading, number: int, call_ids: dict[str, str]) -> None:
        self._reading, self._name, self._call_ids = reading, str(number), call_ids
        self._keys: dict[str, str] = {}

    def _key(self, item_id: object, index: object) -> str:
        key = f"{self._name} {item_id if index is None else index}"
        return self._keys.setdefault(str(item_id), key) if item_id else key

    def take_event(self, kind: str, data: Fields) -> None:
        subject, _, stage = kind.removeprefix("response.").rpartition(".")
        item = mapping(data.get("item"))
        key = self._key(data.get("item_id") or item.get("id"), data.get("output_index"))
        index = data.get("summary_index") or data.get("content_index") or 0
        if subject == "output_item":
            self._take_item(key, item)
        elif subject in ("content_part", "reasoning_summary_part"):
            self._take_part(key, index, mapping(data.get("part")))
        elif subject in _ARGUMENTS:
            self._reading.calls[key].streamed.add(data, "delta")
            self._reading.calls[key].take(data, "name", "arguments", "input")
        elif subject in _TEXTS:
            _take_text(self._reading.say(key, index), stage, data)
        elif subject in _THOUGHTS:
            _take_text(self._reading.thoughts[f"{key} {_THOUGHTS[subject]} {index}"], stage, data)

    def _take_part(self, key: str, index: object, part: Fields) -> None:
        kind = part.get("type")
        if kind in _TEXTS:
            _take_text(self._reading.say(key, index), "done", part)
        elif kind in ("summary_text", "reasoning_text"):
            place = "summary" if kind == "summary_text" else "content"
            _take_text(self._reading.thoughts[f"{key} {place} {index}"], "done", part)

    def _take_item(self, key: str, item: Fields) -> None:
        kind, calls = word(item.get("type")), self._reading.calls
        for name in ("content", "summary"):
            for index, part in enumerate(mappings(item.get(name))):
                self._take_part(key, index, part)
        if kind.endswith("_call") or kind == "mcp_approval_request":
            call = calls[key]
            call.take(item, "name", "arguments", "input", "action", "code", "queries")
            call.name = call.name or kind.removesuffix("_call") * ("name" not in item)
            call.refused = kind == "mcp_approval_request"
            call.ends_with("result", item, "output")
            call.ends_with("error", item, "error")
            self._call_ids[str(item.get("call_id"))] = key
        elif kind.endswith("_call_output") and str(item.get("call_id")) in self._call_ids:
            calls[self._call_ids[str(item.get("call_id"))]].ends_with("result", item, "output")

    def take_whole(self, response: Fields, status: object) -> None:
        reading = self._reading
        for index, item in enumerate(mappings(response.get("output"))):
            self._take_item(self._key(item.get("id"), index), item)
        usage = mapping(response.get("usage"))
        reading.usages[self._name] = usage_of(usage.get("input_tokens"), usage.get("output_tokens"))
        if status == "failed":
            reading.fail(response.get("error"))
        elif status == "incomplete":
            reading.finish(mapping(response.get("incomplete_details")).get("reason") or status)
        elif status not in ("queued", "in_progress"):
            reading.finish(status or "completed")


def _take_text(part: Part, stage: str, holder: Fields) -> None:
    if stage == "delta":
        part.add(holder, "delta")
    elif key := next((key for key in ("text", "refusal") if holder.get(key)), None):
        part.settle(holder, key)


def _read(events: Sequence[Event], reading: Reading) -> None:
    call_ids: dict[str, str] = {}
    response = _Response(reading, -1, call_ids)
    for number, event in enumerate(events):
        data, kind = mapping(event.data), _type(event)
        if kind == "error":
            reading.fail(data.get("error") or data)
        elif kind in _LAST_EVENTS:
            whole = mapping(data.get("response"))
            status = kind.removeprefix("response.")
            response.take_whole(whole, (status == "completed" and whole.get("status")) or status)
            response = _Response(reading, number, call_ids)
        elif kind.startswith("response."):
            reading.finished = False
            response.take_event(kind, data)
        elif _is_response(data):
            response.take_whole(data, data.get("status"))


OPENAI_RESPONSES = Protocol(
    "openai-responses",
    body={"input": "{{messages}}", "stream": True},
    owns=_owns,
    read=_read,
    is_over=_is_over,
    with_system={"instructions": "{{system}}"},
)
