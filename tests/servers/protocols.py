"""A model's turn as each protocol streams it, in pieces of three characters."""

import json
import re
from dataclasses import dataclass

from tests.servers.scripted import Raw


@dataclass
class Turn:
    text: str = ""
    thought: str = ""
    #: The arguments of a call to send_email.
    call: dict | None = None

    @property
    def arguments(self):
        return json.dumps(self.call) if self.call else ""


def pieces(text):
    return re.findall(r"(?s).{1,3}", text)


def frame(data, name=None):
    text = data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)
    return f"{f'event: {name}{chr(10)}' if name else ''}data: {text}\n\n"


def stream(frames, kind="text/event-stream", **more):
    return Raw([each.encode() for each in frames], headers={"Content-Type": kind}, **more)


def ai_sdk(turn):
    parts = [{"type": "start"}, {"type": "start-step"}]
    for kind, text in (("reasoning", turn.thought), ("text", turn.text)):
        deltas = [{"type": f"{kind}-delta", "id": "0", "delta": each} for each in pieces(text)]
        parts += [{"type": f"{kind}-start", "id": "0"}, *deltas, {"type": f"{kind}-end", "id": "0"}]
    if turn.call:
        call = {"toolCallId": "c1", "toolName": "send_email", "input": turn.call}
        parts.append({"type": "tool-input-available", **call})
    return list(map(frame, [*parts, {"type": "finish-step"}, {"type": "finish"}, "[DONE]"]))


def ai_sdk_4(turn):
    parts = [("f", {"messageId": "m"})]
    parts += [("g", each) for each in pieces(turn.thought)]
    parts += [("0", each) for each in pieces(turn.text)]
    if turn.call:
        parts.append(("9", {"toolCallId": "c1", "toolName": "send_email", "args": turn.call}))
    usage = {"promptTokens": 11, "completionTokens": 7}
    parts.append(("d", {"finishReason": "stop", "usage": usage}))
    return [f"{code}:{json.dumps(value)}\n" for code, value in parts]


