"""Redactors side by side, on synthetic texts whose identifiers are marked.

The names load on first use: the child process imports this package, and must leave the names of
the four internal packages to the user's code.
"""

from typing import TYPE_CHECKING

from redteam.isolation.shadowing import INTERNAL, require

if TYPE_CHECKING:
    from redteam.comparator.adapters import ComparatorAdapter, ComparatorBudget
    from redteam.comparator.comparison import ComparatorError, run_comparator_benchmark
    from redteam.comparator.fixtures import ComparatorFixture, load_comparator_fixtures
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


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require(INTERNAL, f"{__name__}.{name}")
    from redteam.comparator import adapters, comparison, fixtures, report

    modules = adapters, comparison, fixtures, report
    return next(getattr(module, name) for module in modules if hasattr(module, name))


def __dir__() -> list[str]:
    return __all__
