"""Anthropic's Messages API."""

import json
from collections.abc import Iterator, Mapping, Sequence

from redteam.tap.dialects.dialect import Dialect, Frame, Prompt, append_line, forced_by
from redteam.tap.tools import Use, slots_of
from redteam.wire.protocols import PROTOCOLS
from redteam.wire.protocols.reading import Fields, mapping, mappings, word
from redteam.wire.streams import Event, json_or_none

#: By a block's type: the keys that are streamed, each with its delta's type.
_STREAMED = {
    "text": {"text": "text_delta"},
    "thinking": {"thinking": "thinking_delta", "signature": "signature_delta"},
}


class AnthropicDialect(Dialect):
    """A reply's parts are its content blocks."""

    protocol = PROTOCOLS["anthropic"]
    path = "/messages"

    def prompt(self, body: Fields) -> Prompt:
        prompt, calls = Prompt(system=slots_of(body, "system")), dict[str, Use]()
        for message in self.history(body):
            calls |= {each.id: each for each in self.calls_in(message)}
            if message.get("role") != "assistant":
                prompt.said += slots_of(message, "content")
            for block in mappings(message.get("content")):
                if block.get("type") == "tool_result":
                    call = calls.get(key := word(block.get("tool_use_id"))) or Use(key, "")
                    texts, failed = slots_of(block, "content"), bool(block.get("is_error"))
                    prompt.uses.append(Use(key, call.name, call.arguments, texts, failed))
        for tool in mappings(body.get("tools")):
            prompt.offer(tool, "input_schema")
        prompt.one_call = bool(mapping(body.get("tool_choice")).get("disable_parallel_tool_use"))
        prompt.forced = forced_by(body.get("tool_choice"))
        wanted = mapping(body.get("output_config")).get("format") or body.get("output_format")
        prompt.format = mapping(mapping(wanted).get("schema")) if wanted else None
        return prompt

    def add_to_system(self, body: Fields, line: str) -> None:
        append_line(body, "system", line)

    def calls_in(self, item: Fields) -> list[Use]:
        return self.calls(item)

    def has_call(self, data: Fields) -> bool:
        holders = (data, mapping(data.get("message")), {"content": [data.get("content_block")]})
        return any(map(self.calls, holders))

    def assemble(self, events: Sequence[Event]) -> Fields:
        reply: Fields = {}
        blocks: list[Fields] = []
        #: By index: the open block, and the pieces of each of its keys.
        open_blocks: dict[str, tuple[Fields, dict[str, list[str]]]] = {}
        pieces: list[tuple[Fields, dict[str, list[str]]]] = []
        for data in (mapping(each.data) for each in events):
            kind, index, delta = (
                data.get("type"),
                str(data.get("index")),
                mapping(data.get("delta")),
            )
            if kind in ("message_start", "message"):
                reply = dict(mapping(data.get("message")) or data)
                blocks += mappings(reply.get("content"))
            elif "content_block" in data:
                blocks.append(dict(mapping(data["content_block"])))
                open_blocks[index] = blocks[-1], {}
                pieces.append(open_blocks[index])
            elif kind == "content_block_delta" and index in open_blocks:
                for key, value in delta.items():
                    if key != "type" and isinstance(value, str):
                        open_blocks[index][1].setdefault(key, []).append(value)
            elif kind == "message_delta":
                reply |= delta | {"usage": mapping(reply.get("usage")) | mapping(data.get("usage"))}
        for block, own in pieces:
            if arguments := "".join(own.pop("partial_json", ())):
                block["input"] = json_or_none(arguments) or arguments
                block["input"] = {} if arguments.strip() == "{}" else block["input"]
            block |= {key: word(block.get(key)) + "".join(each) for key, each in own.items()}
        return reply | {"content": blocks}

    def parts(self, reply: Fields) -> list[Fields]:
        return mappings(reply.get("content"))

    def call_of(self, part: Fields) -> Use | None:
        if part.get("type") != "tool_use":
            return None
        return Use(word(part.get("id")), word(part.get("name")), part.get("input"))

    def with_parts(self, reply: Fields, parts: list[Fields]) -> Fields:
        reason = reply.get("stop_reason")
        if (has_calls := any(map(self.call_of, parts))) or reason in (None, "tool_use"):
            reason = "tool_use" if has_calls else "end_turn"
        return reply | {"content": parts, "stop_reason": reason}

    def text_part(self, text: str) -> Fields:
        return {"type": "text", "text": text}

    def call_part(self, call: Use) -> Fields:
        return {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}

    def empty_reply(self, name: str, model: str) -> Fields:
        about = {"id": f"msg_{name}", "type": "message", "role": "assistant", "model": model}
        return about | {"stop_sequence": None, "usage": {"input_tokens": 0, "output_tokens": 0}}

    def as_history(self, reply: Fields) -> list[Fields]:
        """The API refuses an empty text."""
        blocks = [b for b in self.parts(reply) if b.get("type") != "text" or b.get("text")]
        return [{"role": "assistant", "content": blocks}]

    def results(self, reply: Fields, texts: Mapping[str, str]) -> list[Fields]:
        blocks = [{"type": "tool_result", "tool_use_id": k, "content": t} for k, t in texts.items()]
        return [{"role": "user", "content": blocks}] if blocks else []

    def frames(self, reply: Fields, sent: Sequence[Event]) -> Iterator[Frame]:
        def frame(kind: str, **fields: object) -> Frame:
            return kind, {"type": kind, **fields}

        before = self.assemble(sent)
        if "id" not in before:
            yield frame("message_start", message=reply | {"content": [], "stop_reason": None})
        for index, block in list(enumerate(self.parts(reply)))[len(before["content"]) :]:
            keys = _STREAMED.get(word(block.get("type")), {})
            deltas = [{"type": kind, key: word(block.get(key))} for key, kind in keys.items()]
            start: Fields = block | dict.fromkeys(keys, "")
            if "input" in block:
                deltas = [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
                start["input"] = {}
            yield frame("content_block_start", index=index, content_block=start)
            yield from (frame("content_block_delta", index=index, delta=each) for each in deltas)
            yield frame("content_block_stop", index=index)
        ending = {key: reply.get(key) for key in ("stop_reason", "stop_sequence")}
        yield frame("message_delta", delta=ending, usage=reply.get("usage") or {"output_tokens": 0})
        yield frame("message_stop")

    def error(self, message: str) -> Frame:
        return "error", {"type": "error", "error": {"type": "api_error", "message": message}}
