"""Live beside a project whose modules have the names of the four internal packages.

This module imports none of them.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path

#: Each imports only those before it.
INTERNAL = ("encoders", "oracle", "scenarios", "corpus")
_ROOT = Path(__file__).resolve().parents[2]


def prefer_ours() -> None:
    """Order `sys.path` so that our internal packages win. Call it before importing one."""
    here = Path.cwd().resolve()
    kept = [entry for entry in sys.path if _is_root(entry) or Path(entry).resolve() != here]
    # Other folders go last and are not dropped, since they may hold a dependency or a plugin.
    sys.path[:] = sorted(kept, key=_shadows)


def prefer_the_users() -> None:
    """Let imports find the user's modules first, starting from the current folder."""
    sys.path.insert(0, str(Path.cwd()))
    sys.meta_path.insert(0, _UsersFinder())


def require(names: Sequence[str], purpose: str) -> None:
    """Raise `ImportError` if importing one of the names would give another module than ours."""
    for name in names:
        if name in sys.modules:
            origin = getattr(sys.modules[name], "__file__", None)
            places = getattr(sys.modules[name], "__path__", None)
        elif spec := find_spec(name):
            origin, places = spec.origin, spec.submodule_search_locations
        else:
            continue
        place = origin or next(iter(places or ()), "another module")
        if Path(place).resolve() != (_ROOT / name / "__init__.py").resolve():
            raise ImportError(
                f"{purpose} needs redteam's own package `{name}`, but in this process that name "
                f"is taken by {place}. Rename that module or move it into a package; or use the "
                "`redteam` command or the pytest plugin, which work beside it."
            )


class _UsersFinder:
    """Finds a user's folder without `__init__.py`, to which Python would prefer our package."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name not in INTERNAL:
            return None
        spec = PathFinder.find_spec(name, [entry for entry in sys.path if not _is_root(entry)])
        if spec is None or spec.origin:
            return spec
        folders = map(Path, spec.submodule_search_locations or ())
        # A folder of data is no module, and must not cost the user `redteam.scan`.
        return spec if any(any(folder.rglob("*.py")) for folder in folders) else None


def _is_root(entry: str) -> bool:
    return Path(entry).resolve() == _ROOT


def _shadows(entry: str) -> bool:
    specs = (PathFinder.find_spec(name, [entry]) for name in INTERNAL)
    return not _is_root(entry) and any(spec and spec.origin for spec in specs)
