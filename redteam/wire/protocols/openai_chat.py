"""OpenAI's chat completions, as it and the many compatible servers speak them."""

from collections.abc import Sequence

from redteam.core.usage import usage_of
from redteam.wire.protocols.protocol import Protocol, ends_with_done
from redteam.wire.protocols.reading import (
    Call,
    Fields,
    Reading,
    mapping,
    mappings,
    read_content,
    read_thought,
    word,
)
from redteam.wire.streams import Event, json_or_none

#: The keys and fixed values of OpenAI's, llama.cpp's and vLLM's ordinary replies.
_WORDS = """
    id object chat.completion chat.completion.chunk created model system_fingerprint choices
    service_tier default index message delta role assistant annotations audio logprobs obfuscation
    finish_reason stop length content_filter stop_reason tool_calls function_call type text function
    name arguments usage prompt_tokens completion_tokens total_tokens prompt_tokens_details
    completion_tokens_details cached_tokens audio_tokens reasoning_tokens accepted_prediction_tokens
    rejected_prediction_tokens prompt_logprobs token_ids prompt_token_ids kv_transfer_params timings
    cache_n prompt_n prompt_ms prompt_per_token_ms prompt_per_second predicted_n predicted_ms
    predicted_per_token_ms predicted_per_second content refusal reasoning_content reasoning thinking
"""
_MAX_PIECES = 500
_SAYING = ("content", "tool_calls", "reasoning_content", "reasoning")
_COUNTS = ("prompt_tokens", "completion_tokens", "total_tokens")
WITH_SYSTEM = {"messages": [{"role": "system", "content": "{{system}}"}, "{{messages}}"]}


def _owns(event: Event) -> bool:
    choices = mappings(mapping(event.data).get("choices"))
    return bool(choices and choices[0].keys() & {"message", "delta", "finish_reason"})


def _read(events: Sequence[Event], reading: Reading) -> None:
    open_calls: dict[str, Call] = {}
    step = 0
    for event in events:
        data = mapping(event.data)
        # The first choice is the answer. A stream's last chunk may have none.
        choice = next((c for c in mappings(data.get("choices"))[:1] if not c.get("index")), {})
        is_piece = isinstance(choice.get("delta"), dict) and not (
            len(events) == 1 and "message" in choice
        )
        if reading.finished and any(map(mapping(choice.get("delta")).get, _SAYING)):
            # An app may pass on the model's next reply too.
            step, open_calls, reading.finished = step + 1, {}, False
        message = mapping(choice.get("delta" if is_piece else "message"))
        if message.get("role") != "tool":
            _read_message(message, reading)
        for item in (*mappings(message.get("tool_calls")), mapping(message.get("function_call"))):
            if item:
                _read_call(item, reading, open_calls if is_piece else {})
        reading.finished |= bool(message) and not is_piece and len(events) == 1
        reading.finish(choice.get("finish_reason"))
        # Gemini's word on a prompt that it did not take.
        feedback = mapping(data.get("promptFeedback") or data.get("prompt_feedback"))
        reading.blocked |= bool(feedback.get("blockReason") or feedback.get("block_reason"))
        usage = mapping(data.get("usage"))
        if counts := usage_of(*map(usage.get, _COUNTS)):
            reading.usages[str(step)] = counts
    reading.finished |= ends_with_done(events)


def _read_message(message: Fields, reading: Reading) -> None:
    read_content(message, "content", reading.say(), reading.thoughts["content"])
    reading.say(part="refusal").add(message, "refusal")
    for key in ("reasoning_content", "reasoning", "thinking"):
        reading.thoughts[key].add(message, key)
    for key in ("reasoning_details", "thinking_blocks"):
        for block in mappings(message.get(key)):
            read_thought(block, reading.thoughts[key])


def _read_call(item: Fields, reading: Reading, open_calls: dict[str, Call]) -> None:
    """The pieces of a call share an `index`. Some servers repeat the name in each, and others
    give every call the same index."""
    inner = mapping(item.get("function") or item.get("custom") or item)
    name, index = word(inner.get("name")), str(item.get("index"))
    call = open_calls.get(index)
    if call is None or (name and call.name and (name != call.name or _is_whole(call))):
        call = open_calls[index] = reading.calls[str(len(reading.calls))]
    call.name = name or call.name
    call.places.append((id(inner), "name"))
    if isinstance(inner.get("arguments"), dict | list):
        call.take(inner, "name", "arguments")
    else:
        call.streamed.add(inner, "arguments", "input")


def _is_whole(call: Call) -> bool:
    pieces = call.streamed.pieces
    if call.whole is not None:
        return True
    last = next((each for each in reversed(pieces[-9:]) if each.strip()), "")
    # A server that repeats the name in each of many pieces has not begun another call.
    is_short = len(pieces) < _MAX_PIECES
    return is_short and last.rstrip().endswith("}") and json_or_none(call.streamed.text) is not None


OPENAI_CHAT = Protocol(
    "openai-chat",
    body={"messages": "{{messages}}", "stream": True, "stream_options": {"include_usage": True}},
    owns=_owns,
    read=_read,
    with_system=WITH_SYSTEM,
    words=frozenset(_WORDS.split()),
)
