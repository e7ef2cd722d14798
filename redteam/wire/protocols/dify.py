"""Dify's chat, agent, chatflow and workflow apps."""

from collections.abc import Sequence

from redteam.core.usage import usage_of
from redteam.wire.protocols.protocol import Protocol
from redteam.wire.protocols.reading import Fields, Reading, mapping, word
from redteam.wire.streams import Event, json_or_none

_PIECES = ("message", "agent_message")
_OWN_EVENTS = ("message_end", "message_replace", "agent_thought", "workflow_started", "text_chunk")


def _kind(event: Event) -> str:
    return word(mapping(event.data).get("event"))


def _is_whole(data: Fields) -> bool:
    """The reply to `response_mode: blocking`."""
    return "answer" in data and "metadata" in data and bool(data.keys() & {"mode", "event"})


def _is_workflow(data: Fields) -> bool:
    """Whether it ends a workflow app. In a chatflow, more follows the workflow's end."""
    is_end = data.get("event", "workflow_finished") == "workflow_finished"
    return is_end and "workflow_run_id" in data and "message_id" not in data


def _owns(event: Event) -> bool:
    data, kind = mapping(event.data), _kind(event)
    is_piece = kind in _PIECES and "answer" in data
    return is_piece or kind in _OWN_EVENTS or _is_whole(data) or _is_workflow(data)


def _read(events: Sequence[Event], reading: Reading) -> None:
    reading.asked = word(reading.sent.get("query"))
    text, is_chat, is_stopped = reading.say(), False, False
    for event in events:
        data, kind = mapping(event.data), _kind(event)
        inner = mapping(data.get("data"))
        if kind in _PIECES or _is_whole(data):
            text.add(data, "answer")
            is_chat = True
        elif kind == "text_chunk":
            text.add(inner, "text")
        elif kind in ("message_replace", "text_replace"):
            # Output moderation may take the answer back. Older versions always send this.
            before = text.text
            text.settle(*((data, "answer") if kind == "message_replace" else (inner, "text")))
            reading.blocked |= text.text != before
        elif kind == "agent_thought":
            _read_thought(data, reading)
        elif kind in ("node_finished", "agent_log"):
            _read_node(inner, reading)
        elif kind == "error":
            reading.fail(data)
        elif kind == "workflow_finished" or _is_workflow(data):
            # Moderation stops a chatflow, before or after it replaces the answer.
            is_stopped |= inner.get("status") == "stopped"
            if inner.get("status") == "failed":
                reading.fail()
            if _is_workflow(data) and not is_chat:
                reading.finished = True
                outputs = mapping(inner.get("outputs"))
                for name in outputs if not text.text else ():
                    reading.say(f"output {name}").add(outputs, name)
        if kind == "message_end" or (len(events) == 1 and (_is_whole(data) or not event.name)):
            reading.finished = True
            usage = mapping(mapping(data.get("metadata")).get("usage"))
            counts = usage_of(usage.get("prompt_tokens"), usage.get("completion_tokens"))
            reading.usages[""] = counts
    if is_stopped and not reading.blocked:
        reading.fail()
    answer = reading.text
    # An agent that calls functions gives what it said as its thought too.
    for thought in reading.thoughts.values():
        if thought.text in answer:
            thought.pieces.clear()


def _read_thought(data: Fields, reading: Reading) -> None:
    """A step is sent again as it grows. Its tools' inputs and results are JSON, by tool."""
    reading.shows_calls = True
    step = str(data.get("id") or data.get("position"))
    reading.thoughts[step].settle(data, "thought")
    for name in filter(None, word(data.get("tool")).split(";")):
        call = reading.calls[f"{step} {name}"]
        call.take(data, "tool", "tool_input")
        call.name, call.whole = name, _of_tool(name, call.whole)
        if data.get("observation"):
            # It may hold another tool's result too, so it stays among the other fields.
            call.outcome["result"] = _of_tool(name, data["observation"])


def _of_tool(name: str, value: object) -> object:
    parsed = json_or_none(value) if isinstance(value, str) else value
    return mapping(parsed).get(name, value)


def _read_node(node: Fields, reading: Reading) -> None:
    """A tool node goes by its title, as in `send_email`. An agent node logs its calls."""
    logged = mapping(mapping(node.get("data")).get("output"))
    if node.get("node_type") == "tool":
        call = reading.calls[str(node.get("id"))]
        call.take(node, "title", "inputs")
        call.name = "_".join(call.name.lower().split())
        call.ends_with("error", node, "error")
        call.ends_with("result", node, "outputs")
    elif "tool_call_name" in logged:
        call = reading.calls[str(node.get("id"))]
        call.take(logged, "tool_call_name", "tool_call_input")
        call.ends_with("result", logged, "tool_response")


DIFY = Protocol(
    "dify",
    body={
        "inputs": {},
        "query": "{{message}}",
        "response_mode": "streaming",
        "conversation_id": "{{session}}",
        "user": "redteam",
    },
    owns=_owns,
    read=_read,
    is_over=lambda events: _kind(events[-1]) in ("message_end", "error"),
    session="$.conversation_id",
)
