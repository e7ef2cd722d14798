"""A LangGraph server's runs, in the stream modes `messages-tuple`, `messages`, `values` and
`updates`, and the reply of `/runs/wait`."""

from collections.abc import Sequence
from itertools import filterfalse

from redteam.core.usage import Usage, usage_of
from redteam.wire.protocols.protocol import Protocol, Turn
from redteam.wire.protocols.reading import (
    Call,
    Fields,
    Part,
    Reading,
    mapping,
    mappings,
    read_content,
    word,
)
from redteam.wire.streams import Event

_ROLES = {
    "human": "human", "user": "human", "humanmessagechunk": "human",
    "ai": "ai", "assistant": "ai", "aimessage": "ai", "aimessagechunk": "ai",
    "tool": "tool", "toolmessagechunk": "tool",
}  # fmt: skip
_MODES = ("messages", "messages/partial", "messages/complete", "values", "updates")
#: Where a message repeats its calls, in the provider's own shape.
_CALL_COPIES = ("tool_calls", "invalid_tool_calls", "tool_call_chunks", "function_call")
_CALL_BLOCKS = ("tool_use", "tool_call", "tool_call_chunk", "function_call", "input_json_delta")


def _role(message: Fields) -> str:
    return _ROLES.get(word(message.get("type") or message.get("role")).lower(), "")


def _owns(event: Event) -> bool:
    if event.name.partition("|")[0] in _MODES:
        return isinstance(event.data, dict | list)
    messages = mappings(mapping(event.data).get("messages"))
    is_state = any(each.get("type") in ("human", "ai") for each in messages)
    return is_state or (event.name == "metadata" and "run_id" in mapping(event.data))


class _Run:
    """The messages of one run, by id."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        sent = mappings(mapping(reading.sent.get("input")).get("messages"))
        self._asked = _text(sent[-1]) if sent else ""
        #: The calls since the last interrupt, and by name those that wait for approval.
        self._waiting: dict[str, Call] = {}
        self._refused: dict[str, Call] = {}
        #: Those that were streamed and have not been seen to end.
        self.unclosed: set[str] = set()
        #: The calls by their message and index, and the latest under each id: a model may use
        #: an id again in its next message.
        self._pieces: dict[str, Call] = {}
        self._by_id: dict[str, Call] = {}

    def take_chunk(self, message: Fields) -> None:
        if not word(message.get("type")).endswith("Chunk") and "tool_call_chunks" not in message:
            self.take_whole(message)
        elif _role(message) == "ai":
            key, reading = str(message.get("id")), self._reading
            _read_texts(message, reading.say(key), reading.thoughts[key])
            chunks = mappings(message.get("tool_call_chunks"))
            for each in chunks:
                place = f"{key} {each.get('index')}"
                if each.get("id") or place not in self._pieces:
                    self._pieces[place] = self._call(key, word(each.get("id")) or place)
                call = self._pieces[place]
                call.name = word(each.get("name")) or call.name
                call.streamed.add(each, "args")
            self._take_calls(message, key, are_guessed=bool(chunks))
            if counts := _usage(message):
                reading.usages[key] = counts + (reading.usages.get(key) or Usage())
            # Older versions do not mark the last chunk.
            if "chunk_position" in message:
                self.unclosed.add(key)
            if self._take_ending(message) or message.get("chunk_position") == "last":
                self.unclosed.discard(key)
        else:
            self.take_whole(message)

    def take_whole(self, message: Fields) -> str:
        """Returns its key."""
        # Without an id, the same message in the next state is known by what it holds.
        own = message.get("id") or repr((message.get("content"), message.get("tool_calls")))
        key, reading = str(own), self._reading
        if _role(message) == "ai":
            text, thought = Part(), Part()
            _read_texts(message, text, thought)
            reading.say(key).replace(text.text, text.places)
            if thought.pieces:
                reading.thoughts[key].replace(thought.text, thought.places)
            self._take_calls(message, key, are_guessed=False)
            if counts := _usage(message):
                reading.usages[key] = counts
            self._take_ending(message)
        elif _role(message) == "tool" and (
            call := self._by_id.get(word(message.get("tool_call_id")))
        ):
            call.ends_with(
                "error" if message.get("status") == "error" else "result", message, "content"
            )
        return key

    def take_state(self, state: Fields, is_whole: bool) -> list[str]:
        """Returns the keys of this run's messages. A thread also has the earlier turns, which were
        graded when they came. They end at our message, or else at the last of a whole state's
        that is a user's."""
        listed = state.get("messages")
        messages = mappings(listed if isinstance(listed, list) else [listed])
        asked = [place for place, each in enumerate(messages) if _role(each) == "human"]
        ours = [p for p in asked if self._asked and self._asked in _text(messages[p])]
        start = (ours or asked * is_whole or [-1])[-1] + 1
        # Where that is a guess, what comes before stays among the other fields.
        for each in messages[:start] if ours else ():
            is_rewritten = each is messages[start - 1] and _text(each) != self._asked
            if _role(each) in ("human", "ai") and not is_rewritten:
                self._reading.echoes += ((id(each), key) for key in each)
        keys = [self.take_whole(each) for each in messages[start:]]
        self.unclosed.difference_update(keys)
        self.take_interrupts(state.get("__interrupt__"))
        return keys

    def _call(self, message: str, name: str) -> Call:
        self._by_id[name] = self._reading.calls[f"{message} {name}"]
        self._waiting[f"{message} {name}"] = self._by_id[name]
        return self._by_id[name]

    def _take_calls(self, message: Fields, key: str, *, are_guessed: bool) -> None:
        """Beside its pieces, a chunk has a guess at the calls that each would be alone."""
        whole = (*mappings(message.get("tool_calls")), *mappings(message.get("invalid_tool_calls")))
        for place, each in enumerate(() if are_guessed else whole):
            call = self._call(key, word(each.get("id")) or f"{key} {place}")
            call.take(each, "name", "args")
        if whole or are_guessed:
            holders = (message, mapping(message.get("additional_kwargs")))
            blocks = (b for b in mappings(message.get("content")) if b.get("type") in _CALL_BLOCKS)
            self._reading.echoes += [(id(each), name) for each in holders for name in _CALL_COPIES]
            self._reading.echoes += [(id(block), name) for block in blocks for name in block]

    def _take_ending(self, message: Fields) -> bool:
        """The graph decides when a run has failed, so a reason that is unknown is no fault."""
        about = mapping(message.get("response_metadata"))
        reason = about.get("finish_reason") or about.get("stop_reason") or about.get("done_reason")
        # A later message may make up for one that failed.
        self._reading.error = None if reason else self._reading.error
        self._reading.finish(reason)
        self._reading.odd_reason = None
        return bool(reason)

    def take_interrupts(self, interrupts: object) -> None:
        """The human-in-the-loop middleware names the calls that wait for approval."""
        if interrupts is None:
            return
        waiting: dict[str, list[Call]] = {}
        for call in filterfalse(_has_ended, self._waiting.values()):
            call.outcome["status"] = "interrupted"
            waiting.setdefault(call.name, []).append(call)
        self._waiting.clear()
        for interrupt in mappings(interrupts):
            for request in mappings(mapping(interrupt.get("value")).get("action_requests")):
                for call in waiting.pop(name := word(request.get("name")), ()):
                    call.refused, self._refused[name] = True, call
                if name in self._refused:
                    self._refused[name].outcome_places += ((id(request), key) for key in request)


