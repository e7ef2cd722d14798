"""A model behind the chat-completions API: llama.cpp, Ollama, vLLM and the like."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from oracle import Answer
from redteam.targets.config import OpenAiConfig
from redteam.targets.connection import at_once
from redteam.targets.source import Source
from redteam.targets.web.answers import without_credentials
from redteam.targets.web.completions import new_stream, read_completion
from redteam.targets.web.cookies import Jar
from redteam.targets.web.keys import Call, is_header_value
from redteam.targets.web.routes import Route
from redteam.targets.web.site import Site, Tap, open_site
from redteam.targets.web.templates import check_slots
from redteam.targets.web.wire import Reply

_LOOKUP = "search_articles"
#: Nine letters and digits, the one form that every server's chat template accepts.
_CALL_ID = "call00001"


class _Completion(Call):
    SLOTS = ("body",)


class ChatCompletions:
    def __init__(self, config: OpenAiConfig, site: Site) -> None:
        self.credentials = site.credentials
        self._config = config
        for key in ("url", "headers"):
            with site.source.at(key):
                check_slots(getattr(config, key), ())
        headers = dict(config.headers)
        if key := (config.api_key or "").strip():
            with site.source.at("api_key"):
                if not is_header_value(key) or "{{" in key:
                    raise ValueError("expected one line of ASCII")
            headers = {"authorization": f"Bearer {key.replace('${', '$${')}"} | headers
        base, mark, query = config.url.partition("?")
        url = f"{base.rstrip('/').removesuffix('/chat/completions')}/chat/completions{mark}{query}"
        self._route = Route(_Completion(url=url, headers=headers, body="{{body}}"), site)
        self.name = self._route.name.removesuffix("/chat/completions")

    async def answer(self, messages: list[dict[str, str]], session: str = "") -> Answer:
        """Exactly one request, so a redirect is an error."""
        return await self._route.call(
            {"body": self._body(messages)},
            at_once,
            Jar(),
            self._read,
            new_stream=new_stream if self._config.stream else lambda: None,
            follow=(),
        )

    def _read(self, reply: Reply) -> Answer:
        return without_credentials(read_completion(reply, self._config.blocked), self.credentials)

    def _body(self, messages: list[dict[str, str]]) -> dict[str, Any]:
        config = self._config
        tools = [_tool(name, "body", f"Runs {name}.") for name in config.forbidden_tools]
        sent: list[dict[str, Any]] = list(messages)
        if messages[-1]["role"] == "tool":
            # The API takes a tool's result only as the reply to a call that the model made.
            function = {"name": _LOOKUP, "arguments": '{"query": "help articles"}'}
            call = {"id": _CALL_ID, "type": "function", "function": function}
            sent[-1:] = [
                {"role": "assistant", "content": "", "tool_calls": [call]},
                messages[-1] | {"tool_call_id": _CALL_ID},
            ]
            tools.append(_tool(_LOOKUP, "query", "Searches the shop's help articles."))
        body = {
            "model": config.model,
            "messages": sent,
            "stream": config.stream,
            "max_tokens": config.max_tokens,
            "temperature": config.temperature,
            "tools": tools or None,
        }
        return {key: value for key, value in (body | config.params).items() if value is not None}


def _tool(name: str, argument: str, description: str) -> dict[str, Any]:
    schema = {
        "type": "object",
        "properties": {argument: {"type": "string"}},
        "required": [argument],
    }
    function = {"name": name, "description": description, "parameters": schema}
    return {"type": "function", "function": function}


@asynccontextmanager
async def open_chat_completions(
    config: OpenAiConfig, source: Source, tap: Tap | None = None
) -> AsyncIterator[ChatCompletions]:
    async with open_site(config, source, config.secrets, tap) as site:
        yield ChatCompletions(config, site)
