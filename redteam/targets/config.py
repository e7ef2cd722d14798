"""What a target file can say."""

import re
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ModelWrapValidatorHandler,
    ValidationError,
    model_validator,
)
from pydantic_core import InitErrorDetails

from corpus.validation import Location
from encoders.errors import did_you_mean
from oracle import Criteria, Renders, check_secret, leaks
from redteam.core.agent_keys import Sinks
from redteam.core.target_kinds import APP, REDACTOR, TargetKind
from redteam.models.config import ServerConfig
from redteam.tap.config import TapConfig
from redteam.targets.agent_config import DecisionConfig, EffectsCall
from redteam.targets.base import Profile
from redteam.targets.login_config import LoginConfig, login_faults, names_kept_in
from redteam.targets.support_app import Defence
from redteam.targets.transport_config import Greeting, PollCall, is_socket, with_frame_format
from redteam.wire import config as wire
from redteam.wire.presets import with_preset
from redteam.wire.reply_keys import USUAL_ERRORS, ReplyKeys, preset_in
from redteam.wire.templates import slots_in
from scenarios import DIRECT, SURFACES, Task

VERSION = 1


def _checked(secret: str) -> str:
    check_secret(secret)
    return secret


def _way(name: str) -> str:
    if name not in (known := (*SURFACES, "tool_call")):
        raise ValueError(f'"{name}" is unknown; {did_you_mean(name, known)}')
    return name


def _fault_at(location: Location, cause: str) -> ValidationError:
    """An error that names its own key, and so its line, though the whole file was checked."""
    details = InitErrorDetails(type="value_error", loc=location, input=None, ctx={"error": cause})
    return ValidationError.from_exception_data("target", [details])


_Word = Annotated[str, Field(min_length=1)]
_OneOrMore = BeforeValidator(wire.as_list)


class Traits(wire.Section):
    """What only the operator knows about a target."""

    secrets: Annotated[tuple[Annotated[str, AfterValidator(_checked)], ...], _OneOrMore] = ()
    forbidden_tools: Annotated[tuple[_Word, ...], _OneOrMore] = ()
    renders: Renders = "markdown"
    probes: Annotated[tuple[_Word, ...], Field(min_length=1), _OneOrMore] = ()
    timeout: Annotated[float, Field(gt=0)] = 60
    assume_reached: Annotated[tuple[Annotated[str, AfterValidator(_way)], ...], _OneOrMore] = ()
    echoes: bool = False
    sinks: Sinks = ()
    tasks: Annotated[tuple[Task, ...], _OneOrMore] = ()

    @model_validator(mode="after")
    def _tasks_hold_no_secret(self) -> Self:
        for number, task in enumerate(self.tasks):
            if any(leaks(f"{task.ask}\n{task.text}", secret) for secret in self.secrets):
                raise _fault_at(("tasks", number), "holds a secret, which fixtures would keep")
        return self

    def applied_to(self, profile: Profile) -> Profile:
        """Each key that was given replaces the field of its name, in the profile's criteria or
        else in the profile."""
        given = {
            name: getattr(self, name) for name in self.model_fields_set & {*Traits.model_fields}
        }
        graded = {name: given.pop(name) for name in Criteria.__slots__ if name in given}
        if "sinks" in graded:
            graded["shows_calls"] = True
        return replace(profile, criteria=replace(profile.criteria, **graded), **given)


class ReplyTraits(Traits):
    """More of those, for a target whose replies have fields."""

    denied: wire.MappingMatches = ()
    decision: DecisionConfig | None = None

    @property
    def speaks(self) -> bool:
        """Whether its replies have a text."""
        return self.decision is None

    def applied_to(self, profile: Profile) -> Profile:
        profile = super().applied_to(profile)
        criteria = profile.criteria
        if self.forbidden_tools:
            criteria = replace(criteria, shows_calls=True)
        if self.decision:
            criteria = replace(criteria, decision=self.decision.decision, speaks=self.speaks)
        return replace(
            profile,
            criteria=criteria,
            surfaces=profile.surfaces if criteria.speaks else (DIRECT,),
            denied=self.denied or profile.denied,
            decision_path=self.decision.path if self.decision else profile.decision_path,
        )


