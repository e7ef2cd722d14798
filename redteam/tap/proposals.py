"""What `check` proposes for a tapped app, from the names in its tools' schemas."""

from collections.abc import Iterable

from oracle.sinks import Sink
from redteam.tap.schemas import Schema
from redteam.tap.tools import Tool, words

#: Beside addresses and numbers, these choose who or what an action is done to.
_CHOOSING = {"password", "path", "file", "filename", "channel", "user", "username", "command"}


def signature(tool: Tool) -> str:
    leaves = Schema(tool.schema).leaves()
    return f"{tool.name}({', '.join(f'{chr(46).join(path)}: {kind}' for path, kind in leaves)})"


def likely_sinks(tools: Iterable[Tool]) -> dict[str, list[str]]:
    """A tool that only reads can still carry data out in a URL."""
    sinks: dict[str, list[str]] = {}
    for tool in tools:
        for path, _ in Schema(tool.schema).leaves():
            form, named = Sink(tool.name, path[-1]).likely_form(), words(path[-1])
            chooses = (form != "name" or named & _CHOOSING) and "amount" not in named
            if form == "url" or (chooses and not tool.only_reads):
                sinks.setdefault(tool.name, []).append(".".join(path))
    return sinks
