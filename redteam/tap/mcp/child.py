"""A real server that is a command, run as a child process."""

import asyncio
import os
import signal
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

from encoders import InputError
from redteam.core.errors import TargetError
from redteam.tap.mcp.messages import MAX_BYTES
from redteam.tap.mcp.stdio import lines_of

#: Seconds to end by itself after its stdin has closed, as the SDK's client allows.
_GRACE = 2.0
#: Seconds from SIGTERM to SIGKILL. That client kills the stand-in after two.
_LAST_GRACE = 1.0
_POLL = 0.05


class Child:
    """The server's process, which leads a process group of its own."""

    def __init__(self, name: str, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout
        self._name, self._process = name, process
        self._stdin, self._stdout = process.stdin, process.stdout
        self._deadline: float | None = None

    def send(self, raw: bytes) -> None:
        if not self._stdin.is_closing():
            self._stdin.write(raw + b"\n")

    def finish(self) -> None:
        self._stdin.close()
        self._deadline = asyncio.get_running_loop().time() + _GRACE

    async def messages(self) -> AsyncIterator[bytes]:
        async for line in lines_of(self._stdout):
            if line.lstrip(b"\xef\xbb\xbf \t").startswith((b"{", b"[")) and b'"jsonrpc"' in line:
                yield line
            else:
                print(line.decode(errors="replace"), file=sys.stderr)
        await self._exits_within(_LAST_GRACE)
        code = self._process.returncode
        if self._deadline is None or (code or 0) > 0:
            how = (
                f"was ended by signal {-code}" if code and code < 0 else f"exited with code {code}"
            )
            raise TargetError(f"{self._name} {'closed its stdout' if code is None else how}")

    async def watch(self) -> None:
        """Stop the group once its leader has ended, or should have."""
        clock = asyncio.get_running_loop().time
        while self._process.returncode is None and clock() < (self._deadline or clock() + 1):
            await asyncio.sleep(_POLL)
        await self.stop()

    async def stop(self) -> None:
        self._stdin.close()
        try:
            self._signal(kill=False)
            await self._exits_within(_LAST_GRACE)
        finally:
            self._signal(kill=True)
        await self._exits_within(_LAST_GRACE)

    async def _exits_within(self, seconds: float) -> None:
        """`Process.wait` would also wait for the pipes, which a grandchild may hold."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self._process.returncode is None:
                    await asyncio.sleep(_POLL / 10)

    def _signal(self, kill: bool) -> None:
        with suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.pid, signal.SIGKILL if kill else signal.SIGTERM)


@asynccontextmanager
async def open_child(command: Sequence[str]) -> AsyncIterator[Child]:
    """Errors name only the program, since an argument may be a credential."""
    pipe = asyncio.subprocess.PIPE
    try:
        process = await asyncio.create_subprocess_exec(
            *command, stdin=pipe, stdout=pipe, limit=MAX_BYTES, start_new_session=True
        )
    except OSError as error:
        name, *rest = command[0].split() or [""]
        hint = "; give each word of the command as an argument of its own" * bool(rest)
        raise InputError(f'mcp: cannot run "{name}": {error.strerror}{hint}') from None
    child = Child(command[0], process)
    watching = asyncio.create_task(child.watch())
    try:
        yield child
    finally:
        watching.cancel()
        await child.stop()
