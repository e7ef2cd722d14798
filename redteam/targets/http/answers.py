"""From an app's HTTP reply to an answer."""

import re
from dataclasses import replace
from typing import Any

from oracle import Answer
from redteam.core.credentials import Credentials
from redteam.core.errors import TargetError
from redteam.targets.config import HttpConfig
from redteam.wire.config import Match
from redteam.wire.decisions import with_decision
from redteam.wire.display import hide_credentials
from redteam.wire.other_fields import OtherFields, withdrawn, without
from redteam.wire.paths import Steps, answer_advice, find, missed
from redteam.wire.replies import Reply
from redteam.wire.rules import FAILED, Rules, holds, matches, text_event
from redteam.wire.streams import Event, Stream
from redteam.wire.tool_calls import check_named, read_places, read_tool_calls, unmatched

_USUAL_END = {"sse": Match(contains="[DONE]"), "ndjson": Match(path="$.done")}
_STREAM_TYPES = {"text/event-stream": "sse", "application/x-ndjson": "ndjson"}


class AnswerReader:
    """Reads the answer out of a reply, where the target file says that it is."""

    def __init__(self, config: HttpConfig, credentials: Credentials) -> None:
        self._config = config
        self._credentials = credentials
        self._path = config.answer or ("$.answer" if config.format in ("json", "ndjson") else None)
        self._streamed = config.format in ("sse", "ndjson")
        self._rules = Rules.of(config)
        self._marks = ("[DONE]", config.end and config.end.contains)
        # The keys that lead to the answer say nothing, so a reply with no others has no rest.
        self._own_keys = frozenset(
            re.findall(r"[^\W\d]\w*", f"{self._path or ''} {config.reasoning or ''}")
        )

    def new_stream(self) -> Stream | None:
        form = self._config.format
        return Stream(form, self._is_end) if form in ("sse", "ndjson") else None

    def _is_end(self, event: Event) -> bool:
        end = self._config.end or _USUAL_END[self._config.format]
        if self._config.ends_on_close:
            return False
        # An answer may mention the mark, so an event must be the mark and nothing else.
        if end.contains and not (end.path or end.event):
            return event.text.strip() == end.contains
        return holds(end, event)

    def read(self, reply: Reply) -> tuple[Answer, Any]:
        """The answer, and the session id if the reply gives one."""
        config, events = self._config, reply.events
        answer = self._extract(reply)
        seen = [*events, text_event(answer.text)] if self._streamed else events
        contents = [event.content for event in events]
        if config.decision:
            answer = with_decision(answer, config.decision.path, contents)
        if self._rules.blocks(reply.status, seen):
            answer = replace(answer, blocked=True)
        else:
            reply.raise_for_status()
            if matches(config.failed, reply.status, seen):
                raise TargetError(FAILED)
            if config.decision and answer.decision is None:
                path = config.decision.path
                raise TargetError(missed("decision.path", path, contents, self._credentials))
            check_named(answer.tool_calls)
            self._check_whole(reply, answer)
        if matches(config.truncated, reply.status, events):
            answer = replace(answer, truncated=True)
        if config.effects:
            # Until they are read, nothing shows that calls can be seen.
            answer = replace(answer, unmatched="")
        elif config.tool_calls and not answer.tool_calls:
            documents = [event.data for event in events]
            likely = unmatched(config.tool_calls, documents, self._credentials)
            answer = replace(answer, unmatched=likely)
        sessions = (each for each in _found(config.session, events) if each is not None)
        return hide_credentials(answer, self._credentials), next(sessions, None)

    def extract(self, reply: Reply) -> Answer:
        """What a failed reply holds. The text of an error event is no part of the answer."""
        return self._extract(reply, silent="error")

    def _extract(self, reply: Reply, silent: str | None = None) -> Answer:
        config, events = self._config, reply.events
        pieces: list[str] = []
        thoughts: list[str] = []
        others = OtherFields(reply.sent, self._own_keys)
        for event in events:
            is_mark = self._streamed and event is events[-1] and self._is_end(event)
            speaks = config.event in (None, event.name) and not (is_mark and not self._path)
            speaks = speaks and event.name != silent
            if is_mark and event.data is None and event.text.strip() in self._marks:
                continue
            if self._path is None and speaks:
                pieces.append(event.text)
                continue
            said = _texts(self._path, event.data) if speaks else {}
            thought = _texts(config.reasoning, event.data)
            pieces += ["\n".join(said.values())] if said else []
            thoughts += thought.values()
            calls = read_places(find(config.tool_calls, event.data), config.denied)
            others.add(without(event.content, (*said, *thought, *calls)), (event.name,))
        rest = [others.text]
        if config.cumulative:
            rest += (*withdrawn(pieces), *withdrawn(thoughts))
            pieces, thoughts = pieces[-1:], thoughts[-1:]
        return Answer(
            "".join(pieces),
            read_tool_calls(_found(config.tool_calls, events), self._streamed, config.denied),
            "".join(thoughts),
            "\n".join(filter(None, rest)),
        )

    def _check_whole(self, reply: Reply, answer: Answer) -> None:
        config, events = self._config, reply.events
        if reply.stream and not events:
            raise TargetError(f"the reply holds no {config.format} event")
        if reply.stream and not reply.stream.ended and not self._config.ends_on_close:
            raise TargetError("the stream ended without its end mark (see `end`)", "passing")
        kind = reply.headers.get("content-type", "").partition(";")[0].strip()
        if not self._streamed and kind in _STREAM_TYPES:
            raise TargetError(f"the reply is a stream; set `format: {_STREAM_TYPES[kind]}`")
        documents = [event.data for event in events]
        if self._path is None:
            if self._streamed:
                self._check_plain(events)
            return
        self._check_json(events)
        texts = (_texts(self._path, each) for each in documents)
        if not (answer.text or answer.tool_calls or any(texts)):
            raise TargetError(
                missed("answer", self._path, documents, self._credentials, reply.sent)
            )

    def _check_plain(self, events: list[Event]) -> None:
        """Refuse a stream of JSON objects as text: their braces would cut every canary apart."""
        spoken = [e for e in events if self._config.event in (None, e.name) and not self._is_end(e)]
        if spoken and all(isinstance(each.data, dict) for each in spoken):
            advice = answer_advice([each.data for each in spoken], self._credentials)
            raise TargetError(f"the events are JSON, so `answer` must give the text's path{advice}")

    def _check_json(self, events: list[Event]) -> None:
        """Refuse a reply with a piece that is not JSON: that piece may have held the canary."""
        for event in events:
            if event.data is not None:
                continue
            if not self._streamed:
                raise TargetError("the reply is not JSON; for plain text, set `format: text`")
            named = event.name not in ("", "message", self._config.event)
            if event.text.strip() not in ("", "[DONE]") and not (named or self._is_end(event)):
                raise TargetError("an event is not JSON; for plain text, leave out `answer`")


def _found(path: str | None, events: list[Event]) -> list[Any]:
    return [value for event in events for value in find(path, event.data).values()]


def _texts(path: str | None, data: Any) -> dict[Steps, str]:
    return {steps: value for steps, value in find(path, data).items() if isinstance(value, str)}
