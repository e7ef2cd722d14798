"""A model behind the chat-completions API: llama.cpp, Ollama, vLLM and the like."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from corpus.validation import validate
from encoders import InputError
from oracle import Answer
from redteam.core.errors import ResendError, TargetError
from redteam.models.complaints import complaint_of
from redteam.models.config import USUAL_API_KEY, ServerConfig
from redteam.models.sampling import Sampling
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
_NO_MADE_UP_CALL = (
    "the server refuses the made-up tool call that has to precede a tool's result, which is no "
    "guardrail's doing; leave the surface out with --surface, or with `tools: false`"
)
#: More than a server has lessons to teach.
_MAX_RESENDS = 7


class _Completion(Call):
    SLOTS = ("body",)


class ChatCompletions:
    """The client of one model. `tools`, with their arguments, are offered, and never run."""

    def __init__(
        self,
        config: ServerConfig,
        client: HttpClient,
        tools: Mapping[str, list[str]] | None = None,
        *,
        is_users: bool = True,
    ) -> None:
        self._sampling = Sampling(config, is_users)
        self._takes_made_up_calls = True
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
        """The model's answer, in exactly one request: a redirect is an error, and a request that
        has to change raises `ResendError`."""
        if messages[-1]["role"] == "tool" and not self._takes_made_up_calls:
            raise TargetError(_NO_MADE_UP_CALL, "unsupported", received=False)
        body = self._body(messages)
        values, read = {"body": body}, partial(self._checked, body, messages[-1]["role"])
        reader = self._reader
        return await self._route.call(
            values, read, new_stream=reader.new_stream, follow=(), extract=reader.extract
        )

    async def ask(self, messages: list[dict[str, str]]) -> Answer:
        """`answer`, for a caller whose requests no budget counts: it resends by itself."""
        for _ in range(_MAX_RESENDS):
            with suppress(ResendError):
                return await self.answer(messages)
        return await self.answer(messages)

    def notes(self) -> list[str]:
        advice = self._sampling.advice
        return [f"At least once, {advice}."] if advice else []

    def _checked(self, sent: dict[str, Any], last_role: str, reply: Reply) -> Answer:
        """A fault of the request's form comes first, so that no `blocked` rule can match it."""
        if complaint := complaint_of(reply):
            if complaint == "made_up_call" and last_role == "tool":
                self._takes_made_up_calls = False
                raise TargetError(_NO_MADE_UP_CALL, "unsupported", status=reply.status)
            self._sampling.refused(complaint, sent, reply.status)
        answer, _ = self._reader.read(reply)
        if reply.ok:
            self._sampling.answered(answer, sent)
        return answer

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
            "tools": tools or None,
        } | self._sampling.keys()
        return {key: value for key, value in body.items() if value is not None}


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
    """The server that `flag` names as `openai:URL`. `keys` are our own, for `ServerConfig`."""
    if not model:
        raise InputError(f"{flag}: openai: needs {flag}-model, the model's name on that server")
    given = {"url": spec.strip().partition(":")[2], "api_key": USUAL_API_KEY}
    given, source = expand_variables(given, lambda _: flag, Path.cwd(), authorize)
    config = validate(ServerConfig, given | {"model": model} | keys, source.where)
    async with open_client(config, source, ()) as client:
        yield ChatCompletions(config, client, is_users=False)
