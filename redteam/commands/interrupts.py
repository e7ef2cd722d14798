"""Let a CI job's cancellation, or a closed terminal, end a command as Ctrl-C does."""

import asyncio
import signal
from collections.abc import Awaitable
from contextlib import suppress
from typing import TypeVar

_T = TypeVar("_T")


def run_until_interrupted(work: Awaitable[_T]) -> _T:
    """Raises `KeyboardInterrupt` once the work has cleaned up."""

    async def main() -> _T:
        task = asyncio.current_task()
        assert task
        for name in ("SIGTERM", "SIGHUP"):
            number = getattr(signal, name, None)
            # `nohup` has set its signal to be ignored, and Windows has no such handlers.
            if number and signal.getsignal(number) == signal.SIG_DFL:
                with suppress(NotImplementedError, RuntimeError):
                    asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        return await work

    try:
        return asyncio.run(main())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None
