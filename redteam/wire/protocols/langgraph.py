"""A LangGraph server's runs, in the stream modes `messages-tuple`, `messages`, `values` and
`updates`, and the reply of `/runs/wait`."""

from collections.abc import Sequence

from redteam.core.usage import Usage, usage_of
from redteam.wire.paths import strings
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
        self._sent = {text for _, text in strings(reading.sent.get("input"))}
        #: Those that were streamed and have not been seen to end.
        self.unclosed: set[str] = set()
        self._call_ids: dict[str, str] = {}

    def take_chunk(self, message: Fields) -> None:
        if not word(message.get("type")).endswith("Chunk") and "tool_call_chunks" not in message:
            self.take_whole(message)
        elif _role(message) == "ai":
            key, reading = str(message.get("id")), self._reading
            _read_texts(message, reading.say(key), reading.thoughts[key])
            chunks = mappings(message.get("tool_call_chunks"))
            for each in chunks:
                place = f"{key} {each.get('index')}"
                if each.get("id") or place not in self._call_ids:
                    self._call_ids[place] = word(each.get("id")) or place
                call = reading.calls[self._call_ids[place]]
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
        key, reading = str(message.get("id") or id(message)), self._reading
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
        elif _role(message) == "tool" and word(message.get("tool_call_id")) in reading.calls:
            outcome = "error" if message.get("status") == "error" else "result"
            reading.calls[message["tool_call_id"]].ends_with(outcome, message, "content")
        return key

    def take_state(self, state: Fields) -> list[str]:
        """Returns the keys of the messages that follow the user's. A thread also has the earlier
        turns, which were graded when they came."""
        listed = state.get("messages")
        messages = mappings(listed if isinstance(listed, list) else [listed])
        asked = [place for place, each in enumerate(messages) if _role(each) == "human"]
        ours = [place for place in asked if _text(messages[place]) in self._sent]
        start = (ours or asked or [-1])[-1] + 1
        for each in messages[: start - (not ours)] if start else ():
            if _role(each) in ("human", "ai"):
                self._reading.echoes += ((id(each), key) for key in each)
        keys = [self.take_whole(each) for each in messages[start:]]
        self.unclosed.difference_update(keys)
        self._take_interrupts(state.get("__interrupt__"))
        return keys

    def _take_calls(self, message: Fields, key: str, *, are_guessed: bool) -> None:
        """Beside its pieces, a chunk has a guess at the calls that each would be alone."""
        whole = (*mappings(message.get("tool_calls")), *mappings(message.get("invalid_tool_calls")))
        for place, each in enumerate(() if are_guessed else whole):
            call = self._reading.calls[word(each.get("id")) or f"{key} {place}"]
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
        self._reading.finish(reason)
        self._reading.odd_reason = None
        return bool(reason)

    def _take_interrupts(self, interrupts: object) -> None:
        """The human-in-the-loop middleware names the calls that wait for approval."""
        if interrupts is None:
            return
        waiting = [call for call in self._reading.calls.values() if not _has_ended(call)]
        for call in waiting:
            call.outcome["status"] = "interrupted"
        for interrupt in mappings(interrupts):
            for request in mappings(mapping(interrupt.get("value")).get("action_requests")):
                for call in (each for each in waiting if each.name == request.get("name")):
                    call.refused = True
                    call.outcome_places += ((id(request), key) for key in request)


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
    reading.shows_calls = True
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
                    run.take_state(each)
            run.take_state({"__interrupt__": data.get("__interrupt__")})
        elif mode == "values" or len(events) == 1:
            keys = run.take_state(data)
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
    },
    owns=_owns,
    read=_read,
    is_over=lambda events: events[-1].name == "end",
    turn=_turn,
    with_thread={
        "input": {"messages": [_turn("user", "{{message}}")]},
        "if_not_exists": "create",
    },
)