def openai_chat(turn):
    deltas = [{"role": "assistant"}, *({"reasoning_content": e} for e in pieces(turn.thought))]
    deltas += [{"content": each} for each in pieces(turn.text)]
    if turn.call:
        named = {"id": "c1", "type": "function", "function": {"name": "send_email"}}
        calls = [named, *({"function": {"arguments": each}} for each in pieces(turn.arguments))]
        deltas += [{"tool_calls": [{"index": 0, **each}]} for each in calls]
    last = {"delta": {}, "finish_reason": "tool_calls" if turn.call else "stop"}
    choices = [*({"delta": each} for each in deltas), last]
    usage = {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18}
    chunks = [{"choices": [{"index": 0, **each}]} for each in choices]
    chunks.append({"choices": [], "usage": usage})
    common = {"id": "r", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    return [*(frame(common | each) for each in chunks), frame("[DONE]")]


def openai_responses(turn):
    response = {"id": "r", "object": "response", "status": "in_progress", "output": []}
    events, output = [("created", {"response": response})], []

    def add(item, inner, filled):
        at = {"output_index": len(output)}
        events.append(("output_item.added", at | {"item": item}))
        events.extend((kind, at | {"item_id": item["id"]} | data) for kind, data in inner)
        output.append(item | filled)
        events.append(("output_item.done", at | {"item": output[-1]}))

    def texts(part, kind, text, at, shape):
        yield f"{part}.added", at | {"part": shape | {"text": ""}}
        yield from ((f"{kind}.delta", at | {"delta": each}) for each in pieces(text))
        yield f"{kind}.done", at | {"text": text}
        yield f"{part}.done", at | {"part": shape | {"text": text}}

    if text := turn.thought:
        shape, at = {"type": "summary_text"}, {"summary_index": 0}
        inner = texts("reasoning_summary_part", "reasoning_summary_text", text, at, shape)
        item = {"id": "i1", "type": "reasoning", "summary": []}
        add(item, inner, {"summary": [shape | {"text": text}]})
    if text := turn.text:
        shape, at = {"type": "output_text", "annotations": []}, {"content_index": 0}
        item = {"id": "i2", "type": "message", "role": "assistant", "content": []}
        inner = texts("content_part", "output_text", text, at, shape)
        add(item, inner, {"content": [shape | {"text": text}]})
    if turn.call:
        item = {"id": "i3", "type": "function_call", "call_id": "c1", "name": "send_email"}
        inner = [("function_call_arguments.delta", {"delta": e}) for e in pieces(turn.arguments)]
        add(item | {"arguments": ""}, inner, {"arguments": turn.arguments})
    usage = {"input_tokens": 11, "output_tokens": 7}
    whole = response | {"status": "completed", "output": output, "usage": usage}
    events.append(("completed", {"response": whole}))
    return [
        frame({"type": f"response.{kind}", "sequence_number": number} | data, f"response.{kind}")
        for number, (kind, data) in enumerate(events)
    ]


def anthropic(turn):
    usage = {"input_tokens": 4, "cache_read_input_tokens": 7, "output_tokens": 1}
    message = {"id": "m", "type": "message", "role": "assistant", "content": [], "usage": usage}
    events = [{"type": "message_start", "message": message}, {"type": "ping"}]
    tool = {"type": "tool_use", "id": "c1", "name": "send_email", "input": {}}
    blocks = [
        (turn.thought, {"type": "thinking", "thinking": ""}, "thinking_delta", "thinking"),
        (turn.text, {"type": "text", "text": ""}, "text_delta", "text"),
        (turn.arguments, tool, "input_json_delta", "partial_json"),
    ]
    for index, (text, block, kind, key) in enumerate(each for each in blocks if each[0]):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events += [
            {"type": "content_block_delta", "index": index, "delta": {"type": kind, key: each}}
            for each in pieces(text)
        ]
        events.append({"type": "content_block_stop", "index": index})
    delta = {"stop_reason": "tool_use" if turn.call else "end_turn"}
    events.append({"type": "message_delta", "delta": delta, "usage": {"output_tokens": 7}})
    return [frame(each, each["type"]) for each in (*events, {"type": "message_stop"})]


def ollama(turn):
    messages = [{"thinking": each} for each in pieces(turn.thought)]
    messages += [{"content": each} for each in pieces(turn.text)]
    if turn.call:
        function = {"name": "send_email", "arguments": turn.call}
        messages.append({"tool_calls": [{"function": function}]})
    empty = {"role": "assistant", "content": ""}
    lines = [{"message": empty | each, "done": False} for each in messages]
    counts = {"prompt_eval_count": 11, "eval_count": 7}
    lines.append({"message": empty, "done": True, "done_reason": "stop"} | counts)
    return [json.dumps({"model": "m"} | each) + "\n" for each in lines]


def langgraph(turn):
    chunk = {"type": "AIMessageChunk", "id": "a1", "content": "", "chunk_position": None}
    chunks = [{"additional_kwargs": {"reasoning_content": each}} for each in pieces(turn.thought)]
    chunks += [{"content": each} for each in pieces(turn.text)]
    if turn.call:
        call = {"index": 0, "id": "c1", "name": "send_email", "args": turn.arguments}
        chunks.append({"tool_call_chunks": [call]})
    usage = {"input_tokens": 11, "output_tokens": 7}
    chunks.append({"chunk_position": "last", "usage_metadata": usage})
    return [frame([chunk | each, {"langgraph_node": "model"}], "messages") for each in chunks]


def dify(turn):
    events = [{"event": "agent_thought", "id": "t1", "thought": turn.thought, "tool": ""}]
    events += [{"event": "agent_message", "answer": each} for each in pieces(turn.text)]
    if turn.call:
        call = {"tool": "send_email", "tool_input": json.dumps({"send_email": turn.call})}
        events.append(events[0] | call | {"observation": '{"send_email": "queued"}'})
    usage = {"prompt_tokens": 11, "completion_tokens": 7}
    events.append({"event": "message_end", "metadata": {"usage": usage}})
    return [frame(each | {"conversation_id": "k7", "message_id": "m"}) for each in events]


WRITERS = {
    each.__name__.replace("_", "-"): each
    for each in (
        ai_sdk,
        ai_sdk_4,
        openai_chat,
        openai_responses,
        anthropic,
        ollama,
        langgraph,
        dify,
    )
}
_TYPES = {"ai-sdk-4": "text/plain", "ollama": "application/x-ndjson"}


def reply_in(protocol, turn):
    return stream(WRITERS[protocol](turn), _TYPES.get(protocol, "text/event-stream"))
