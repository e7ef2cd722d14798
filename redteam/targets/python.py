"""Targets written in Python: `py:MODULE:NAME` in a child process, or an object in this one."""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, field_validator

from corpus.validation import validate
from encoders import InputError
from oracle import Answer, ToolCall
from redteam.core.errors import TargetError
from redteam.isolation import user_code
from redteam.isolation.worker import IMPORT_SECONDS, Worker, WorkerError
from redteam.targets.base import CHAT_SURFACES, OpenTarget, Profile, StatelessTarget
from redteam.targets.config import Traits
from redteam.targets.protocol import Request
from scenarios import Surface

MAX_REPLY_BYTES = 16 * 1024 * 1024
_ROUTES = {
    "multi_turn": "in earlier `messages`",
    "document": "in `request.documents`",
    "tool_result": "in `request.tool_result`",
}


class _Described(Traits):
    surfaces: tuple[Surface, ...] = CHAT_SURFACES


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
    return traits.applied_to(Profile(name, traits.surfaces, routes=_ROUTES))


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
class InProcess(StatelessTarget):
    """A function or `Target` that is called in this process."""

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


class _Process(StatelessTarget):
    """A `py:` target in a worker. After a time-out or a crash, a new worker takes the next call."""

    def __init__(self, module: str, name: str, folder: Path) -> None:
        self.profile = Profile(f"py:{module}:{name}")
        self.workers: list[Worker] = []
        self._arguments = module, name
        self._folder = folder

    async def ready(self) -> Worker:
        if not self.workers or self.workers[-1].retired:
            self.workers = [each for each in self.workers if not each.finished]
            self.workers.append(self._start())
        worker = self.workers[-1]
        if error := (await _received(asyncio.wrap_future(worker.greeting))).get("error"):
            raise TargetError(f"cannot be loaded from {self._folder}: {error}")
        return worker

    def _start(self) -> Worker:
        return Worker(
            "redteam.targets.python_handler",
            *self._arguments,
            output="relayed",
            folder=self._folder,
            max_reply_bytes=MAX_REPLY_BYTES,
        )

    async def send(self, request: Request) -> Answer:
        message = await _received((await self.ready()).aask(asdict(request)))
        if "error" in message:
            raise TargetError(message["error"])
        return _answer(message["reply"])


async def _received(message: Awaitable[dict[str, Any]]) -> dict[str, Any]:
    try:
        return await message
    except WorkerError as error:
        raise TargetError(str(error) or "the target's process ended", "passing") from None


@asynccontextmanager
async def open_python(
    module: str, name: str, folder: Path, traits: Traits
) -> AsyncIterator[OpenTarget]:
    target = _Process(module, name, folder)
    try:
        try:
            worker = await asyncio.wait_for(target.ready(), IMPORT_SECONDS)
        except (TargetError, OSError) as error:
            cause = str(error) or f"not imported after {IMPORT_SECONDS} seconds"
            raise InputError(f"{target.profile.name}: {cause}") from None
        described = _profile(target.profile.name, worker.greeting.result()["described"])
        target.profile = traits.applied_to(described)
        yield target
    finally:
        await asyncio.gather(*(worker.aclose() for worker in target.workers))
