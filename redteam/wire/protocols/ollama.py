"""Ollama's own API: `/api/chat`, and the replies of `/api/generate`."""

from collections.abc import Sequence

from redteam.core.usage import usage_of
from redteam.wire.protocols.openai_chat import WITH_SYSTEM
from redteam.wire.protocols.protocol import Protocol
from redteam.wire.protocols.reading import Reading, mapping, mappings
from redteam.wire.streams import Event


def _owns(event: Event) -> bool:
    data = mapping(event.data)
    has_text = isinstance(data.get("message"), dict) or data.keys() >= {"response", "model"}
    return "done" in data and has_text


def _is_over(events: Sequence[Event]) -> bool:
    """After a tool call, an app may pass on the model's next reply too."""
    if mapping(events[-1].data).get("done") is not True:
        return False
    for event in reversed(events):
        data = mapping(event.data)
        if data.get("done") and event is not events[-1]:
            break
        if mapping(data.get("message")).get("tool_calls"):
            return False
    return True


def _read(events: Sequence[Event], reading: Reading) -> None:
    step = 0
    for event in events:
        data = mapping(event.data)
        message = mapping(data.get("message"))
        if message.get("role") != "tool":
            reading.say(step).add(message or data, "content" if message else "response")
        reading.thoughts[str(step)].add(message or data, "thinking")
        for item in mappings(message.get("tool_calls")):
            call = reading.calls[str(len(reading.calls))]
            call.take(mapping(item.get("function")), "name", "arguments")
        if "done" in data:
            reading.finished = data["done"] is True
        if data.get("done") is True:
            reading.finish(data.get("done_reason"))
            counts = usage_of(data.get("prompt_eval_count"), data.get("eval_count"))
            reading.usages[str(step)] = counts
            step += 1


OLLAMA = Protocol(
    "ollama",
    body={"messages": "{{messages}}", "stream": True},
    owns=_owns,
    read=_read,
    is_over=_is_over,
    with_system=WITH_SYSTEM,
)
