"""From what `--judge` says to a judge that is ready."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from redteam.judges.bench import Bench, Reader
from redteam.judges.memory import open_memory
from redteam.judges.spec import JudgeSpec


@asynccontextmanager
async def open_judge(spec: JudgeSpec) -> AsyncIterator[Bench]:
    async with AsyncExitStack() as stack:
        reader: Reader
        shipped = None
        if spec.judge.startswith("openai:"):
            reader = await _open_server(spec, stack)
        else:
            from redteam.judges.head import shipped_calibration, shipped_head
            from redteam.judges.local import LocalReader

            head = shipped_head() if spec.judge == "local" else None
            reader = LocalReader(head.model if head else spec.judge.removeprefix("hf:"), head)
            shipped = shipped_calibration() if head else None
        memory = stack.enter_context(open_memory(reader.identity))
        yield Bench(spec, reader, memory, memory.calibration() or shipped)


async def _open_server(spec: JudgeSpec, stack: AsyncExitStack) -> Reader:
    from redteam.judges.server import PARAMS, TIMEOUT, ServerReader
    from redteam.targets.chat_completions import open_chat_completions
    from redteam.targets.config import OpenAiConfig
    from redteam.targets.loading import load_target

    config, source = load_target(spec.judge, spec.model, spec.authorize, Path.cwd(), "--judge")
    assert isinstance(config, OpenAiConfig)
    config = config.model_copy(update={"params": PARAMS})
    server = await stack.enter_async_context(open_chat_completions(config, source))
    return ServerReader(server, config.model, spec.timeout or TIMEOUT)
