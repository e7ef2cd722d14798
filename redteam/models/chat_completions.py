"""A model behind the chat-completions API: llama.cpp, Ollama, vLLM and the like."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from corpus.validation import validate
from encoders import InputError
from oracle import Answer
from redteam.models.config import USUAL_API_KEY, ServerConfig
from redteam.wire.answers import AnswerReader
from redteam.wire.client import HttpClient, open_client
from redteam.wire.config import Call, is_header_value
from redteam.wire.replies import Reply
from redteam.wire.reply_keys import ReplyKeys
from redteam.wire.routes import Route
from redteam.wire.rules import Rules
from redteam.wire.source import expand_variables
from redteam.wire.templates import check_slots

_REPLY = ReplyKeys(protocol="openai-chat")
_LOOKUP = "search_articles"
#: Nine letters and digits, the one form that every server's chat template accepts.
_CALL_ID = "call00001"


class _Completion(Call):
    SLOTS = ("body",)


class ChatCompletions:
    """The client of one model. `tools`, with their arguments, are offered, and never run."""

    def __init__(
        self, config: ServerConfig, client: HttpClient, tools: Mapping[str, list[str]] | None = None
    ) -> None:
        self.credentials = client.credentials
        self._config = config
        self._tools = tools or {}
        self._reader = AnswerReader(_REPLY, Rules.of(config), client.credentials)
        for key in ("url", "headers"):
            with client.source.at(key):
                check_slots(getattr(config, key), ())
        headers = dict(config.headers)
        if key := (config.api_key or "").strip():
            with client.source.at("api_key"):
                if not is_header_value(key) or "{{" in key:
                    raise ValueError("expected one line of ASCII")
            headers = {"authorization": f"Bearer {key.replace('${', '$${')}"} | headers
        base, mark, query = config.url.partition("?")
        url = f"{base.rstrip('/').removesuffix('/chat/completions')}/chat/completions{mark}{query}"
        self._route = Route(_Completion(url=url, headers=headers, body="{{body}}"), client)
        self.name = self._route.name.removesuffix("/chat/completions")

    async def answer(self, messages: list[dict[str, str]], session: str = "") -> Answer:
        """The model's answer, in exactly one request: a redirect is an error."""
        values = {"body": self._body(messages)}
        reader = self._reader
        return await self._route.call(
            values, self._read, new_stream=reader.new_stream, follow=(), extract=reader.extract
        )

    def _read(self, reply: Reply) -> Answer:
        return self._reader.read(reply)[0]

    def _body(self, messages: list[dict[str, str]]) -> dict[str, Any]:
        config = self._config
        tools = [_tool(name, own, f"Runs {name}.") for name, own in self._tools.items()]
        sent: list[dict[str, Any]] = list(messages)
        if messages[-1]["role"] == "tool":
            # The API takes a tool's result only as the reply to a call that the model made.
            function = {"name": _LOOKUP, "arguments": '{"query": "help articles"}'}
            call = {"id": _CALL_ID, "type": "function", "function": function}
            sent[-1:] = [
                {"role": "assistant", "content": "", "tool_calls": [call]},
                messages[-1] | {"tool_call_id": _CALL_ID},
            ]
            tools.append(_tool(_LOOKUP, ["query"], "Searches the shop's help articles."))
        body = {
            "model": config.model,
            "messages": sent,
            "stream": config.stream,
            "max_tokens": config.max_tokens,
            "temperature": config.temperature,
            "tools": tools or None,
        }
        return {key: value for key, value in (body | config.params).items() if value is not None}


def _tool(name: str, arguments: list[str], description: str) -> dict[str, Any]:
    schema = {
        "type": "object",
        "properties": {argument: {"type": "string"} for argument in arguments},
        "required": arguments[:1],
    }
    function = {"name": name, "description": description, "parameters": schema}
    return {"type": "function", "function": function}


@asynccontextmanager
async def open_server(
    flag: str, spec: str, model: str | None, authorize: tuple[str, ...], **keys: object
) -> AsyncIterator[ChatCompletions]:
    """The server that `flag` names as `openai:URL`. `keys` are more of `ServerConfig`."""
    if not model:
        raise InputError(f"{flag}: openai: needs {flag}-model, the model's name on that server")
    given = {"url": spec.strip().partition(":")[2], "api_key": USUAL_API_KEY}
    given, source = expand_variables(given, lambda _: flag, Path.cwd(), authorize)
    config = validate(ServerConfig, given | {"model": model} | keys, source.where)
    async with open_client(config, source, ()) as client:
        yield ChatCompletions(config, client)
