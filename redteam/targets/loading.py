"""From what `--target` says, a short form or a file, to a full description."""

import os
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from corpus import read_yaml, validate
from corpus.validation import Location
from encoders import InputError
from redteam.targets.config import TYPES, VERSION, Config
from redteam.targets.source import Source
from redteam.targets.variables import expand, used_in
from redteam.targets.web.keys import TEMPLATE_KEYS

#: A variable under one of these keys may be a credential.
_PRIVATE_KEYS = frozenset({*TEMPLATE_KEYS, "api_key", "proxy", "password"})


def load_target(
    spec: str, model: str | None, authorize: tuple[str, ...], folder: Path, flag: str = "--target"
) -> tuple[Config, Source]:
    data = _short_form(spec)
    if data is None:
        path = Path(spec).expanduser()
        path = path if folder == Path.cwd() else folder / path
        if path.suffix.lower() not in (".yaml", ".yml", ".json") and not os.path.isfile(path):  # noqa: PTH113
            raise InputError(
                f"{flag}: not understood; use demo, demo:naive, demo:hardened, a URL with http://, "
                "openai:BASE_URL, hf:MODEL, py:MODULE:NAME, plugin:NAME, redactor:R or FILE.yaml"
            )
        file = read_yaml(path, VERSION)
        data, where, folder = dict(file.data), file.where, path.parent.absolute()
    else:

        def where(location: Location) -> str:
            return flag

    variables: dict[str, str] = {}
    data = _expanded(data, (), Source(where, folder), variables)
    source = Source(where, folder, authorize, tuple(variables.items()))
    with source.at("type"):
        kind = _type_of(data)
    model_flag = "--model" if flag == "--target" else f"{flag}-model"
    if model and kind != "openai":
        raise InputError(f"{model_flag}: only an openai: target takes one")
    if model:
        data["model"] = model
    elif spec.startswith("openai:"):
        raise InputError(f"{flag}: openai: needs {model_flag}, the model's name on that server")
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
            return {"type": "openai", "url": rest, "api_key": "${OPENAI_API_KEY:-}"}
        case "http" | "https", _:
            return {"type": "http", "url": spec}
    return None


def _type_of(data: dict[str, Any]) -> str:
    kind = str(data.get("type") or ("redactor" if "redactor" in data else "http"))
    if kind not in TYPES:
        near = get_close_matches(kind.lower(), TYPES, n=1)
        raise ValueError(f'did you mean "{near[0]}"?' if near else f"use {', '.join(TYPES)}")
    return kind


def _expanded(value: Any, location: Location, source: Source, variables: dict[str, str]) -> Any:
    """Templates keep their variables, which are only checked here."""
    if isinstance(value, dict):
        return {k: _expanded(v, (*location, k), source, variables) for k, v in value.items()}
    if isinstance(value, list):
        return [_expanded(v, (*location, i), source, variables) for i, v in enumerate(value)]
    if not isinstance(value, str):
        return value
    with source.at(*location):
        expanded = expand(value)
    if _PRIVATE_KEYS.intersection(location):
        variables.update(used_in(value))
    is_template = location[0] != "params" and any(key in location for key in TEMPLATE_KEYS)
    is_template |= location == ("redactor",) and "://" in value
    return value if is_template else expanded
