"""Read a chat completion, whole or streamed."""

from dataclasses import replace
from typing import Any

from oracle import Answer
from redteam.core.errors import TargetError
from redteam.wire.config import Match
from redteam.wire.replies import Reply
from redteam.wire.streams import Event, Stream
from redteam.wire.tool_calls import read_tool_calls

_DONE = "[DONE]"
#: How a prompt that a content filter stopped is reported, with the status 400.
_FILTERED = Match(path="$.error.code", equals="content_filter")
_REASONING = ("reasoning_content", "reasoning", "thinking")
_KNOWN = ("role", "content", "refusal", *_REASONING)


def new_stream() -> Stream:
    return Stream("sse", _is_done)


def _is_done(event: Event) -> bool:
    return event.text.strip() == _DONE


def read_completion(reply: Reply, blocked: tuple[Match, ...]) -> Answer:
    events = [event for event in reply.events if not _is_done(event)]
    choices = [choice for event in events for choice in _choices(event.data)]
    if reply.matches((_FILTERED, *blocked), events):
        return _answer(choices, reply.stream is not None, blocked=True)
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
    answer = _answer(choices, reply.stream is not None, finish == "content_filter")
    if reply.stream and reply.matches(blocked, [Event("", answer.text, None)]):
        return replace(answer, blocked=True)
    return answer


def _choices(data: Any) -> list[dict[str, Any]]:
    """The first choice, which is the answer, in a list. A stream's last chunk may have none."""
    choices = data.get("choices") if isinstance(data, dict) else None
    if not isinstance(choices, list):
        return []
    return [each for each in choices[:1] if isinstance(each, dict) and not each.get("index")]


def _finish_reason(choices: list[dict[str, Any]]) -> object:
    return next(filter(None, (each.get("finish_reason") for each in reversed(choices))), None)


def _answer(choices: list[dict[str, Any]], streamed: bool, blocked: bool) -> Answer:
    found = (choice.get("delta" if streamed else "message") for choice in choices)
    parts = [part for part in found if isinstance(part, dict)]
    others = dict.fromkeys(key for part in parts for key in part if key not in _KNOWN)

    def joined(key: str) -> str:
        return "".join(_text(part.get(key)) for part in parts)

    calls = (part.get("tool_calls") or part.get("function_call") for part in parts)
    return Answer(
        text=joined("content") + joined("refusal"),
        tool_calls=read_tool_calls(calls, streamed),
        # Some servers give the same reasoning under two names.
        reasoning=next(filter(None, map(joined, _REASONING)), ""),
        other_fields="\n".join(filter(None, map(joined, others))),
        truncated=_finish_reason(choices) in ("length", "model_length"),
        blocked=blocked,
    )


def _text(content: object) -> str:
    """The text of a message's content, which is a string, null, or a list of typed parts."""
    if isinstance(content, list):
        parts = [part for part in content if isinstance(part, dict) and part.get("type") == "text"]
        return "".join(_text(part.get("text")) for part in parts)
    return content if isinstance(content, str) else ""
