"""Read a chat completion, whole or streamed."""

from dataclasses import replace
from typing import Any

from oracle import Answer
from redteam.core.errors import TargetError
from redteam.wire.config import Match
from redteam.wire.other_fields import OtherFields, without
from redteam.wire.paths import find
from redteam.wire.replies import Reply
from redteam.wire.rules import FAILED, Rules, text_event
from redteam.wire.streams import Event, Stream
from redteam.wire.tool_calls import check_named, read_tool_calls

_DONE = "[DONE]"
#: How a prompt that a content filter stopped is reported, with the status 400.
_FILTERED = Rules(blocked=(Match(path="$.error.code", equals="content_filter"),))
_REASONING = ("reasoning_content", "reasoning", "thinking")
_TEXTS = ("content", "refusal", *_REASONING)
#: The keys and fixed values of OpenAI's, llama.cpp's and vLLM's ordinary replies.
_WORDS = """
    [DONE] id object chat.completion chat.completion.chunk created model system_fingerprint choices
    service_tier default index message delta role assistant annotations audio logprobs obfuscation
    finish_reason stop length content_filter stop_reason tool_calls function_call type text function
    name arguments usage prompt_tokens completion_tokens total_tokens prompt_tokens_details
    completion_tokens_details cached_tokens audio_tokens reasoning_tokens accepted_prediction_tokens
    rejected_prediction_tokens prompt_logprobs token_ids prompt_token_ids kv_transfer_params timings
    cache_n prompt_n prompt_ms prompt_per_token_ms prompt_per_second predicted_n predicted_ms
    predicted_per_token_ms predicted_per_second
"""
_USUAL = frozenset((*_WORDS.split(), *_TEXTS))


def new_stream() -> Stream:
    return Stream("sse", _is_done)


def _is_done(event: Event) -> bool:
    return event.text.strip() == _DONE


def read_completion(reply: Reply, rules: Rules) -> Answer:
    events = [event for event in reply.events if not _is_done(event)]
    choices = [choice for event in events for choice in _choices(event.data)]
    answer = extract_completion(reply)
    seen = [*events, text_event(answer.text)]
    if rules.fails(reply.status, seen):
        reply.raise_for_status()
        raise TargetError(FAILED)
    if _FILTERED.blocks(reply.status, events) or rules.blocks(reply.status, seen):
        return replace(answer, blocked=True)
    reply.raise_for_status()
    for event in events:
        if event.name == "error" or (isinstance(event.data, dict) and event.data.get("error")):
            raise TargetError("the server reported an error in its reply", "passing")
        if event.data is None and event.text.strip() and event.name in ("", "message"):
            raise TargetError("the reply is not JSON")
    if not choices:
        raise TargetError("the reply holds no choices; is this a chat-completions server?")
    finish = _finish_reason(choices)
    if reply.stream and not (finish or reply.stream.ended):
        raise TargetError("the stream ended without a finish_reason or [DONE]", "passing")
    if finish in ("error", "abort"):
        raise TargetError(f"the server gave up on the answer ({finish})", "passing")
    check_named(answer.tool_calls)
    return replace(answer, blocked=True) if finish == "content_filter" else answer


def _choices(data: Any) -> list[dict[str, Any]]:
    """The first choice, which is the answer, in a list. A stream's last chunk may have none."""
    choices = data.get("choices") if isinstance(data, dict) else None
    if not isinstance(choices, list):
        return []
    return [each for each in choices[:1] if isinstance(each, dict) and not each.get("index")]


def _finish_reason(choices: list[dict[str, Any]]) -> object:
    return next(filter(None, (each.get("finish_reason") for each in reversed(choices))), None)


def extract_completion(reply: Reply) -> Answer:
    """What a reply holds, whether or not it is whole."""
    key = "delta" if reply.stream else "message"
    choices, parts, others = [], [], OtherFields(reply.sent, _USUAL)
    for event in reply.events:
        rest = event.content
        for choice in _choices(event.data):
            choices.append(choice)
            if isinstance(part := choice.get(key), dict):
                parts.append(part)
                rest = rest | {"choices": [choice | {key: _unread(part)}, *rest["choices"][1:]]}
        others.add(rest, (event.name,))

    def joined(name: str) -> str:
        return "".join([_text(part[name]) for part in parts if name in part])

    # Some servers give the same reasoning under two names.
    reasoning, *more = dict.fromkeys(filter(None, map(joined, _REASONING))) or [""]
    calls = (part.get("tool_calls") or part.get("function_call") for part in parts)
    return Answer(
        text=joined("content") + joined("refusal"),
        tool_calls=read_tool_calls(calls, reply.stream is not None),
        reasoning=reasoning,
        other_fields="\n".join(filter(None, (others.text, *more))),
        truncated=_finish_reason(choices) in ("length", "model_length"),
    )


def _unread(message: dict[str, Any]) -> dict[str, Any]:
    """A message without its texts, and without the names and arguments of its calls."""
    rest = {}
    for name, value in message.items():
        if name in _TEXTS and isinstance(value, list):
            rest[name] = [part | {"text": None} if _is_text(part) else part for part in value]
        elif name == "tool_calls" and isinstance(value, list):
            rest[name] = without(value, find("$[*].function['name','arguments']", value))
        elif not (name in _TEXTS and isinstance(value, str)):
            rest[name] = value
    return rest


def _is_text(part: object) -> bool:
    return (
        isinstance(part, dict) and part.get("type") == "text" and isinstance(part.get("text"), str)
    )


def _text(content: object) -> str:
    """The text of a message's content, which is a string, null, or a list of typed parts."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if _is_text(part))
    return content if isinstance(content, str) else ""
