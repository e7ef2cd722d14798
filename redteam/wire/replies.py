"""A reply that was read, and the error that its status stands for."""

import math
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC
from email.utils import parsedate_to_datetime
from http.client import responses
from typing import Any

import httpx

from redteam.core.errors import TargetError, is_passing
from redteam.wire.languages import media_type
from redteam.wire.streams import Event, Stream, partial_json


@dataclass(frozen=True, slots=True)
class Reply:
    """An HTTP response, read to its end or as far as it came."""

    status: int
    headers: httpx.Headers
    text: str
    #: The parser, if a stream was expected and the status is a success.
    stream: Stream | None
    #: A reply that is not a stream is one event.
    events: list[Event]
    #: The request's own fields, which an app may repeat.
    sent: Mapping[str, Any] = field(default_factory=dict)

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def media_type(self) -> str:
        return media_type(self.headers.get("content-type", ""))

    def raise_for_status(self) -> None:
        """Raise unless it is a success. The error leaves out the body: it may show credentials."""
        if self.ok:
            return
        status = self.status
        message = f"HTTP {status} {responses.get(status, '')}".rstrip()
        if is_passing(status):
            raise TargetError(message, "passing", _retry_after(self.headers), status=status)
        raise TargetError(message, "rejected" if status >= 400 else "broken", status=status)

    def mended_events(self) -> list[Event]:
        """The events, with as much of each as can be read where its JSON breaks off."""
        return [
            replace(event, data=partial_json(event.text)) if event.data is None else event
            for event in self.events
        ]


def _retry_after(headers: httpx.Headers) -> float:
    # OpenAI and Azure send this beside the standard header, which is rounded to seconds.
    with suppress(ValueError):
        if (milliseconds := float(headers.get("retry-after-ms", ""))) >= 0:
            return milliseconds / 1000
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
