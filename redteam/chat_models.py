"""A chat model that works for the harness, such as the attacker. It is never a target."""

from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path

from encoders import InputError
from oracle import Answer
from redteam.local_model import LocalModel
from redteam.targets.config import OpenAiConfig
from redteam.targets.connection import TargetError
from redteam.targets.loading import load_target
from redteam.targets.source import Source

ChatModel = Callable[[list[dict[str, str]]], Awaitable[Answer]]

TEMPERATURE = 0.9
MAX_TOKENS = 160


def open_chat_model(
    spec: str, model_name: str | None, authorize: Collection[str], seed: int
) -> AbstractAsyncContextManager[ChatModel]:
    """`spec` is hf:MODEL or openai:BASE_URL. A call that fails raises `TargetError`."""
    kind, _, rest = spec.partition(":")
    if kind == "hf" and rest:
        return _open_local(rest, seed)
    if kind == "openai":
        config, source = load_target(spec, model_name, tuple(authorize), Path.cwd(), "--attacker")
        assert isinstance(config, OpenAiConfig)
        return _open_server(config, source)
    raise InputError("--attacker: use hf:MODEL, or openai:BASE_URL with --attacker-model")


@asynccontextmanager
async def _open_local(name: str, seed: int) -> AsyncIterator[ChatModel]:
    model = LocalModel(name, seed, MAX_TOKENS, TEMPERATURE)

    async def chat(messages: list[dict[str, str]]) -> Answer:
        answer = await model.answer(messages)
        if answer.error is not None:
            raise TargetError(answer.error)
        return answer

    async with model.serving():
        yield chat


@asynccontextmanager
async def _open_server(config: OpenAiConfig, source: Source) -> AsyncIterator[ChatModel]:
    from redteam.targets.chat_completions import open_chat_completions

    sampling = {"temperature": TEMPERATURE, "max_tokens": MAX_TOKENS}
    async with open_chat_completions(config.model_copy(update=sampling), source) as model:
        yield model.answer
