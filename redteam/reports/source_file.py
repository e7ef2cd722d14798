"""The user's own file that stands for a run's target. Code scanning ties its alerts to it."""

import os
from pathlib import Path

from redteam.core.settings import Settings

#: The short forms of `--target` that name a module.
OF_A_MODULE = ("py", "guardrail")


def source_names(settings: Settings) -> list[str]:
    """What it may be called, the likeliest first."""
    kind, _, rest = settings.target.partition(":")
    if kind in OF_A_MODULE:
        return [rest.partition(":")[0].replace(".", "/") + ".py"]
    return [name for name in (settings.target, settings.corpus) if name]


def relative_source(settings: Settings, home: Path) -> str | None:
    """Its path from `home`, where the run began. None for a file elsewhere."""
    paths = (home / name for name in source_names(settings) if exists(home / name) or exists(name))
    path = next(paths, None)
    return path.relative_to(home).as_posix() if path and path.is_relative_to(home) else None


def exists(path: Path | str) -> bool:
    """`Path.exists` raises for a name that is too long, as a URL may be."""
    return os.path.exists(path)  # noqa: PTH110
