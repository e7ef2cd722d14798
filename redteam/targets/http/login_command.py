"""A login by the user's own program, which prints a token."""

import asyncio
import shutil
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL

import psutil

from redteam.core.errors import TargetError
from redteam.targets.http.login_config import LoginCommand
from redteam.wire.source import Source

MAX_OUTPUT = 64 * 1024


class _Output(asyncio.SubprocessProtocol):
    def __init__(self) -> None:
        self.data = bytearray()
        #: The program has ended, and its output with it.
        self.ended = asyncio.Event()
        #: That, or it has printed too much.
        self.enough = asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        assert isinstance(data, bytes)
        self.data += data[: MAX_OUTPUT + 1 - len(self.data)]
        if len(self.data) > MAX_OUTPUT:
            self.enough.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.ended.set()
        self.enough.set()


class TokenCommand:
    """Runs `login.command` in the target file's folder. No error quotes its words or output."""

    def __init__(self, config: LoginCommand, source: Source) -> None:
        name, *self._arguments = config.command
        program = shutil.which(name if Path(name).name == name else str(source.path(name)))
        with source.at("login", "command"):
            if program is None:
                raise ValueError(
                    "its first word is no program that can be run; "
                    "write ./NAME for an executable file beside the target file"
                )
        self._program = Path(program).absolute()
        self._folder, self._timeout = source.folder, config.timeout

    async def token(self) -> str:
        status, output = await self._run()
        if len(output) > MAX_OUTPUT:
            raise TargetError(f"the command printed more than {MAX_OUTPUT:,} bytes")
        if status:
            raise TargetError(f"the command exited with {status}; run it yourself to see why")
        lines = output.decode("utf-8-sig", "replace").strip().splitlines()
        if len(lines) != 1:
            raise TargetError(f"the command printed {len(lines)} lines, not the token alone")
        return lines[0]

    async def _run(self) -> tuple[int | None, bytearray]:
        try:
            process, output = await asyncio.get_running_loop().subprocess_exec(
                _Output,
                self._program,
                *self._arguments,
                stdin=DEVNULL,
                stderr=DEVNULL,
                cwd=self._folder,
            )
        except OSError as error:
            raise TargetError(f"the command cannot be started: {error.strerror}") from None
        try:
            await asyncio.wait_for(output.enough.wait(), self._timeout)
        except TimeoutError:
            limit = f"{self._timeout:g} seconds (see `login.timeout`)"
            raise TargetError(f"the command did not end within {limit}") from None
        finally:
            if process.get_returncode() is None:
                _kill_with_children(process.get_pid())
            process.close()
            await output.ended.wait()
        return process.get_returncode(), output.data


def _kill_with_children(pid: int) -> None:
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for each in (parent, *parent.children(recursive=True)):
            with suppress(psutil.Error):
                each.kill()
