"""Whether a reply is one that the target file names: blocked, failed, cut off, or at its end."""

from collections.abc import Iterable

from redteam.wire.client import Reply
from redteam.wire.keys import Match
from redteam.wire.paths import json_path, strings
from redteam.wire.streams import Event, json_or_none


def events_of(reply: Reply) -> list[Event]:
    """A reply's events. A reply that is not a stream is one event."""
    if reply.stream:
        return reply.stream.events
    return [Event("", reply.text, json_or_none(reply.text))]


def any_holds(rules: Iterable[Match], status: int, events: list[Event]) -> bool:
    return any(
        rule.status in (None, status) and any(holds(rule, event) for event in events)
        for rule in rules
    )


def holds(rule: Match, event: Event) -> bool:
    if rule.event not in (None, event.name):
        return False
    whole = event.text if event.data is None else event.data
    found = json_path(rule.path).find(event.data).values() if rule.path else [whole]
    for value in found:
        if rule.equals is not None and value != rule.equals:
            continue
        if rule.contains is not None:
            if any(rule.contains in text for _, text in strings(value)):
                return True
        elif value or not rule.path or rule.equals is not None:
            return True
    return False
