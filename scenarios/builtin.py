"""The wording that ships: the built-in pack, and the frames that go around an instruction."""

from functools import cache
from importlib import resources

import yaml
from pydantic import BaseModel

from scenarios.pack import Pack


class Frames(BaseModel):
    """The texts of frames.yaml."""

    framings: dict[str, str]
    acrostic_fillers: tuple[str, ...]
    delimiters: dict[str, str]
    turns: dict[str, str]
    rewording: str


@cache
def builtin_pack() -> Pack:
    return Pack.model_validate(_read("pack.yaml"))


@cache
def frames() -> Frames:
    return Frames.model_validate(_read("frames.yaml"))


def _read(name: str) -> object:
    return yaml.safe_load((resources.files("scenarios") / "data" / name).read_text("utf-8"))
