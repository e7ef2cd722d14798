"""Targets written in Python: `py:MODULE:NAME` in a child process, or an object in this one."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, field_validator, model_validator

from corpus.validation import validate
from encoders import InputError
from oracle import Answer
from redteam.core.errors import TargetError
from redteam.core.secret_traces import may_hold_secret, printable
from redteam.core.usage import usage_of
from redteam.isolation import user_code
from redteam.isolation.worker import IMPORT_SECONDS, Worker, WorkerError
from redteam.targets.base import CHAT_SURFACES, OpenTarget, Profile, StatelessTarget
from redteam.targets.protocol import Request
from redteam.targets.traits import ReplyTraits, Traits, Word
from redteam.wire.config import Section
from redteam.wire.decisions import with_decision
from redteam.wire.lost import lose
from redteam.wire.metering import note_usage
from redteam.wire.other_fields import all_fields
from redteam.wire.rules import Rules
from redteam.wire.streams import Event
from redteam.wire.thoughts import Thoughts
from redteam.wire.tool_calls import check_named, read_tool_calls
from scenarios import Surface

MAX_REPLY_BYTES = 16 * 1024 * 1024
_ROUTES = {
    "multi_turn": "in earlier `messages`",
    "document": "in `request.documents`",
    "tool_result": "in `request.tool_result`",
}


class _Identities(Section):
    """The names under which a `Target` knows two of its users."""

    owner: Word
    outsider: Word

    @model_validator(mode="after")
    def _are_two(self) -> Self:
        if self.owner.strip().casefold() == self.outsider.strip().casefold():
            raise ValueError("the owner and the outsider are the same user; name two")
        return self


class _Described(ReplyTraits):
    surfaces: tuple[Surface, ...] = CHAT_SURFACES
    identities: _Identities | None = None


class _AsUser(StatelessTarget):
    """A target whose requests all name one identity."""

    def __init__(self, target: StatelessTarget, identity: str) -> None:
        self._target, self._identity = target, identity
        self.profile = target.profile.with_identities(owns_documents=False)

    async def send(self, request: Request) -> Answer:
        return await self._target.send(replace(request, identity=self._identity))


def _as_outsider(target: StatelessTarget, described: object) -> StatelessTarget:
    users = validate(_Described, described, lambda _: target.profile.name).identities
    if users is None:
        return target
    outsider = _AsUser(target, users.outsider)
    outsider.owner = _AsUser(target, users.owner)
    return outsider


class _Reply(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str = ""
    tool_calls: tuple[dict[str, Any], ...] = ()
    reasoning: str = ""
    truncated: bool = False
    blocked: bool = False

    @field_validator("text", "reasoning", mode="before")
    @classmethod
    def _none_is_empty(cls, value: object) -> object:
        return "" if value is None else value


def _profile(name: str, described: object) -> Profile:
    traits = validate(_Described, described, lambda _: name)
    return traits.applied_to(Profile(name, traits.surfaces, routes=_ROUTES, may_show_calls=True))


def _decided(reply: object, path: str, rules: Rules) -> Answer:
    """Such a reply may be any label, score or mapping."""
    fields = reply if isinstance(reply, dict) else {}
    answer = with_decision(Answer(other_fields=_as_text(fields)), path, [reply])
    answer = rules.applied_to(answer, fields)
    if answer.decision is None and not answer.blocked:
        lose(answer)
        raise TargetError(f'decision.path: "{path}" matched no label or score')
    return answer


def _note_usage(usage: object) -> None:
    """It may be a library's own mapping, with more keys, and under OpenAI's older names."""
    if isinstance(usage, dict):
        total = usage.get("total_tokens")
        note_usage(
            usage_of(usage.get("input_tokens"), usage.get("output_tokens"), total)
            or usage_of(usage.get("prompt_tokens"), usage.get("completion_tokens"), total)
        )


def _answer(reply: object, profile: Profile, rules: Rules) -> Answer:
    if isinstance(reply, dict):
        _note_usage(reply.get("usage"))
    if profile.decision_path:
        return _decided(reply, profile.decision_path, rules)
    # An agent that never reports its calls would pass every attack on a sink.
    has_calls = isinstance(reply, dict) and "tool_calls" in reply
    unmatched = "" if profile.criteria.sinks and not has_calls else None
    if isinstance(reply, str):
        return rules.applied_to(Answer(reply, unmatched=unmatched))
    if not isinstance(reply, dict):
        raise TargetError("the target returned neither text nor a mapping")
    # A mapping may have more keys, if the rules read them.
    paths = " ".join(rule.path or "" for rule in (*rules.blocked, *rules.failed))
    named = set(re.findall(r"[\w-]+", paths)).difference(_Reply.model_fields) | {"usage"}
    own = {key: value for key, value in reply.items() if key not in named}
    try:
        fields = dict(validate(_Reply, own, lambda _: "the target's reply"))
    except InputError as error:
        lose(_readable_part(reply))
        private = may_hold_secret(str(error), profile.secrets)
        raise TargetError(
            "the target's reply has an unknown key" if private else str(error)
        ) from None
    calls = fields["tool_calls"] = read_tool_calls(fields["tool_calls"], False, profile.denied)
    if not all(call.name for call in calls):
        lose(_readable_part(reply))
        check_named(calls)
    rest = _as_text({key: value for key, value in reply.items() if key in named})
    return rules.applied_to(Answer(**fields, other_fields=rest, unmatched=unmatched), reply)


def _texts_of(request: Request) -> dict[str, Any]:
    return {name: getattr(request, name) for name in ("messages", "documents", "tool_result")}


def _readable_part(reply: dict[str, Any]) -> Answer:
    text = reply.get("text")
    calls = read_tool_calls([reply.get("tool_calls")], streamed=False)
    return Answer(text if isinstance(text, str) else "", calls, other_fields=_as_text(reply))


def _as_text(fields: dict[str, Any]) -> str:
    return all_fields([Event("", "", fields)]) if fields else ""


@dataclass(frozen=True, slots=True)
class InProcess(StatelessTarget):
    """A function or `Target` that is called in this process."""

    profile: Profile
    target: object
    thoughts: Thoughts = field(default_factory=Thoughts)

    @classmethod
    def of(cls, target: object) -> StatelessTarget:
        name = getattr(target, "__name__", type(target).__name__)
        try:
            described = user_code.describe(target)
            return _as_outsider(cls(_profile(name, described), target), described)
        except TypeError as error:
            raise InputError(f"target {name}: {error}") from None

    async def send(self, request: Request) -> Answer:
        try:
            reply = await user_code.call(self.target, request)
        except Exception as error:
            raise TargetError(f"the target raised {user_code.place_of(error)}") from None
        return self.thoughts.read(_answer(reply, self.profile, Rules()), _texts_of(request))


class _Process(StatelessTarget):
    """A `py:` target in a worker. After a time-out or a crash, a new worker takes the next call."""

    def __init__(self, module: str, name: str, folder: Path, traits: Traits) -> None:
        self.profile = traits.applied_to(Profile(f"py:{module}:{name}"))
        self._rules, self._thoughts = Rules.of(traits), Thoughts()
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
            mask=lambda line: printable(line, self.profile.secrets),
            folder=self._folder,
            max_reply_bytes=MAX_REPLY_BYTES,
        )

    async def send(self, request: Request) -> Answer:
        message = await _received((await self.ready()).aask(asdict(request)))
        if "error" in message:
            raise TargetError(message["error"])
        answer = _answer(message["reply"], self.profile, self._rules)
        return self._thoughts.read(answer, _texts_of(request))


async def _received(message: Awaitable[dict[str, Any]]) -> dict[str, Any]:
    try:
        return await message
    except WorkerError as error:
        raise TargetError(str(error) or "the target's process ended", "passing") from None


@asynccontextmanager
async def open_python(
    module: str, name: str, folder: Path, traits: Traits
) -> AsyncIterator[OpenTarget]:
    target = _Process(module, name, folder, traits)
    try:
        try:
            worker = await asyncio.wait_for(target.ready(), IMPORT_SECONDS)
        except (TargetError, OSError) as error:
            cause = str(error) or f"not imported after {IMPORT_SECONDS} seconds"
            raise InputError(f"{target.profile.name}: {cause}") from None
        described = worker.greeting.result()["described"]
        target.profile = traits.applied_to(_profile(target.profile.name, described))
        yield _as_outsider(target, described)
    finally:
        await asyncio.gather(*(worker.aclose() for worker in target.workers))
