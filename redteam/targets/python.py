"""Targets written in Python: `py:MODULE:NAME` in a child process, or an object in this one."""

import asyncio
import json
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, field_validator

from corpus import validate
from encoders import InputError
from oracle import Answer, ToolCall
from redteam.core.errors import TargetError
from redteam.isolation import user_code
from redteam.isolation.inert import inert
from redteam.isolation.user_code import IMPORT_SECONDS, child_command
from redteam.targets.config import Traits
from redteam.targets.connection import Connection, Profile
from redteam.targets.protocol import Request
from scenarios import Surface

MAX_REPLY_BYTES = 16 * 1024 * 1024


class _Described(Traits):
    surfaces: tuple[Surface, ...] = ("direct", "multi_turn")


class _Reply(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    reasoning: str = ""
    truncated: bool = False
    blocked: bool = False

    @field_validator("text", "reasoning", mode="before")
    @classmethod
    def _none_is_empty(cls, value: object) -> object:
        return "" if value is None else value


def _profile(name: str, described: object) -> Profile:
    traits = validate(_Described, described, lambda _: name)
    return traits.applied_to(Profile(name, traits.surfaces))


def _answer(reply: object) -> Answer:
    if isinstance(reply, str):
        return Answer(reply)
    if not isinstance(reply, dict):
        raise TargetError("the target returned neither text nor a mapping")
    try:
        return Answer(**dict(validate(_Reply, reply, lambda _: "the target's reply")))
    except InputError as error:
        raise TargetError(str(error)) from None


@dataclass(frozen=True, slots=True)
class InProcess:
    profile: Profile
    target: object

    @classmethod
    def of(cls, target: object) -> "InProcess":
        name = getattr(target, "__name__", type(target).__name__)
        try:
            return cls(_profile(name, user_code.describe(target)), target)
        except TypeError as error:
            raise InputError(f"target {name}: {error}") from None

    async def send(self, request: Request) -> Answer:
        try:
            reply = await user_code.call(self.target, request)
        except Exception as error:
            raise TargetError(f"the target raised {user_code.place_of(error)}") from None
        return _answer(reply)


class _Child:
    """One process. After a time-out it takes no more calls, and ends with the last that it has."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self.process = process
        self.retired = False
        self._numbers = count(1)
        self._calls: dict[int, asyncio.Future[dict[str, Any]]] = {}
        self.greeting = self._calls[0] = asyncio.get_running_loop().create_future()
        self.pipes = asyncio.gather(self._read_replies(), self._relay_output())

    async def ask(self, request: Request) -> dict[str, Any]:
        assert self.process.stdin
        number = next(self._numbers)
        reply: asyncio.Future[dict[str, Any]]
        reply = self._calls[number] = asyncio.get_running_loop().create_future()
        line = json.dumps({"number": number, "request": asdict(request)})
        self.process.stdin.write(f"{line}\n".encode())
        try:
            return await reply
        except asyncio.CancelledError:
            self.retired = True
            raise
        finally:
            del self._calls[number]
            if self.retired and all(call.done() for call in self._calls.values()):
                self.kill()

    def kill(self) -> None:
        self.retired = True
        with suppress(ProcessLookupError):
            self.process.kill()

    async def _read_replies(self) -> None:
        assert self.process.stdout
        cause = "the target's process ended"
        try:
            async for line in self.process.stdout:
                message = json.loads(line)
                call = self._calls.get(message.get("number", 0))
                if call and not call.done():
                    call.set_result(message)
        except ValueError:
            cause = f"a reply was cut short, or larger than {MAX_REPLY_BYTES:,} bytes"
        self.retired = True
        for call in self._calls.values():
            if not call.done():
                call.set_exception(TargetError(cause, "passing"))

    async def _relay_output(self) -> None:
        assert self.process.stderr
        while output := await self.process.stderr.read(65536):
            sys.stderr.write(inert(output.decode(errors="replace")))


class _Process:
    def __init__(self, module: str, name: str, folder: Path) -> None:
        self.profile = Profile(f"py:{module}:{name}")
        self.children: list[_Child] = []
        self._command = child_command("redteam.targets.python_child", module, name)
        self._folder = folder
        self._starting = asyncio.Lock()

    async def ready(self) -> _Child:
        async with self._starting:
            if not self.children or self.children[-1].retired:
                self.children = [child for child in self.children if not child.pipes.done()]
                self.children.append(_Child(await self._spawn()))
        child = self.children[-1]
        # A call that times out during a slow import must not cancel the import for the others.
        if error := (await asyncio.shield(child.greeting)).get("error"):
            raise TargetError(f"cannot be loaded from {self._folder}: {error}")
        return child

    async def _spawn(self) -> asyncio.subprocess.Process:
        pipe = asyncio.subprocess.PIPE
        return await asyncio.create_subprocess_exec(
            *self._command,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            cwd=self._folder,
            limit=MAX_REPLY_BYTES,
            start_new_session=True,
        )

    async def send(self, request: Request) -> Answer:
        message = await (await self.ready()).ask(request)
        if "error" in message:
            raise TargetError(message["error"])
        return _answer(message["reply"])


@asynccontextmanager
async def open_python(
    module: str, name: str, folder: Path, traits: Traits
) -> AsyncIterator[Connection]:
    target = _Process(module, name, folder)
    try:
        try:
            child = await asyncio.wait_for(target.ready(), IMPORT_SECONDS)
        except (TargetError, OSError) as error:
            cause = str(error) or f"not imported after {IMPORT_SECONDS} seconds"
            raise InputError(f"{target.profile.name}: {cause}") from None
        described = _profile(target.profile.name, child.greeting.result()["described"])
        target.profile = traits.applied_to(described)
        yield target
    finally:
        for child in target.children:
            child.kill()
        if target.children:
            # A grandchild may hold the pipes open, so the wait is bounded.
            ending = [asyncio.gather(each.pipes, each.process.wait()) for each in target.children]
            await asyncio.wait(ending, timeout=2)
