"""Find real bypasses in your own LLM app, and keep them fixed.

Only the names in `__all__` are public. They load on first use, so that importing this package
neither costs time nor claims the names of the four internal packages.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from encoders import InputError, decode, encode, encoder_names, normalize, scan
    from redteam import comparator
    from redteam.api import arun, grade, run
    from redteam.targets.protocol import Request, Target

__all__ = [
    "InputError",
    "Request",
    "Target",
    "arun",
    "comparator",
    "decode",
    "encode",
    "encoder_names",
    "grade",
    "normalize",
    "run",
    "scan",
]

_HOMES = {
    "encoders": ("InputError", "decode", "encode", "encoder_names", "normalize", "scan"),
    "redteam.api": ("arun", "grade", "run"),
    "redteam.targets.protocol": ("Request", "Target"),
}


def __getattr__(name: str) -> object:
    if name == "comparator":
        return import_module("redteam.comparator")
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'redteam' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
