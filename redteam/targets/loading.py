"""From what `--target` says, a short form or a file, to a description and an open target."""

import os
import re
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from corpus import read_yaml, validate
from corpus.validation import Location
from encoders import InputError
from encoders.errors import did_you_mean
from redteam.core.settings import Settings
from redteam.targets.base import OpenTarget
from redteam.targets.config import VERSION, Config
from redteam.targets.target_types import TYPES, Context
from redteam.wire.source import Source, expand_variables

if TYPE_CHECKING:
    from redteam.wire.site import Observer


def load_target(
    spec: str, model: str | None, authorize: tuple[str, ...], folder: Path
) -> tuple[Config, Source]:
    data = _short_form(spec)
    if data is None:
        path = Path(spec).expanduser()
        path = path if folder == Path.cwd() else folder / path
        if path.suffix.lower() not in (".yaml", ".yml", ".json") and not os.path.isfile(path):  # noqa: PTH113
            raise InputError(
                "--target: not understood; use demo, demo:naive, demo:hardened, a URL with "
                "http://, openai:BASE_URL, hf:MODEL, py:MODULE:NAME, plugin:NAME, redactor:R or "
                "FILE.yaml"
            )
        file = read_yaml(path, VERSION)
        data, where, folder = dict(file.data), file.where, path.parent.absolute()
    else:

        def where(location: Location) -> str:
            return "--target"

    data, source = expand_variables(data, where, folder, authorize)
    with source.at("type"):
        kind = _type_of(data)
    if model and kind != "openai":
        raise InputError("--model: only an openai: target takes one")
    if model:
        data["model"] = model
    elif spec.startswith("openai:"):
        raise InputError("--target: openai: needs --model, the model's name on that server")
    return validate(TYPES[kind].config, data, where), source


def open_target(
    settings: Settings, folder: Path, observer: "Observer | None" = None
) -> AbstractAsyncContextManager[OpenTarget]:
    config, source = load_target(settings.target, settings.model, settings.authorize, folder)
    return TYPES[config.type].open(config, Context(settings, source, folder, observer))


def _short_form(spec: str) -> dict[str, Any] | None:
    for name, each in TYPES.items():
        if match := re.fullmatch(each.short_form, spec.strip(), re.DOTALL):
            keys = {key: value for key, value in match.groupdict().items() if value is not None}
            return {"type": name, **keys, **each.implied}
    return None


def _type_of(data: dict[str, Any]) -> str:
    kind = str(data.get("type") or ("redactor" if "redactor" in data else "http"))
    if kind not in TYPES:
        raise ValueError(did_you_mean(kind, TYPES))
    return kind
