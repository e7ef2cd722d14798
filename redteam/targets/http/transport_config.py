"""The keys for an app that answers over a WebSocket, or with a job to poll."""

import re
from typing import Annotated, Any, Self, TypeVar

from pydantic import BeforeValidator, Field, model_validator

from redteam.wire import config as wire
from redteam.wire.templates import expand

_Call = TypeVar("_Call", bound=wire.Call)


class PollCall(wire.Call):
    """The `poll` request, which asks for a job until it has ended."""

    SLOTS = ("id", "session", "token")

    method: wire.Method = "GET"
    #: Where the reply to the message has the job's id.
    id: wire.PathText
    until: Annotated[wire.Matches, Field(min_length=1)]
    #: Seconds before each poll.
    every: Annotated[float, Field(ge=0.01, le=600)] = 1

    @model_validator(mode="after")
    def _names_one_job(self) -> Self:
        if "id" not in self.slots:
            raise ValueError("without {{id}}, this could read the answer of another job")
        return self


def _seconds_or_rule(value: object) -> object:
    if isinstance(value, bool) or (isinstance(value, int | float) and not 0 <= value <= 600):
        raise ValueError("expected 0 to 600 seconds, or a rule for the greeting's last frame")
    return float(value) if isinstance(value, int | float) else wire.Match.model_validate(value)


#: How long each new socket listens before it sends, or the frame for which it waits.
Greeting = Annotated[float | wire.Match, BeforeValidator(_seconds_or_rule)]


def is_socket(url: object) -> bool:
    return bool(re.match(r"\s*wss?://", expand(str(url)), re.IGNORECASE))


def with_frame_format(data: dict[str, Any]) -> dict[str, Any]:
    """A file's keys, with a stream's `format` where a WebSocket's reply has several frames."""
    form = data.get("format")
    is_stream = data.keys() & {"end", "event", "cumulative"} and is_socket(data.get("url"))
    if not is_stream or "protocol" in data or form not in (None, "json", "text"):
        return data
    is_json = form == "json" or data.keys() & {"answer", "decision"}
    return data | {"format": "ndjson" if is_json and "event" not in data else "sse"}


def with_text_frames(call: _Call) -> _Call:
    """The call, such that a WebSocket's `body` that is a text is sent without JSON's quotes."""
    if not (isinstance(call.body, str) and is_socket(call.url)):
        return call
    return call.model_copy(update={"headers": {"content-type": "text/plain"} | call.headers})
