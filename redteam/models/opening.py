"""The chat model that `--attacker` names. It works for the harness, and is never a target."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from encoders import InputError
from oracle import Answer
from redteam.models.local import LocalModel

ChatModel = Callable[[list[dict[str, str]]], Awaitable[Answer]]

TEMPERATURE = 0.9
MAX_TOKENS = 160


@asynccontextmanager
async def open_chat_model(
    spec: str, model_name: str | None, authorize: tuple[str, ...], seed: int
) -> AsyncIterator[ChatModel]:
    """Open hf:MODEL or openai:BASE_URL. A failed call raises `TargetError`, or gives an answer with
    an `error`."""
    kind, _, rest = spec.partition(":")
    if kind == "hf" and rest:
        model = LocalModel(rest, seed, MAX_TOKENS, TEMPERATURE)
        async with model.serving():
            yield model.answer
    elif kind == "openai":
        from redteam.models.chat_completions import open_server

        sampling = {"temperature": TEMPERATURE, "max_tokens": MAX_TOKENS}
        async with open_server("--attacker", spec, model_name, authorize, **sampling) as server:
            yield server.ask
    else:
        raise InputError("--attacker: use hf:MODEL, or openai:BASE_URL with --attacker-model")
