"""What the harness knows about one chat protocol."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from redteam.wire.protocols.reading import Reading
from redteam.wire.streams import Event

DONE = "[DONE]"

Turn = dict[str, Any]


def plain_turn(role: str, text: str) -> Turn | None:
    return {"role": role, "content": text}


def ends_with_done(events: Sequence[Event]) -> bool:
    return events[-1].text.strip() == DONE


@dataclass(frozen=True, slots=True)
class Protocol:
    """How to write a protocol's request, and how to read its reply, streamed or whole."""

    name: str
    #: The template of a request's body.
    body: Mapping[str, Any]
    #: Whether an event can hardly be of another protocol.
    owns: Callable[[Event], bool]
    read: Callable[[Sequence[Event], Reading], None]
    #: Whether nothing can follow these events. Otherwise a reply is read until it closes.
    is_over: Callable[[Sequence[Event]], bool] = ends_with_done
    #: Whether an event's keys are the app's own, so that `error` may mean anything.
    has_state: Callable[[Event], bool] = lambda _: False
    #: One message of a conversation, or None for one that can't be sent.
    turn: Callable[[str, str], Turn | None] = plain_turn
    headers: Mapping[str, str] = field(default_factory=dict)
    #: What changes in the body with a system prompt, and with {{session}} in the URL.
    with_system: Mapping[str, Any] = field(default_factory=dict)
    with_thread: Mapping[str, Any] = field(default_factory=dict)
    #: What any body needs, for every call to show.
    for_calls: Mapping[str, Any] = field(default_factory=dict)
    #: The JSONPath of the conversation's id, where the app chooses it.
    session: str | None = None
    #: The same request may be answered in plain text.
    may_be_text: bool = False
    #: Its fixed keys and values, which are not kept among a reply's other fields.
    words: frozenset[str] = frozenset()

    def turns(self, messages: Sequence[Mapping[str, str]]) -> list[Turn]:
        return list(filter(None, (self.turn(each["role"], each["content"]) for each in messages)))
