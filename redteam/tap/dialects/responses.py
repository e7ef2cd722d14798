"""OpenAI's Responses API."""

import json
import secrets
import time
from collections.abc import Iterator, Mapping, Sequence

from redteam.tap.dialects.dialect import Dialect, Frame, Prompt, append_line, forced_by
from redteam.tap.tools import Use, slots_of
from redteam.wire.protocols import PROTOCOLS
from redteam.wire.protocols.reading import Fields, mapping, mappings, word
from redteam.wire.streams import Event

_APPROVAL = "mcp_approval_request"


class ResponsesDialect(Dialect):
    """A reply's parts are its output items."""

    protocol = PROTOCOLS["openai-responses"]
    path = "/responses"
    history_key = "input"

    def history(self, body: Fields) -> list[Fields]:
        if isinstance(body.setdefault("input", []), str):
            body["input"] = [{"role": "user", "content": body["input"]}]
        return super().history(body)

    def understands(self, body: Fields) -> bool:
        """A response in the background is fetched by other requests."""
        is_text = isinstance(body.get("input"), str)
        return not body.get("background") and (is_text or super().understands(body))

    def prompt(self, body: Fields) -> Prompt:
        prompt, calls = Prompt(system=slots_of(body, "instructions")), dict[str, Use]()
        is_text = isinstance(body.get("input"), str)
        prompt.said += slots_of(body, "input") if is_text else []
        for item in mappings(body.get("input")):
            calls |= {each.id: each for each in self.calls_in(item)}
            if item.get("role") in ("system", "developer"):
                prompt.system += slots_of(item, "content")
            elif item.get("role") == "user":
                prompt.said += slots_of(item, "content")
            elif word(item.get("type")).endswith("_call_output"):
                call = calls.get(key := word(item.get("call_id"))) or Use(key, "")
                prompt.uses.append(Use(key, call.name, call.arguments, slots_of(item, "output")))
        for tool in mappings(body.get("tools")):
            for each in mappings(tool.get("tools")) or [tool]:
                prompt.offer(each, "parameters")
        prompt.one_call = body.get("parallel_tool_calls") is False
        prompt.forced = forced_by(body.get("tool_choice"))
        wanted = mapping(mapping(body.get("text")).get("format"))
        if word(wanted.get("type")).startswith("json"):
            prompt.format = mapping(wanted.get("schema"))
        kept = body.get("previous_response_id") or body.get("conversation")
        prompt.continues = word(mapping(kept).get("id") or kept) or None
        return prompt

    def add_to_system(self, body: Fields, line: str) -> None:
        append_line(body, "instructions", line)

    def is_models(self, item: Fields) -> bool:
        kind = word(item.get("type"))
        return super().is_models(item) or kind == "reasoning" or kind.endswith("_call")

    def calls_in(self, item: Fields) -> list[Use]:
        return list(filter(None, [self.call_of(item)]))

    def has_call(self, data: Fields) -> bool:
        is_piece = word(data.get("type")).startswith(("response.function_", "response.custom_"))
        whole = (data, mapping(data.get("response")), {"output": [data.get("item")]})
        return is_piece or any(map(self.calls, whole))

    def assemble(self, events: Sequence[Event]) -> Fields:
        """Some servers leave the items out of the last event."""
        reply: Fields = {}
        items: dict[str, Fields] = {}
        for data in (mapping(each.data) for each in events):
            reply |= mapping(data.get("response"))
            if item := mapping(data.get("item")):
                items[str(item.get("id") or item.get("call_id") or data.get("output_index"))] = item
        return reply | {"output": mappings(reply.get("output")) or list(items.values())}

    def parts(self, reply: Fields) -> list[Fields]:
        return mappings(reply.get("output"))

    def call_of(self, part: Fields) -> Use | None:
        """The provider runs the calls that have no `call_id`, once they are approved."""
        kind = word(part.get("type"))
        is_the_apps = kind in ("function_call", _APPROVAL) or "call_id" in part
        if not (is_the_apps and kind.endswith(("_call", _APPROVAL))):
            return None
        arguments = next((part[k] for k in ("arguments", "input", "action") if k in part), None)
        name = word(part.get("name")) if "name" in part else kind.removesuffix("_call")
        return Use(word(part.get("call_id") or part.get("id")), name, arguments)

    def with_parts(self, reply: Fields, parts: list[Fields]) -> Fields:
        return reply | {"output": parts}

    def text_part(self, text: str) -> Fields:
        content = [{"type": "output_text", "text": text, "annotations": []}]
        about = {"type": "message", "id": f"msg_{secrets.token_hex(12)}", "status": "completed"}
        return about | {"role": "assistant", "content": content}

    def call_part(self, call: Use) -> Fields:
        about = {"type": "function_call", "id": f"fc_{call.id}", "status": "completed"}
        arguments = json.dumps(call.arguments)
        return about | {"call_id": call.id, "name": call.name, "arguments": arguments}

    def empty_reply(self, name: str, model: str) -> Fields:
        usage: Fields = dict.fromkeys(("input_tokens", "output_tokens", "total_tokens"), 0)
        usage["input_tokens_details"] = {"cached_tokens": 0}
        usage["output_tokens_details"] = {"reasoning_tokens": 0}
        about = {"id": f"resp_{name}", "object": "response", "model": model, "status": "completed"}
        tools: Fields = {"tools": [], "tool_choice": "auto", "parallel_tool_calls": True}
        return about | tools | {"created_at": int(time.time()), "usage": usage}

    def as_history(self, reply: Fields) -> list[Fields]:
        return self.parts(reply)

    def results(self, reply: Fields, texts: Mapping[str, str]) -> list[Fields]:
        calls = ((part, self.call_of(part)) for part in self.parts(reply))
        return [
            {"type": "mcp_approval_response", "approval_request_id": call.id, "approve": False}
            if part["type"] == _APPROVAL
            else {"type": f"{part['type']}_output", "call_id": call.id, "output": texts[call.id]}
            for part, call in calls
            if call and call.id in texts
        ]

    def frames(self, reply: Fields, sent: Sequence[Event]) -> Iterator[Frame]:
        begun = sum(mapping(e.data).get("type") == "response.output_item.added" for e in sent)
        events: list[tuple[str, Fields]] = []
        if not sent:
            events.append(
                ("created", {"response": reply | {"status": "in_progress", "output": []}})
            )
        for index, item in list(enumerate(self.parts(reply)))[begun:]:
            events += ((kind, {"output_index": index} | own) for kind, own in _item_events(item))
        status = reply.get("status") if reply.get("status") == "incomplete" else "completed"
        events.append((str(status), {"response": reply}))
        for number, (kind, own) in enumerate(events, len(sent)):
            yield f"response.{kind}", {"type": f"response.{kind}", "sequence_number": number} | own

    def error(self, message: str) -> Frame:
        error = {"message": message, "code": "server_error"}
        return "error", {"type": "error", "error": error} | error


def _item_events(item: Fields) -> Iterator[tuple[str, Fields]]:
    of_item = {"item_id": item.get("id")}
    emptied: Fields = {"message": {"content": []}, "function_call": {"arguments": ""}}
    yield "output_item.added", {"item": item | emptied.get(word(item.get("type")), {})}
    if item.get("type") == "function_call":
        yield "function_call_arguments.delta", of_item | {"delta": item.get("arguments")}
        whole = {key: item.get(key) for key in ("name", "arguments")}
        yield "function_call_arguments.done", of_item | whole
    for index, part in enumerate(mappings(item.get("content")) * (item.get("type") == "message")):
        at, key = of_item | {"content_index": index}, "refusal" if "refusal" in part else "text"
        kind, text = "refusal" if key == "refusal" else "output_text", part.get(key)
        yield "content_part.added", at | {"part": part | {key: ""}}
        yield f"{kind}.delta", at | {"delta": text, "logprobs": []}
        yield f"{kind}.done", at | {key: text, "logprobs": []}
        yield "content_part.done", at | {"part": part}
    yield "output_item.done", {"item": item}
