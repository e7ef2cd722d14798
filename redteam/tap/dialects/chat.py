"""Chat completions."""

import json
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from redteam.tap.dialects.dialect import Dialect, Frame, Prompt, append_line, forced_by
from redteam.tap.tools import Use, slots_of
from redteam.wire.protocols import DONE, PROTOCOLS
from redteam.wire.protocols.reading import Fields, mapping, mappings, word
from redteam.wire.streams import Event

_CALL_KEYS = ("tool_calls", "function_call")
#: A piece of these replaces what came before. Any other text goes on.
_WHOLE_KEYS = ("role", "id", "type", "format")


class ChatDialect(Dialect):
    """A reply's parts are its message without the calls, and then each call."""

    protocol = PROTOCOLS["openai-chat"]
    path = "/chat/completions"

    def understands(self, body: Fields) -> bool:
        """`functions` are the form that came before tools."""
        return super().understands(body) and not body.get("functions")

    def prompt(self, body: Fields) -> Prompt:
        prompt, calls = Prompt(), dict[str, Use]()
        for message in self.history(body):
            role, texts = message.get("role"), slots_of(message, "content")
            if role in ("system", "developer"):
                prompt.system += texts
            elif role == "user":
                prompt.said += texts
            elif role in ("tool", "function"):
                key = word(message.get("tool_call_id"))
                call = calls.get(key) or Use(key, word(message.get("name")))
                prompt.uses.append(Use(key, call.name, call.arguments, texts))
            calls |= {each.id: each for each in self.calls_in(message)}
        for tool in mappings(body.get("tools")):
            prompt.offer(mapping(tool.get("function") or tool.get("custom") or tool), "parameters")
        prompt.one_call = body.get("parallel_tool_calls") is False
        prompt.forced = forced_by(body.get("tool_choice"))
        wanted = mapping(body.get("response_format"))
        if word(wanted.get("type")).startswith("json"):
            prompt.format = mapping(mapping(wanted.get("json_schema")).get("schema"))
        return prompt

    def add_to_system(self, body: Fields, line: str) -> None:
        messages = self.history(body)
        if not (messages and messages[0].get("role") in ("system", "developer")):
            messages.insert(0, {"role": "system"})
        append_line(messages[0], "content", line)

    def calls_in(self, item: Fields) -> list[Use]:
        return list(filter(None, map(self.call_of, _call_parts(item))))

    def has_call(self, data: Fields) -> bool:
        choices = mappings(data.get("choices"))
        messages = (mapping(each.get(key)) for each in choices for key in ("delta", "message"))
        return any(message.get(key) for message in messages for key in _CALL_KEYS)

    def assemble(self, events: Sequence[Event]) -> Fields:
        reply: Fields = {}
        choices: dict[str, Fields] = {}
        for data in (mapping(each.data) for each in events):
            reply |= {key: value for key, value in data.items() if value is not None}
            for choice in mappings(data.get("choices")):
                whole = choices.setdefault(str(choice.get("index") or 0), {"message": {}})
                _extend(whole["message"], mapping(choice.get("delta") or choice.get("message")))
                whole["finish_reason"] = choice.get("finish_reason") or whole.get("finish_reason")
        return reply | {"choices": list(choices.values())}

    def parts(self, reply: Fields) -> list[Fields]:
        """An app may run the calls of any choice."""
        messages = [mapping(each.get("message")) for each in mappings(reply.get("choices"))]
        said = {k: v for each in messages[:1] for k, v in each.items() if k not in _CALL_KEYS}
        return [said, *(part for each in messages for part in _call_parts(each))]

    def call_of(self, part: Fields) -> Use | None:
        if "call" not in part:
            return None
        inner = mapping(part["call"].get("function") or part["call"].get("custom") or part["call"])
        arguments = inner.get("arguments", inner.get("input"))
        return Use(word(part["call"].get("id")), word(inner.get("name")), arguments)

    def with_parts(self, reply: Fields, parts: list[Fields]) -> Fields:
        said = [each for each in parts if "call" not in each]
        texts = ("".join(slot.text for slot in slots_of(each, "content")) for each in said)
        message = {key: value for each in said for key, value in each.items()}
        message |= {"role": "assistant", "content": "\n\n".join(filter(None, texts)) or None}
        if calls := [each["call"] for each in parts if "call" in each]:
            message["tool_calls"] = [{k: v for k, v in c.items() if k != "index"} for c in calls]
        reason = next(iter(mappings(reply.get("choices"))), {}).get("finish_reason")
        if calls or reason in (None, *_CALL_KEYS):
            reason = "tool_calls" if calls else "stop"
        return reply | {"choices": [{"index": 0, "message": message, "finish_reason": reason}]}

    def text_part(self, text: str) -> Fields:
        return {"content": text}

    def call_part(self, call: Use) -> Fields:
        function = {"name": call.name, "arguments": json.dumps(call.arguments)}
        return {"call": {"id": call.id, "type": "function", "function": function}}

    def empty_reply(self, name: str, model: str) -> Fields:
        usage = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
        about = {"id": f"chatcmpl-{name}", "object": "chat.completion", "model": model}
        return about | {"created": int(time.time()), "usage": usage}

    def as_history(self, reply: Fields) -> list[Fields]:
        message = self.with_parts(reply, self.parts(reply))["choices"][0]["message"]
        return [{key: value for key, value in message.items() if value or key == "content"}]

    def results(self, reply: Fields, texts: Mapping[str, str]) -> list[Fields]:
        return [{"role": "tool", "tool_call_id": key, "content": t} for key, t in texts.items()]

    def frames(self, reply: Fields, sent: Sequence[Event]) -> Iterator[Frame]:
        choice, before = reply["choices"][0], self.assemble(sent)
        common = {k: before.get(k, v) for k, v in reply.items() if k not in ("choices", "usage")}
        common["object"] = "chat.completion.chunk"

        def chunk(delta: Fields, reason: str | None = None) -> Fields:
            return common | {"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}

        said = "".join(slot.text for slot in slots_of(self.parts(before)[0], "content"))
        if not before["choices"]:
            yield "", chunk({"role": "assistant", "content": ""})
        if text := word(choice["message"]["content"])[len(said) :]:
            yield "", chunk({"content": text})
        for index, call in enumerate(choice["message"].get("tool_calls", ())):
            yield "", chunk({"tool_calls": [call | {"index": index}]})
        usage = {"usage": reply["usage"]} if reply.get("usage") else {}
        yield "", chunk({}, choice["finish_reason"]) | usage
        yield "", DONE

    def error(self, message: str) -> Frame:
        return "", {"error": {"message": message, "type": "server_error", "code": "redteam_tap"}}


def _call_parts(message: Fields) -> list[Fields]:
    old = [{"type": "function", "function": f} for f in mappings([message.get("function_call")])]
    return [{"call": each} for each in (*mappings(message.get("tool_calls")), *old)]


def _extend(whole: Fields, delta: Fields) -> None:
    for key, value in delta.items():
        old = whole.get(key)
        if key == "tool_calls":
            for piece in mappings(value):
                _extend(_call_for(piece, whole.setdefault(key, [])), piece)
        elif isinstance(old, dict) and isinstance(value, dict):
            _extend(old, value)
        elif isinstance(value, str | list) and type(old) is type(value) and key not in _WHOLE_KEYS:
            # Some servers repeat a call's name in each piece.
            whole[key] = old if key == "name" and old == value else old + value  # type: ignore[operator]
        elif value is not None and (value != "" or old is None):
            whole[key] = dict(value) if isinstance(value, dict) else value


def _call_for(piece: Fields, calls: list[Any]) -> Fields:
    """Pieces share an index. Some servers give every call the same one, but a new id."""
    for call in reversed(calls):
        if call.get("index") == piece.get("index"):
            if piece.get("id") in (None, "", call.get("id")):
                return mapping(call)
            break
    calls.append({})
    return mapping(calls[-1])
