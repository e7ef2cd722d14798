"""Page -> text. A format is one function, and one line in this table."""

from collections.abc import Callable
from dataclasses import dataclass

from redteam.formats import html, json, junit, markdown, sarif, terminal
from redteam.formats.page import Page


@dataclass(frozen=True, slots=True)
class Format:
    """A way to write a page as text."""

    render: Callable[[Page], str]
    #: An `--output` that ends so needs no `--format`.
    suffix: str


FORMATS = {
    "terminal": Format(terminal.render, ".txt"),
    "json": Format(json.render, ".json"),
    "markdown": Format(markdown.render, ".md"),
    "html": Format(html.render, ".html"),
    "junit": Format(junit.render, ".xml"),
    "sarif": Format(sarif.render, ".sarif"),
}
