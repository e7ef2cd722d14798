"""The Vercel AI SDK: the UI message stream of version 5 and later, and version 4's line stream.

The two differ in their requests. Either reads both replies, since a pasted request does not
always tell which will come.
"""

import uuid
from collections.abc import Sequence
from dataclasses import replace

from redteam.core.usage import usage_of
from redteam.wire.protocols.protocol import Protocol, Turn, ends_with_done
from redteam.wire.protocols.reading import Call, Fields, Reading, mapping, word
from redteam.wire.streams import Event

_OWN_TYPES = ("start-step", "finish-step", "text-start", "text-delta", "reasoning-delta")
#: Version 4's lines, as the later types that mean the same.
_LINES = {
    "0": "text-delta", "g": "reasoning-delta", "3": "error", "f": "start-step", "e": "finish-step",
    "d": "finish", "b": "tool-input-start", "c": "tool-input-delta", "9": "tool-input-available",
    "a": "tool-output-available",
}  # fmt: skip


def _owns_part(event: Event) -> bool:
    kind = word(mapping(event.data).get("type"))
    return kind in _OWN_TYPES or kind.startswith(("tool-input-", "tool-output-"))


def _owns_line(event: Event) -> bool:
    return event.name in _LINES and event.data is not None


def _read(events: Sequence[Event], reading: Reading) -> None:
    step, unclosed, calls = 0, set[str](), _Calls(reading)
    for event in events:
        data = mapping(event.data)
        kind = _LINES.get(event.name, "") if len(event.name) == 1 else word(data.get("type"))
        subject, _, stage = kind.partition("-")
        if kind in ("text-delta", "reasoning-delta"):
            part = reading.say(step, data.get("id"))
            if subject == "reasoning":
                part = reading.thoughts[f"{step} {data.get('id')}"]
            part.add(data, "delta", "textDelta", "text")
            if isinstance(event.data, str):
                part.pieces.append(event.data)
                part.places.append((id(event), None))
            reading.finished = False
        elif subject == "text":
            (unclosed.add if stage == "start" else unclosed.discard)(f"text {data.get('id')}")
        elif subject == "tool":
            calls.take(stage, data)
        elif kind == "start-step":
            step += 1
            # An app that writes the stream itself may pass on the text alone.
            reading.shows_calls = True
            unclosed.add("step")
            reading.finished = False
        elif kind == "finish-step":
            unclosed.discard("step")
            if data.get("finishReason") == "error":
                reading.fail()
        elif kind == "reset-step":
            reading.withdraw(str(step))
        elif kind == "finish":
            is_open = any(each.startswith("text") for each in unclosed)
            reading.finish(data.get("finishReason") or (None if is_open else "stop"))
        elif kind in ("error", "abort"):
            reading.fail()
        if kind in ("finish", "message-metadata"):
            _read_usage(data, reading)
    # An app that writes the stream itself may send no `finish`.
    reading.finished |= ends_with_done(events) and not unclosed


class _Calls:
    """The calls of one reply. A model may use an id again in its next step."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._latest: dict[str, Call] = {}
        self._approvals: dict[str, Call] = {}

    def take(self, stage: str, data: Fields) -> None:
        key, approval = str(data.get("toolCallId")), str(data.get("approvalId"))
        if stage.startswith("input") or (key not in self._latest and "toolName" in data):
            self._latest[key] = self._call_for(key, stage)
        if stage == "approval-response" and approval in self._approvals:
            self._approvals[approval].refused = data.get("approved") is not True
        # Otherwise it is the outcome of a call in an earlier turn.
        if call := self._latest.get(key):
            call.take(data, "toolName", "input", "args")
            call.streamed.add(data, "inputTextDelta", "argsTextDelta")
            call.ends_with("error", data, "errorText")
            call.ends_with("result", data, "output" if "output" in data else "result")
            if stage == "approval-request":
                self._approvals[approval] = call
                call.refused = not data.get("isAutomatic")
            elif stage.startswith("output"):
                call.refused = stage == "output-denied"

    def _call_for(self, key: str, stage: str) -> Call:
        """The open call of that id, or a new one where that has its whole input."""
        call, calls = self._latest.get(key), self._reading.calls
        is_same = call and (call.whole is None or stage in ("input-delta", "input-error"))
        return call if call and is_same else calls[str(len(calls))]


def _read_usage(data: Fields, reading: Reading) -> None:
    """Since version 5, counts come only if the app adds them to the message's metadata."""
    holder = mapping(data.get("messageMetadata")) | data
    usage = mapping(holder.get("totalUsage") or holder.get("usage"))
    counts = usage_of(usage.get("inputTokens"), usage.get("outputTokens"))
    if counts := counts or usage_of(usage.get("promptTokens"), usage.get("completionTokens")):
        reading.usages[""] = counts


def _turn(role: str, text: str) -> Turn:
    """An app may store each message under its id, so none is used twice."""
    return {"id": str(uuid.uuid4()), "role": role, "parts": [{"type": "text", "text": text}]}


AI_SDK = Protocol(
    "ai-sdk",
    body={"id": "{{session}}", "messages": "{{messages}}", "trigger": "submit-message"},
    owns=_owns_part,
    read=_read,
    # Only a WebSocket's frames have their type as their name, and they have no other end.
    is_over=lambda events: ends_with_done(events) or events[-1].name == "finish",
    turn=_turn,
    may_be_text=True,
)
AI_SDK_4 = replace(
    AI_SDK,
    name="ai-sdk-4",
    body={"id": "{{session}}", "messages": "{{messages}}"},
    owns=_owns_line,
    turn=lambda role, text: _turn(role, text) | {"content": text},
)
