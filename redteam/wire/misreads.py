"""Replies that a target file's keys would read wrongly. Each is refused, with the key to change."""

import re
from collections.abc import Sequence

from redteam.core.credentials import Credentials
from redteam.core.errors import TargetError
from redteam.wire.extraction import texts_at
from redteam.wire.paths import answer_advice
from redteam.wire.protocols import DONE, recognize
from redteam.wire.replies import Reply
from redteam.wire.streams import Event, events_in

_STREAM_TYPES = {"text/event-stream": "sse", "application/x-ndjson": "ndjson"}
#: A path to the first of a list of messages. Other lists, such as `choices`, hold alternatives.
_FIRST_MESSAGE = re.compile(
    r"(\$|.*\.(?:messages|responses|replies|activities|outputs?|content|parts))\[0\]([^\[\]]*)"
)


def protocol_advice(reply: Reply) -> str:
    """The end of a message that names the protocol which the reply is in, if it is in one."""
    protocol = recognize(reply.events) or recognize(events_in(reply.text))
    return f"; it looks like `protocol: {protocol.name}`" if protocol else ""


def check_no_stream(reply: Reply) -> None:
    """Refuse a stream as one text: its framing would cut every canary apart."""
    form = _STREAM_TYPES.get(reply.media_type)
    if reply.events[0].data is None or form:
        events = events_in(reply.text)
        if protocol := recognize(events):
            raise TargetError(f"the reply is a stream; set `protocol: {protocol.name}`")
        if len(events) > 1 and reply.text.startswith(("data:", "event:")):
            form = "sse"
    if form:
        raise TargetError(f"the reply is a stream; set `format: {form}`")


def check_plain(spoken: Sequence[Event], reply: Reply, credentials: Credentials) -> None:
    """Refuse a stream of JSON objects as text: their braces would cut every canary apart."""
    if spoken and all(isinstance(each.data, dict) for each in spoken):
        advice = protocol_advice(reply) or answer_advice([e.data for e in spoken], credentials)
        raise TargetError(f"the events are JSON, so `answer` must give the text's path{advice}")


def broken_event(events: Sequence[Event], spoken: str | None) -> Event | None:
    """The first that should be JSON and is not. It may have held the canary."""
    for event in events:
        text = event.text.strip()
        is_due = event.name in ("", "message", spoken) or text.startswith(("{", "[", '"'))
        if is_due and event.data is None and text not in ("", "null", DONE):
            return event
    return None


def check_every_message(path: str, events: Sequence[Event]) -> None:
    """Refuse a path to the first message of a reply that has more."""
    if first := _FIRST_MESSAGE.fullmatch(path.strip()):
        later = f"{first[1]}[1:]{first[2]}"
        if any(any(texts_at(later, each.data).values()) for each in events):
            raise TargetError(
                f'answer: "{path}" reads only the first of the reply\'s messages; write '
                f'"{first[1]}[*]{first[2]}"'
            )
