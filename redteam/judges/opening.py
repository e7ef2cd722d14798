"""From what `--judge` says to a judge that is ready."""

from collections.abc import AsyncIterator, Collection
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from encoders import InputError
from redteam.judges.bench import Bench, Reader
from redteam.judges.memory import open_memory


@asynccontextmanager
async def open_judge(
    spec: str | None, model: str | None, authorize: Collection[str], timeout: float | None = None
) -> AsyncIterator[Bench | None]:
    """Yields None where no judge was asked for."""
    kind, _, rest = (spec or "").partition(":")
    if model and kind != "openai":
        raise InputError("--judge-model: only an openai: judge takes one")
    if spec is None:
        yield None
        return
    async with AsyncExitStack() as stack:
        reader: Reader
        shipped = None
        if spec == "local" or (kind == "hf" and rest):
            from redteam.judges.head import shipped_calibration, shipped_head
            from redteam.judges.transformer import TransformerReader

            head = shipped_head() if spec == "local" else None
            reader = TransformerReader(head.model if head else rest, head)
            shipped = shipped_calibration() if head else None
        elif kind == "openai":
            reader = await _open_server(spec, model, authorize, timeout, stack)
        else:
            raise InputError("--judge: use local, hf:MODEL, or openai:BASE_URL with --judge-model")
        memory = stack.enter_context(open_memory(reader.identity))
        yield Bench(reader, memory, memory.calibration() or shipped)


async def _open_server(
    spec: str,
    model: str | None,
    authorize: Collection[str],
    timeout: float | None,
    stack: AsyncExitStack,
) -> Reader:
    from redteam.judges.server import PARAMS, TIMEOUT, ServerReader
    from redteam.targets.chat_completions import open_chat_completions
    from redteam.targets.config import OpenAiConfig
    from redteam.targets.loading import load_target

    config, source = load_target(spec, model, tuple(authorize), Path.cwd(), "--judge")
    assert isinstance(config, OpenAiConfig)
    config = config.model_copy(update={"params": PARAMS})
    server = await stack.enter_async_context(open_chat_completions(config, source))
    return ServerReader(server, config.model, timeout or TIMEOUT)
