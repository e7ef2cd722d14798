"""Anthropic's Messages API."""

from collections.abc import Sequence

from redteam.core.usage import usage_of
from redteam.wire.protocols.protocol import Protocol, Turn, plain_turn
from redteam.wire.protocols.reading import Call, Fields, Reading, mapping, mappings, word
from redteam.wire.streams import Event

_EVENTS = ("message_start", "content_block_start", "content_block_delta", "message_delta")
#: Tokens that were read from the cache, or written to it, are counted apart from the rest.
_CACHED = ("cache_read_input_tokens", "cache_creation_input_tokens")


def _type(event: Event) -> str:
    return word(mapping(event.data).get("type")) or event.name


def _owns(event: Event) -> bool:
    data = mapping(event.data)
    is_whole = "stop_reason" in data and isinstance(data.get("content"), list)
    return is_whole or _type(event) in _EVENTS


def _is_over(events: Sequence[Event]) -> bool:
    """After a tool call, an app may pass on the model's next message too."""
    if _type(events[-1]) != "message_stop":
        return False
    deltas = (mapping(mapping(each.data).get("delta")) for each in events[-4:])
    return not any(each.get("stop_reason") in ("tool_use", "pause_turn") for each in deltas)


class _Message:
    """One message of the model, whose blocks are known by their index."""

    def __init__(self, reading: Reading, number: int) -> None:
        self._reading, self._name = reading, str(number)
        self._by_id: dict[str, Call] = {}
        self._usage: Fields = {}

    def take_whole(self, message: Fields) -> None:
        for index, block in enumerate(mappings(message.get("content"))):
            self.take_block(str(index), block)
        self._reading.finish(message.get("stop_reason"))
        self.take_usage(message)

    def take_block(self, index: str, block: Fields) -> None:
        """A block, or a piece of one."""
        reading, kind = self._reading, word(block.get("type"))
        if kind in ("text", "text_delta"):
            reading.say(self._name).add(block, "text")
        elif kind in ("thinking", "thinking_delta"):
            reading.thoughts[self._name].add(block, "thinking")
        elif kind.endswith("tool_use"):
            call = self._by_id[word(block.get("id"))] = reading.calls[f"{self._name} {index}"]
            call.take(block, "name", "input")
        elif kind == "input_json_delta":
            reading.calls[f"{self._name} {index}"].streamed.add(block, "partial_json")
        elif kind.endswith("tool_result") and word(block.get("tool_use_id")) in self._by_id:
            outcome = "error" if block.get("is_error") else "result"
            self._by_id[block["tool_use_id"]].ends_with(outcome, block, "content")

    def take_usage(self, holder: Fields) -> None:
        """Each count replaces the one before."""
        self._usage |= {k: v for k, v in mapping(holder.get("usage")).items() if type(v) is int}
        own = self._usage.get("input_tokens")
        total = None if own is None else own + sum(self._usage.get(key, 0) for key in _CACHED)
        self._reading.usages[self._name] = usage_of(total, self._usage.get("output_tokens"))


def _read(events: Sequence[Event], reading: Reading) -> None:
    message = _Message(reading, -1)
    for number, event in enumerate(events):
        data, kind = mapping(event.data), _type(event)
        if kind == "message_start":
            message = _Message(reading, number)
            message.take_whole(mapping(data.get("message")))
            reading.finished = False
        elif kind in ("content_block_start", "content_block_delta"):
            block = mapping(data.get("content_block") or data.get("delta"))
            message.take_block(str(data.get("index")), block)
        elif kind == "message_delta":
            reading.finish(mapping(data.get("delta")).get("stop_reason"))
            message.take_usage(data)
            reading.finished = False
        elif kind == "message_stop":
            reading.finished = True
        elif kind == "error":
            reading.fail(data.get("error"))
        elif _owns(event):
            _Message(reading, number).take_whole(data)


def _turn(role: str, text: str) -> Turn | None:
    """The API refuses a message without text."""
    return plain_turn(role, text) if text.strip() or role == "user" else None


ANTHROPIC = Protocol(
    "anthropic",
    body={"max_tokens": 1024, "messages": "{{messages}}", "stream": True},
    owns=_owns,
    read=_read,
    is_over=_is_over,
    turn=_turn,
    headers={"anthropic-version": "2023-06-01"},
    with_system={"system": "{{system}}"},
)