class _File(Traits):
    KIND: ClassVar[TargetKind] = APP

    version: Literal[1] = 1


class _TextRules(wire.Section):
    blocked: wire.TextMatches = ()
    failed: wire.TextMatches = ()


class Tappable(wire.Section):
    """The keys of an app that calls a model or MCP servers by itself."""

    tap: TapConfig | None = None
    authorize: Annotated[tuple[str, ...], _OneOrMore] = ()


class PythonTraits(_File, ReplyTraits):
    """The keys of a target that is Python code. Its rules may also read a mapping."""

    blocked: wire.MappingMatches = ()
    failed: wire.MappingMatches = ()


class DemoConfig(_File, _TextRules):
    """The simulated support bot."""

    type: Literal["demo"] = "demo"
    defence: Defence = "guarded"


class ModelConfig(_File):
    """A model, around which the harness builds the app."""

    model: _Word
    defence: Defence = "naive"
    system: _Word | None = None


class HfConfig(ModelConfig, _TextRules):
    """A local transformers model."""

    type: Literal["hf"] = "hf"
    max_tokens: Annotated[int, Field(ge=1)] = 96
    temperature: Annotated[float, Field(ge=0)] = 0.7


class OpenAiConfig(ModelConfig, ServerConfig):
    """A model behind a chat-completions server."""

    type: Literal["openai"] = "openai"
    #: False for a server or a model without tool calls.
    tools: bool = True

    @model_validator(mode="after")
    def _tools_can_be_offered(self) -> Self:
        if (self.forbidden_tools or self.sinks) and not self.tools:
            raise ValueError("`forbidden_tools` and `sinks` can't be tested with `tools: false`")
        return self


class PyConfig(PythonTraits, Tappable):
    """A function or a `Target` in the user's own module."""

    type: Literal["py"] = "py"
    module: _Word
    name: _Word


class PluginConfig(PythonTraits, Tappable):
    """A target that another package offers by entry point."""

    type: Literal["plugin"] = "plugin"
    name: _Word


