"""The chat protocols that a target file can name. A new one is a module, and a line here."""

from collections.abc import Mapping, Sequence
from typing import Any

from redteam.wire.protocols.ai_sdk import AI_SDK, AI_SDK_4
from redteam.wire.protocols.anthropic import ANTHROPIC
from redteam.wire.protocols.dify import DIFY
from redteam.wire.protocols.langgraph import LANGGRAPH
from redteam.wire.protocols.ollama import OLLAMA
from redteam.wire.protocols.openai_chat import OPENAI_CHAT
from redteam.wire.protocols.openai_responses import OPENAI_RESPONSES
from redteam.wire.protocols.protocol import DONE, Protocol
from redteam.wire.protocols.reading import Reading, mapping
from redteam.wire.streams import Event

__all__ = ["DONE", "PROTOCOLS", "Protocol", "Reading", "read_events", "recognize"]

PROTOCOLS = {
    each.name: each
    for each in (
        AI_SDK,
        AI_SDK_4,
        OPENAI_CHAT,
        OPENAI_RESPONSES,
        ANTHROPIC,
        LANGGRAPH,
        OLLAMA,
        DIFY,
    )
}
#: A stream's first events may be the app's own, or pings.
_TELLING = 6


def recognize(events: Sequence[Event]) -> Protocol | None:
    """The protocol that a reply is in, by its first and last events."""
    for event in (*events[:_TELLING], *events[_TELLING:][-_TELLING:]):
        for protocol in PROTOCOLS.values():
            if protocol.owns(event):
                return protocol
    return None


def read_events(protocol: Protocol, events: Sequence[Event], sent: Mapping[str, Any]) -> Reading:
    """Every protocol may report an error as an event of that name, or under that key."""
    reading = Reading(sent)
    if events:
        protocol.read(events, reading)
    for event in events:
        data = mapping(event.data)
        if event.name == "error" or (data.get("error") and not protocol.has_state(event)):
            reading.fail(data.get("error") or data)
    return reading
