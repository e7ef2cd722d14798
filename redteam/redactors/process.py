"""A redactor in a child process, which contains its hangs, its crashes and what it prints."""

import asyncio
import json
import os
import re
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from redteam.isolation.user_code import IMPORT_SECONDS, child_command
from redteam.redactors.protocol import MAX_REPLY_BYTES, Redactor, RedactorError, checked

_TYPE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,63}")


class _Process:
    """One text at a time, so that a crash or a hang is charged to the text that caused it."""

    def __init__(self, spec: str, folder: Path, timeout: float) -> None:
        self.name = spec
        self.version: str | None = None
        self.unavailable: str | None = None
        self._folder = folder
        self._timeout = timeout
        self._load_failure: str | None = None
        self._child: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()

    async def redact(self, text: str, language: str = "en") -> str:
        async with self._turn:
            await self.start()
            if self._load_failure:
                raise RedactorError(self._load_failure)
            reply = await self._exchange(json.dumps([text, language]) + "\n", self._timeout)
        if "error" in reply:
            raise RedactorError(_type_name(reply["error"], text))
        return checked(reply.get("text"))

    async def start(self) -> None:
        if self._child or self._load_failure:
            return
        try:
            self._child = await asyncio.create_subprocess_exec(
                *child_command("redteam.redactors.child", self.name),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,
                cwd=self._folder,
                limit=MAX_REPLY_BYTES,
                start_new_session=True,
            )
            greeting = await self._exchange("", IMPORT_SECONDS)
        except (RedactorError, OSError) as error:
            kind = error.kind if isinstance(error, RedactorError) else type(error).__name__
            greeting = {"error": kind, "advice": f"{self.name}: cannot be loaded: {kind}"}
        self.version = greeting.get("version", self.version)
        if "error" in greeting:
            self._load_failure, self.unavailable = _type_name(greeting["error"]), greeting["advice"]
            await self.stop()

    async def stop(self) -> None:
        child, self._child = self._child, None
        if child:
            with suppress(ProcessLookupError, PermissionError):
                # The whole group, as a redactor may wrap a program of its own.
                os.killpg(child.pid, signal.SIGKILL) if hasattr(os, "killpg") else child.kill()
            with suppress(TimeoutError):
                await asyncio.wait_for(child.communicate(b""), 2)

    async def _exchange(self, request: str, seconds: float) -> dict[str, Any]:
        assert self._child and self._child.stdin and self._child.stdout
        reply = None
        try:
            self._child.stdin.write(request.encode())
            async with asyncio.timeout(seconds):
                reply = dict(json.loads(await self._child.stdout.readline()))
        except TimeoutError:
            raise RedactorError("Timeout") from None
        except (ValueError, TypeError):
            raise RedactorError("Crashed") from None
        finally:
            # Also when cancelled: a late reply would be taken for the next text's.
            if reply is None:
                await self.stop()
        return reply


def _type_name(name: str, text: str = "") -> str:
    """A class can be made at run time, and named after the text."""
    return name if _TYPE_NAME.fullmatch(name) and name not in text else "Exception"


@asynccontextmanager
async def open_process(spec: str, folder: Path, timeout: float) -> AsyncIterator[Redactor]:
    redactor = _Process(spec, folder, timeout)
    try:
        await redactor.start()
        yield redactor
    finally:
        await redactor.stop()
