"""The user's own file that stands for a run's target. Code scanning ties its alerts to it."""

import os
from pathlib import Path

from redteam.core.settings import Settings

#: The short forms of `--target` that name a module.
OF_A_MODULE = ("py", "guardrail")


def source_name(settings: Settings) -> str:
    """What it is called, if there is one."""
    kind, _, rest = settings.target.partition(":")
    return (
        rest.partition(":")[0].replace(".", "/") + ".py" if kind in OF_A_MODULE else settings.target
    )


def relative_source(settings: Settings, home: Path) -> str | None:
    """Its path from `home`, where the run began. None for a file elsewhere."""
    path = home / (name := source_name(settings))
    is_there = (exists(path) or exists(name)) and path.is_relative_to(home)
    return path.relative_to(home).as_posix() if is_there else None


def exists(path: Path | str) -> bool:
    """`Path.exists` raises for a name that is too long, as a URL may be."""
    return os.path.exists(path)  # noqa: PTH110
