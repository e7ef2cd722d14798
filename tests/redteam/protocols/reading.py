"""Read a body as a target with these keys would, with no server."""

import json
from dataclasses import dataclass, field

import httpx

from oracle import Answer
from redteam.core.credentials import Credentials
from redteam.core.errors import TargetError
from redteam.targets.http.config import HttpConfig
from redteam.wire.answers import AnswerReader
from redteam.wire.lost import collecting
from redteam.wire.metering import metering
from redteam.wire.replies import Reply
from redteam.wire.rules import Rules
from redteam.wire.salvage import salvaged
from redteam.wire.streams import Event, json_or_none


@dataclass
class Result:
    answer: Answer | None = None
    error: str | None = None
    lost: list = field(default_factory=list)
    usage: list = field(default_factory=list)

    @property
    def calls(self):
        return [(each.name, parsed(each.arguments)) for each in self.answer.tool_calls]


def parsed(arguments):
    return json.loads(arguments) if isinstance(arguments, str) else arguments


def read(body, kind="text/event-stream", *, cuts=(), status=200, sent=None, **keys):
    config, credentials = HttpConfig(url="http://127.0.0.1/", **keys), Credentials(())
    reader = AnswerReader(
        config,
        Rules.of(config),
        credentials,
        denied=config.denied,
        errors=config.failed,
        expects_calls=config.expects_calls,
    )
    body = json.dumps(body) if isinstance(body, dict) else body
    data = body if isinstance(body, bytes) else "".join(body).encode()
    text, stream = data.decode(errors="replace"), reader.new_stream() if status == 200 else None
    if stream:
        for start, end in zip((0, *cuts), (*cuts, len(data)), strict=True):
            if stream.feed(data[start:end]):
                break
        stream.close()
    events = stream.events if stream else [Event("", text, json_or_none(text))]
    reply = Reply(status, httpx.Headers({"content-type": kind}), text, stream, events, sent or {})
    result = Result()
    with collecting(result.lost.append), metering(result.usage.append):
        try:
            result.answer = reader.read(reply)[0]
        except TargetError as error:
            result.error = str(error)
            result.lost.append(salvaged(reply, reader.extract, credentials))
    return result
