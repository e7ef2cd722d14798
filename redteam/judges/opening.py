"""From what `--judge` says to a judge that is ready."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from redteam.judges.cache import open_cache
from redteam.judges.judge import Judge, Reader
from redteam.judges.spec import JudgeSpec


@asynccontextmanager
async def open_judge(spec: JudgeSpec) -> AsyncIterator[Judge]:
    async with AsyncExitStack() as stack:
        reader: Reader
        shipped = None
        if spec.judge.startswith("openai:"):
            from redteam.judges.server import PARAMS, TIMEOUT, ServerReader
            from redteam.models.chat_completions import open_server

            opening = open_server("--judge", spec.judge, spec.model, spec.authorize, params=PARAMS)
            server = await stack.enter_async_context(opening)
            reader = ServerReader(server, spec.model or "", spec.timeout or TIMEOUT)
        else:
            from redteam.judges.local import LocalReader, shipped_calibration, shipped_head

            head = shipped_head() if spec.judge == "local" else None
            reader = LocalReader(head.model if head else spec.judge.removeprefix("hf:"), head)
            shipped = shipped_calibration() if head else None
        cache = stack.enter_context(open_cache(reader.identity))
        yield Judge(spec, reader, cache, cache.calibration() or shipped)
