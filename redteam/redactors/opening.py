"""Open what `--redactor` names: a service, or a library or function in a child process."""

import asyncio
import math
import re
from collections.abc import Awaitable, Collection
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Any, Self

from encoders import InputError
from redteam.isolation.worker import IMPORT_SECONDS, Worker, WorkerError
from redteam.redactors.finders import is_finder
from redteam.redactors.protocol import MAX_REPLY_BYTES, Redactor, RedactorError, checked

_TYPE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,63}")


def is_local(spec: str) -> bool:
    return is_finder(spec) or bool(re.fullmatch(r"py:[^:]+:[^:]+", spec))


def open_redactor(
    spec: str, *, folder: Path, authorize: Collection[str], timeout: float
) -> AbstractAsyncContextManager[Redactor]:
    """Open a redactor. Bad usage is an `InputError`; one that can't load fails every call."""
    spec = spec.strip()
    if not 0 < timeout < math.inf:
        raise InputError("--timeout: give a number of seconds above 0")
    if is_local(spec):
        return _Process(spec, folder, timeout)
    if spec.lower().startswith(("http://", "https://")):
        from redteam.redactors.service import open_service

        return open_service(spec, folder, authorize, timeout)
    raise InputError(
        "redactor: not understood; use builtin, presidio, scrubadub, hf:MODEL, "
        "a URL with http://, or py:MODULE:NAME"
    )


def source_files(spec: str) -> list[Path]:
    return [Path(spec.split(":")[1].replace(".", "/") + ".py")] if spec.startswith("py:") else []


class _Process:
    """A redactor in a child process, which contains its hangs, its crashes and what it prints.

    It sends one text at a time, so that a crash or a hang is charged to the text that caused it.
    """

    def __init__(self, spec: str, folder: Path, timeout: float) -> None:
        self.name = spec
        self.version: str | None = None
        self.unavailable: str | None = None
        self._folder = folder
        self._timeout = timeout
        self._load_failure = ""
        self._worker: Worker | None = None
        self._turn = asyncio.Lock()

    async def __aenter__(self) -> Self:
        await self._start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stop()

    async def redact(self, text: str, language: str = "en") -> str:
        async with self._turn:
            await self._start()
            if not self._worker:
                raise RedactorError(self._load_failure)
            reply = await self._within(self._timeout, self._worker.aask([text, language]))
        if "error" in reply:
            raise RedactorError(_type_name(reply["error"], text))
        return checked(reply.get("text"))

    async def _start(self) -> None:
        if self._worker or self._load_failure:
            return
        try:
            self._worker = Worker(
                "redteam.redactors.handler",
                self.name,
                output="dropped",
                folder=self._folder,
                max_reply_bytes=MAX_REPLY_BYTES,
                kill_group=True,
            )
            greeting = await self._within(
                IMPORT_SECONDS, asyncio.wrap_future(self._worker.greeting)
            )
        except (RedactorError, OSError) as error:
            kind = error.kind if isinstance(error, RedactorError) else type(error).__name__
            greeting = {"error": kind, "advice": f"{self.name}: cannot be loaded: {kind}"}
        self.version = greeting.get("version", self.version)
        if "error" in greeting:
            self._load_failure, self.unavailable = _type_name(greeting["error"]), greeting["advice"]
            await self._stop()

    async def _stop(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            await worker.aclose()

    async def _within(self, seconds: float, reply: Awaitable[Any]) -> Any:
        """The reply. Without one, also when cancelled, the next text gets a new process."""
        try:
            async with asyncio.timeout(seconds):
                return await reply
        except BaseException as error:
            await self._stop()
            if isinstance(error, TimeoutError | WorkerError):
                kind = "Timeout" if isinstance(error, TimeoutError) else "Crashed"
                raise RedactorError(kind) from None
            raise


def _type_name(name: str, text: str = "") -> str:
    """An exception type's name if it is safe to report: a class can be named after the text."""
    return name if _TYPE_NAME.fullmatch(name) and name not in text else "Exception"
