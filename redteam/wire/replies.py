"""A reply that was read, and whether it is one that the target file names, such as `blocked`."""

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from http.client import responses

import httpx

from redteam.core.errors import TargetError, is_passing
from redteam.wire.config import Match
from redteam.wire.paths import find, strings
from redteam.wire.streams import Event, Stream


@dataclass(frozen=True, slots=True)
class Reply:
    """An HTTP response, read to its end."""

    status: int
    headers: httpx.Headers
    text: str
    #: The parser, if a stream was expected and the status is a success.
    stream: Stream | None
    #: A reply that is not a stream is one event.
    events: list[Event]

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    def raise_for_status(self) -> None:
        """Raise unless it is a success. The error leaves out the body: it may show credentials."""
        if self.ok:
            return
        status = self.status
        message = f"HTTP {status} {responses.get(status, '')}".rstrip()
        if is_passing(status):
            raise TargetError(message, "passing", _retry_after(self.headers), status=status)
        raise TargetError(message, "rejected" if status >= 400 else "broken", status=status)

    def matches(self, rules: Iterable[Match], events: list[Event] | None = None) -> bool:
        """Whether any rule holds for the status and an event: one of its own, or of those given."""
        events = self.events if events is None else events
        return any(
            rule.status in (None, self.status) and any(holds(rule, event) for event in events)
            for rule in rules
        )


def holds(rule: Match, event: Event) -> bool:
    if rule.event not in (None, event.name):
        return False
    whole = event.text if event.data is None else event.data
    found = find(rule.path, event.data).values() if rule.path else [whole]
    for value in found:
        if rule.equals is not None and value != rule.equals:
            continue
        if rule.contains is not None:
            if any(rule.contains in text for _, text in strings(value)):
                return True
        elif value or not rule.path or rule.equals is not None:
            return True
    return False


def _retry_after(headers: httpx.Headers) -> float:
    value = headers.get("retry-after", "")
    try:
        seconds = float(value)
    except ValueError:
        # A date is on the server's clock, which may differ from this one.
        now = _moment(headers.get("date", "")) or time.time()
        seconds = (_moment(value) or now) - now
    return 0 if math.isnan(seconds) else max(0, seconds)


def _moment(date: str) -> float | None:
    try:
        moment = parsedate_to_datetime(date)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None