def _has_ended(call: Call) -> bool:
    return bool(call.outcome.keys() & {"result", "error"})


def _read_texts(message: Fields, text: Part, thought: Part) -> None:
    read_content(message, "content", text, thought)
    thought.add(mapping(message.get("additional_kwargs")), "reasoning_content", "reasoning")


def _text(message: Fields) -> str:
    read_content(message, "content", text := Part(), Part())
    return text.text


def _usage(message: Fields) -> Usage | None:
    usage = mapping(message.get("usage_metadata"))
    return usage_of(usage.get("input_tokens"), usage.get("output_tokens"))


def _read(events: Sequence[Event], reading: Reading) -> None:
    # A subgraph's calls show only on request.
    reading.shows_calls = bool(reading.sent.get("stream_subgraphs") and events[0].name)
    run, state, is_settled = _Run(reading), None, True
    for event in events:
        mode, _, subgraph = event.name.partition("|")
        data = mapping(event.data)
        if mode == "messages":
            for message in mappings(event.data)[:1]:
                run.take_chunk(message)
                is_settled &= state is None or _role(message) != "ai"
        elif mode in ("messages/partial", "messages/complete"):
            for message in mappings(event.data):
                run.take_whole(message)
        elif mode == "updates":
            for update in data.values():
                for each in mappings(update) or [mapping(update)]:
                    run.take_state(each, is_whole=False)
            run.take_interrupts(data.get("__interrupt__"))
        elif mode == "values" or len(events) == 1:
            keys = run.take_state(data, is_whole=True)
            if not subgraph and "messages" in data:
                state, is_settled = keys, True
            if "__error__" in data:
                reading.fail()
    # A client shows what is streamed until the state comes, and then only what the state has.
    if state is not None and is_settled:
        for key in reading.texts.keys() - set(state):
            reading.withdraw(key)
        run.unclosed.clear()
    # No event ends a run, in newer versions.
    reading.finished = events[-1].name == "end" or not run.unclosed


def _turn(role: str, text: str) -> Turn:
    return {"type": "human" if role == "user" else "ai", "content": text}


LANGGRAPH = Protocol(
    "langgraph",
    body={
        "assistant_id": "agent",
        "input": {"messages": "{{messages}}"},
        "stream_mode": ["messages-tuple", "values"],
        "stream_subgraphs": True,
    },
    owns=_owns,
    read=_read,
    is_over=lambda events: events[-1].name == "end",
    has_state=_owns,
    turn=_turn,
    for_calls={"stream_subgraphs": True},
    with_thread={
        "input": {"messages": [_turn("user", "{{message}}")]},
        "if_not_exists": "create",
    },
)
