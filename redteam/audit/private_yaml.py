"""YAML that holds private values. A slip of a comma can turn one into a key, an alias or a tag,
so no message may quote those either."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ConfigDict, model_validator

from corpus.yaml_files import YamlFile, read_yaml
from encoders import InputError
from encoders.errors import nearest

_QUOTED = re.compile(r""" \(.*|['"].*['"]""", re.DOTALL)
_ADVICE = "; put single quotes around each value"


class PrivateModel(BaseModel):
    """A model that refuses an unknown key, and quotes it only if it is a near miss."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys_alone(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        for key in data:
            if key not in cls.model_fields:
                raise ValueError(_unknown(key, cls.model_fields))
        return {key: value for key, value in data.items() if value is not None}


def read_private_yaml(path: Path, newest_version: int) -> YamlFile:
    """Like `read_yaml`, but each value stays text: +14165550123 and 012345674 are no numbers."""
    try:
        file = read_yaml(path, newest_version)
    except InputError as error:
        cause, quotes = _QUOTED.subn(" …", str(error).removeprefix(str(path)))
        advice = _ADVICE * (quotes > 0 and "not valid YAML" in cause)
        raise type(error)(f"{path}{' '.join(cause.split())}{advice}") from None
    return replace(file, data=_as_written(file.root))


def _as_written(node: yaml.Node) -> Any:
    if isinstance(node, yaml.MappingNode):
        return {key.value: _as_written(value) for key, value in node.value}
    if isinstance(node, yaml.SequenceNode):
        return [_as_written(item) for item in node.value]
    return None if node.tag.endswith(":null") else node.value


def _unknown(key: str, known: Collection[str]) -> str:
    near = nearest(key, known)
    if not near:
        return f"an unknown key; the keys here are {', '.join(known)}"
    is_slip = nearest(key, [near], 0.8) and len(key) <= len(near) + 1
    return f'{f"{key}: " if is_slip else "an "}unknown key; did you mean "{near}"?'