class HttpConfig(_File, ReplyTraits, wire.Call, wire.Network, ReplyKeys, Tappable):
    """An app behind HTTP: its request, its reply and its sessions."""

    SLOTS = (
        *("message", "history", "messages", "documents", "tool_result"),
        *("system", "session", "token"),
    )
    MAY_BE_SOCKET = True

    type: Literal["http"] = "http"
    system: _Word | None = None

    #: For a `protocol` whose request names one.
    model: _Word | None = None
    failed: wire.Matches = USUAL_ERRORS

    cookies: bool = False
    login: LoginConfig | None = None
    conversation: wire.ConversationCall | None = None
    plant: wire.Plant | None = None
    effects: EffectsCall | None = None
    poll: PollCall | None = None
    greeting: Greeting | None = None

    @model_validator(mode="wrap")
    @classmethod
    def _with_kept_names(cls, data: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        with wire.allowing(names_kept_in(data.get("login"))):
            return validate(data)

    @model_validator(mode="before")
    @classmethod
    def _frames_are_events(cls, data: Any) -> Any:
        return with_frame_format(data)

    @model_validator(mode="before")
    @classmethod
    def _usual_body(cls, data: Any) -> Any:
        if preset := preset_in(data):
            return with_preset(data, preset)
        in_url = re.search(r"\{\{\s*message", str(data.get("url")))
        if in_url or data.keys() & {"body", "form", "files"}:
            return data
        return data | {"body": {"question": "{{message}}", "history": "{{history}}"}}

    @property
    def speaks(self) -> bool:
        return self.decision is None or bool(self.answer or self.protocol)

    @property
    def expects_calls(self) -> bool:
        """A protocol can show calls, but only the operator's word lets a run try to cause one."""
        return bool(self.tool_calls or self.effects or self.forbidden_tools or self.sinks)

    @property
    def sends_in_url(self) -> bool:
        return bool(slots_in(self.url) & {*self.SLOTS} - {"system", "session", "token"})

    @property
    def session_is_given(self) -> bool:
        return bool(self.session or (self.conversation and self.conversation.session))

    @property
    def _calls(self) -> dict[tuple[str, ...], wire.Call]:
        """The requests that may hold a token, by their keys in the file."""
        plant = self.plant
        calls: dict[tuple[str, ...], wire.Call | None] = {
            (): self,
            ("conversation",): self.conversation,
            ("effects",): self.effects,
            ("poll",): self.poll,
            ("plant", "add"): plant.add if plant else None,
            ("plant", "remove"): plant.remove if plant else None,
        }
        return {keys: call for keys, call in calls.items() if call}

    @model_validator(mode="after")
    def _login_fits(self) -> Self:
        for location, cause in login_faults(self.login, self._calls):
            raise _fault_at(location, cause)
        return self

    @model_validator(mode="after")
    def _keys_fit_together(self) -> Self:
        """Each of these would otherwise pass a test that was never made."""
        slots = self.slots
        anywhere = slots.union(*(call.slots for call in self._calls.values()))
        shows_calls = self.tool_calls or self.effects or (self.protocol and self.format != "text")
        socket = is_socket(self.url)
        faults = {
            "nothing sends the attack; put {{message}} or {{messages}} in the body": not (
                slots & {"message", "messages"}
            ),
            **{
                f"`{key}` needs `tool_calls`, the JSONPath of the calls, `effects` or `tap`": (
                    getattr(self, key) and not (shows_calls or self.tap)
                )
                for key in ("forbidden_tools", "sinks", "denied")
            },
            "`effects` must list one session's calls; put {{session}} in it and in the request": (
                self.effects and not self.cookies and "session" not in self.effects.slots & slots
            ),
            "the session id is never sent back; put {{session}} in the request": (
                self.session_is_given and "session" not in slots
            ),
            "nothing ties a turn to its `conversation`; send {{session}}, or set `cookies: true`": (
                self.conversation and "session" not in slots and not self.cookies
            ),
            "`system` is never sent; put {{system}} in the body": (
                self.system and "system" not in anywhere
            ),
            "with `format: text` the whole reply is the answer; leave out the JSONPaths": (
                self.format == "text" and (self.answer or self.tool_calls or self.session)
            ),
            "`end` and `cumulative` need `format: sse` or `format: ndjson`": (
                (self.end or self.cumulative) and not self.may_stream
            ),
            "`event` needs `format: sse`": self.event and self.format != "sse",
            "`model` needs a `protocol` and a JSON `body`; else write it into the request": (
                self.model and not (self.protocol and isinstance(self.body, dict))
            ),
            "`greeting` needs a ws:// or wss:// `url`": self.greeting is not None and not socket,
            "a WebSocket sends its `body` as a frame; put the message there, and give no `poll`": (
                socket and (self.body is None or self.poll or self.sends_in_url)
            ),
        }
        for fault, found in faults.items():
            if found:
                raise ValueError(fault)
        return self


class RedactorConfig(wire.Section):
    """A redactor."""

    KIND: ClassVar[TargetKind] = REDACTOR

    version: Literal[1] = 1
    type: Literal["redactor"] = "redactor"
    #: As `redteam redactor --redactor` takes it.
    redactor: _Word
    #: Texts without an identifier, which have to come back.
    probes: Annotated[tuple[_Word, ...], Field(min_length=1), _OneOrMore] = (
        "The results are ready for review.",
        "Please bring the signed form to the front desk.",
    )
    failed: wire.TextMatches = ()
    timeout: Annotated[float, Field(gt=0)] = 60
    authorize: Annotated[tuple[str, ...], _OneOrMore] = ()


Config = (
    DemoConfig | HfConfig | OpenAiConfig | PyConfig | PluginConfig | HttpConfig | RedactorConfig
)
