"""From what `--target` says, a short form or a file, to a full description."""

import os
from pathlib import Path
from typing import Any

from corpus import read_yaml, validate
from corpus.validation import Location
from encoders import InputError
from encoders.errors import did_you_mean
from redteam.models.config import USUAL_API_KEY
from redteam.targets.config import TYPES, VERSION, Config
from redteam.wire.source import Source, expand_variables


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
    return validate(TYPES[kind], data, where), source


def _short_form(spec: str) -> dict[str, Any] | None:
    kind, _, rest = spec.strip().partition(":")
    match kind.lower(), rest.split(":"):
        case "demo", ["" | "naive" | "guarded" | "hardened"]:
            return {"type": "demo", "defence": rest or "guarded"}
        case "hf", _ if rest:
            return {"type": "hf", "model": rest}
        case "py", [module, name] if module and name:
            return {"type": "py", "module": module, "name": name}
        case "plugin", _ if rest:
            return {"type": "plugin", "name": rest}
        case "redactor", _ if rest:
            return {"type": "redactor", "redactor": rest}
        case "openai", _:
            return {"type": "openai", "url": rest, "api_key": USUAL_API_KEY}
        case "http" | "https", _:
            return {"type": "http", "url": spec}
    return None


def _type_of(data: dict[str, Any]) -> str:
    kind = str(data.get("type") or ("redactor" if "redactor" in data else "http"))
    if kind not in TYPES:
        raise ValueError(did_you_mean(kind, TYPES))
    return kind
