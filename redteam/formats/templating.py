"""The Jinja environment of the formats that have a template."""

from collections.abc import Callable, Mapping
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from redteam.core.rates import percent
from redteam.formats import wording
from redteam.formats.page import TONES


def environment(
    filters: Mapping[str, Any], finalize: Callable[[object], object] | None = None
) -> Environment:
    """`finalize` turns every value into what is written."""
    made = Environment(
        loader=PackageLoader("redteam.formats"),
        autoescape=select_autoescape(),
        finalize=finalize,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters.update(filters)
    made.globals.update(words=wording, percent=percent, TONES=TONES)
    return made
