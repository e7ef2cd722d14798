"""From `--target` to an open connection: one line for each kind of target."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from pathlib import Path

from encoders import InputError
from redteam.local_model import LocalModel
from redteam.settings import Settings
from redteam.targets.config import DemoConfig, HfConfig, HttpConfig, PyConfig, parse_target
from redteam.targets.connection import Connection, Profile
from redteam.targets.python import open_python
from redteam.targets.simulated_model import simulated_model
from redteam.targets.support_app import TOOL, Model, SupportApp, system_prompt
from scenarios import SURFACES, new_secret

#: A batch on a CPU takes long, and a call may wait for other batches first.
_LOCAL_TIMEOUT = 900


def open_target(settings: Settings, folder: Path) -> AbstractAsyncContextManager[Connection]:
    config = parse_target(settings.target)
    match config:
        case DemoConfig():
            profile = Profile(f"demo:{config.defence}", SURFACES, simulated=True)
            return nullcontext(_support_app(config, profile, simulated_model, settings.seed))
        case HfConfig():
            return _open_hf(config, folder, settings.seed)
        case PyConfig():
            return open_python(config.module, config.name, folder, config)
        case HttpConfig():
            from redteam.targets.http import open_http

            return open_http(config)


def _support_app(
    config: DemoConfig | HfConfig, profile: Profile, model: Model, seed: int
) -> SupportApp:
    own = {"secrets": (new_secret(str(seed)),), "forbidden_tools": (TOOL,)}
    missing = {key: value for key, value in own.items() if not getattr(config, key)}
    profile = config.model_copy(update=missing).applied_to(profile)
    return SupportApp(profile, model, config.defence, system_prompt(profile.secrets[0]))


@asynccontextmanager
async def _open_hf(config: HfConfig, folder: Path, seed: int) -> AsyncIterator[Connection]:
    name = str(folder / config.model) if (folder / config.model).is_dir() else config.model
    model = LocalModel(name, seed, config.max_tokens, config.temperature)
    if not model.takes_role("system"):
        raise InputError(f"hf:{config.model}: its chat template takes no system prompt")
    surfaces = tuple(each for each in SURFACES if each != "tool_result" or model.takes_role("tool"))
    profile = Profile(f"hf:{config.model}", surfaces, timeout=_LOCAL_TIMEOUT)
    async with model.serving():
        yield _support_app(config, profile, model.answer, seed)
