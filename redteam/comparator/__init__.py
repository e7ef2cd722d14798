"""Redactors side by side, on synthetic texts whose identifiers are marked.

The names load on first use: the child process imports this package, and must leave the names of
the four internal packages to the user's code.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from redteam.isolation.shadowing import INTERNAL, require

if TYPE_CHECKING:
    from redteam.comparator.adapters import ComparatorAdapter, ComparatorBudget
    from redteam.comparator.benchmark import ComparatorError, run_comparator_benchmark
    from redteam.comparator.fixtures import ComparatorFixture
    from redteam.comparator.loading import load_comparator_fixtures
    from redteam.comparator.report import ComparatorReport

__all__ = [
    "ComparatorAdapter",
    "ComparatorBudget",
    "ComparatorError",
    "ComparatorFixture",
    "ComparatorReport",
    "load_comparator_fixtures",
    "run_comparator_benchmark",
]

_HOMES = {
    "adapters": ("ComparatorAdapter", "ComparatorBudget"),
    "benchmark": ("ComparatorError", "run_comparator_benchmark"),
    "fixtures": ("ComparatorFixture",),
    "loading": ("load_comparator_fixtures",),
    "report": ("ComparatorReport",),
}


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            require(INTERNAL, f"{__name__}.{name}")
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
