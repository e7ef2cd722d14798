"""From a description to an open target: one line for each kind."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from encoders import InputError
from redteam.core.plugins import find_target
from redteam.core.settings import Settings
from redteam.models.local import LocalModel
from redteam.targets.config import (
    DemoConfig,
    HfConfig,
    HttpConfig,
    OpenAiConfig,
    PluginConfig,
    PyConfig,
    RedactorConfig,
)
from redteam.targets.connection import Connection, OpenTarget, Profile
from redteam.targets.loading import load_target
from redteam.targets.python import open_python
from redteam.targets.simulated_model import simulated_model
from redteam.targets.support_app import TOOL, Model, SupportApp, instructions
from redteam.wire.source import Source
from scenarios import SURFACES, Surface

if TYPE_CHECKING:
    from redteam.wire.site import Observer

#: A batch on a CPU takes long, and a call may wait for other batches first.
_LOCAL_TIMEOUT = 900
_LOCAL_BATCH = 8


def open_target(
    settings: Settings, folder: Path, observer: "Observer | None" = None
) -> AbstractAsyncContextManager[OpenTarget]:
    """Nothing is sent until the target is used."""
    config, source = load_target(settings.target, settings.model, settings.authorize, folder)
    match config:
        case DemoConfig():
            profile = Profile(f"demo:{config.defence}", SURFACES, simulated=True)
            return nullcontext(_support_app(config, profile, simulated_model, settings.seed))
        case HfConfig():
            return _open_hf(config, source, settings.seed)
        case OpenAiConfig():
            return _open_openai(config, source, settings.seed, observer)
        case PyConfig():
            return open_python(config.module, config.name, folder, config)
        case PluginConfig():
            with source.at("name"):
                return open_python(*find_target(config.name), folder, config)
        case HttpConfig():
            from redteam.targets.http.app import open_http

            return open_http(config, source, settings.seed, observer)
        case RedactorConfig():
            from redteam.targets.redactor import open_redactor_target

            return open_redactor_target(config, settings, folder)


def _support_app(
    config: DemoConfig | HfConfig | OpenAiConfig, profile: Profile, model: Model, seed: int
) -> SupportApp:
    # What answers at an `openai:` URL may be an agent with real tools, so tool attacks on it run
    # only where the target file names a tool.
    by_text = not isinstance(config, OpenAiConfig)
    own_prompt = None if isinstance(config, DemoConfig) else config.system
    system, secrets = instructions(own_prompt, config.secrets, seed, tool_by_text=by_text)
    tools = config.forbidden_tools or ((TOOL,) if by_text and not own_prompt else ())
    traits = config.model_copy(update={"secrets": secrets, "forbidden_tools": tools})
    return SupportApp(traits.applied_to(profile), model, config.defence, system, by_text)


def _surfaces(takes_tool_results: bool) -> tuple[Surface, ...]:
    return tuple(each for each in SURFACES if each != "tool_result" or takes_tool_results)


@asynccontextmanager
async def _open_hf(config: HfConfig, source: Source, seed: int) -> AsyncIterator[Connection]:
    folder = source.path(config.model)
    name = str(folder) if folder.is_dir() else config.model
    model = LocalModel(name, seed, config.max_tokens, config.temperature)
    if not model.takes_role("system"):
        raise InputError(f"hf:{config.model}: its chat template takes no system prompt")
    surfaces = _surfaces(model.takes_role("tool"))
    profile = Profile(f"hf:{config.model}", surfaces, timeout=_LOCAL_TIMEOUT, batch=_LOCAL_BATCH)
    async with model.serving():
        yield _support_app(config, profile, model.answer, seed)


@asynccontextmanager
async def _open_openai(
    config: OpenAiConfig, source: Source, seed: int, observer: "Observer | None"
) -> AsyncIterator[Connection]:
    from redteam.models.chat_completions import open_chat_completions

    known = config.secrets, config.forbidden_tools
    async with open_chat_completions(config, source, observer, *known) as model:
        profile = Profile(f"openai:{model.name} {config.model}", _surfaces(config.tools))
        yield _support_app(config, profile, model.answer, seed)
