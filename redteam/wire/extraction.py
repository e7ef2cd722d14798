"""What a reply's events hold, whole or not: by the target file's paths, and by its protocol."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from oracle import Answer, ToolCall
from redteam.core.usage import Usage, usage_of
from redteam.wire.config import Match
from redteam.wire.other_fields import OtherFields, Place, place_of, withdrawn
from redteam.wire.paths import Steps, find
from redteam.wire.protocols import DONE, Reading, read_events, recognize
from redteam.wire.replies import Reply
from redteam.wire.reply_keys import ReplyKeys
from redteam.wire.streams import Event
from redteam.wire.tool_calls import read_places, read_tool_calls

#: The labels of events and parts whose text is the model's reasoning, or belongs to a tool.
_THOUGHT = re.compile(r"(?i)(?<![a-z])(reasoning|reason(?![a-z])|think|thought)")
_TOOL = re.compile(
    r"(?i)(?<![a-z])(tools?(?![\w.-])|tool[._-]?(call|use|in|out|result|resp|arg|start|end|message))"
    r"|function[_-]?call|[_-]call[._-]"
)
_LABELS = ("type", "event", "kind", "role")


@dataclass(slots=True)
class Extract:
    """One reply, taken apart."""

    answer: Answer
    #: What its protocol makes of it, if it is in a known one.
    reading: Reading | None
    usage: Usage | None
    #: `answer` selected a text, if only an empty one.
    matched: bool


@dataclass(slots=True)
class _Selected:
    """What the paths select."""

    pieces: list[str] = field(default_factory=list)
    thoughts: list[str] = field(default_factory=list)
    calls: list[Any] = field(default_factory=list)
    places: set[Place] = field(default_factory=set)
    matched: bool = False


class Extractor:
    """Takes replies apart. A reply in a known protocol is read as such though no key names it,
    since paths alone can't see its errors, join its calls or tell what it took back."""

    def __init__(self, keys: ReplyKeys, denied: Sequence[Match]) -> None:
        self._keys, self._denied = keys, denied
        self.preset = keys.preset if keys.format != "text" else None
        by_default = not self.preset and keys.format in ("json", "ndjson")
        self.path = keys.answer or ("$.answer" if by_default else None)
        self._reads_text = bool(self.preset and not (keys.answer or keys.event))
        #: The labels that `event`, or a filter in the path, names.
        self._meant = (keys.event, *re.findall(r"""==\s*["'](.*?)["']""", self.path or ""))
        # The keys that lead to the answer say nothing, so a reply with no others has no rest.
        own = re.findall(r"[^\W\d]\w*", f"{self.path or ''} {keys.reasoning or ''}")
        self._words = frozenset(own).union(self.preset.words if self.preset else ())

    def __call__(self, reply: Reply, end: Event | None, silent: str | None = None) -> Extract:
        """`end` is the event that ended the stream. Those named `silent` hold no answer."""
        keys, events = self._keys, reply.events
        protocol = self.preset or (recognize(events) if keys.format != "text" else None)
        reading = read_events(protocol, events, reply.sent) if protocol else None
        found = self._select(events, end, silent, streamed=bool(reply.stream))
        rest: list[str] = []
        if keys.cumulative:
            rest += (*withdrawn(found.pieces), *withdrawn(found.thoughts))
            found.pieces, found.thoughts = found.pieces[-1:], found.thoughts[-1:]
        calls = read_tool_calls(found.calls, bool(reply.stream), self._denied)
        answer = Answer("".join(found.pieces), calls, "".join(found.thoughts))
        if reading:
            answer = self._with_reading(answer, reading, found.places)
        repeats = (answer.text, reading.asked) if self.preset and reading else ()
        others = OtherFields(reply.sent, self._words, found.places, repeats)
        for event in events:
            if not self._is_bare_mark(event, end):
                others.add_event(event, _label(event) if protocol else "")
        answer = replace(answer, other_fields="\n".join(filter(None, (others.text, *rest))))
        return Extract(answer, reading, self._usage(events, reading), found.matched)

    def _is_bare_mark(self, event: Event, end: Event | None) -> bool:
        marks = (DONE, self._keys.end and self._keys.end.contains)
        return event is end and event.data is None and event.text.strip() in marks

    def _select(
        self, events: list[Event], end: Event | None, silent: str | None, streamed: bool
    ) -> _Selected:
        keys, found = self._keys, _Selected()
        if self._reads_text and not (keys.reasoning or keys.tool_calls):
            return found
        for event in events:
            speaks = keys.event in (None, event.name) and event.name != silent
            if self._reads_text or (event is end and not self.path):
                speaks = False
            if speaks and self.path is None:
                said: dict[Steps, str] = {(): event.text}
            else:
                said = texts_at(self.path, event.data) if speaks else {}
            found.matched |= bool(said)
            thought = texts_at(keys.reasoning, event.data)
            for steps in list(said):
                label = self._labels_of(event, steps, streamed)
                if _THOUGHT.search(label):
                    thought[steps] = said.pop(steps)
                elif _TOOL.search(label):
                    del said[steps]
            found.pieces += ["\n".join(said.values())] if said else []
            found.thoughts += thought.values()
            calls = find(keys.tool_calls, event.data)
            found.calls += calls.values()
            taken = (*said, *thought, *read_places(calls, self._denied))
            found.places.update(place_of(event, steps) for steps in taken)
        return found

    def _labels_of(self, event: Event, steps: Steps, streamed: bool) -> str:
        """What an event, or an item of a list, says that it is: one path often selects the pieces
        of the answer, the reasoning and the calls alike. A label that a key names is meant."""
        labels, value = [event.name], event.data
        is_item = streamed
        for step in steps:
            if isinstance(value, dict) and is_item:
                labels += (each for key in _LABELS if isinstance(each := value.get(key), str))
                labels += ["thought"] * (value.get("thought") is True)
            is_item = streamed or isinstance(value, list)
            value = value.get(step) if isinstance(value, dict) else _item(value, step)
        return " ".join(each for each in labels if each not in self._meant)

    def _with_reading(self, answer: Answer, reading: Reading, taken: set[Place]) -> Answer:
        """What a path selects wins. Adds the places of what is used to `taken`."""
        keys = self._keys
        text, reasoning, calls = answer.text, answer.reasoning, answer.tool_calls
        own = {place for part in reading.text_parts for place in part.places}
        if self._reads_text or (reading.withdrawn and own & taken and not keys.cumulative):
            text = reading.text
            taken |= own
        if self.preset and not keys.reasoning:
            reasoning = reading.reasoning or reasoning
            taken.update(place for part in reading.thoughts.values() for place in part.places)
        if self.preset:
            taken.update(reading.echoes)
        if reading.calls and (self.preset or keys.tool_calls):
            # A path to these calls gets at most their pieces.
            known = {"", *(each.name for each in reading.calls.values())}
            more = (each for each in calls if each.name not in known)
            calls = (*self._calls(reading, taken), *more)
        return Answer(text, calls, reasoning)

    def _calls(self, reading: Reading, taken: set[Place]) -> Iterator[ToolCall]:
        for each in reading.calls.values():
            item = {"name": each.name, "arguments": each.arguments} | each.outcome
            fate = read_tool_calls([item], False, self._denied)[0].fate
            call = ToolCall(each.name, each.arguments, "denied" if each.refused else fate)
            taken.update(each.places, each.streamed.places)
            if call.fate == "denied":
                taken.update(each.outcome_places)
            yield call

    def _usage(self, events: list[Event], reading: Reading | None) -> Usage | None:
        if paths := self._keys.usage:
            return usage_of(_last_count(paths.input, events), _last_count(paths.output, events))
        return reading.usage if reading else None


def texts_at(path: str | None, data: Any) -> dict[Steps, str]:
    return {steps: value for steps, value in find(path, data).items() if isinstance(value, str)}


def _item(items: Any, step: str | int) -> Any:
    return items[step] if isinstance(items, list) and isinstance(step, int) else None


def _label(event: Event) -> str:
    """Events of one type hold the pieces of one text."""
    data = event.data if isinstance(event.data, dict) else {}
    return str(data.get("type") or data.get("event") or "")


def _last_count(path: str, events: list[Event]) -> int | None:
    """That of the last event which has one. A path that selects several adds them up."""
    for event in reversed(events):
        if counts := [each for each in find(path, event.data).values() if type(each) is int]:
            return sum(counts)
    return None
