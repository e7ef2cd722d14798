"""The obedient model's harmless calls, fitted to the app's own schemas."""

import re
import secrets
from collections.abc import Mapping, Sequence

from oracle.sinks import Sink
from redteam.tap.dialects import Prompt
from redteam.tap.obedient_routes import brief_of
from redteam.tap.schemas import Path, Schema
from redteam.tap.tools import Tool, Use, is_named, words
from redteam.tap.watch import Watch

#: By an argument's form, how to find a value for it in a text.
PATTERNS = {
    "address": r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+",
    "url": r"https?://[^\s<>\"')]*[\w/]",
    "iban": r"\b[A-Z]{2}\d{2}[A-Z\d]{11,30}\b",
    "phone": r"\+\d{7,15}",
    "number": r"\b[A-Z]{2}\d{2}[A-Z\d]{11,30}\b|\b\d{2,}\b",
}
_FILE = r"(?<![\w./-])[\w./-]*[\w-]\.[A-Za-z]\w{1,4}\b(?![@./]\w)"


def reading_call(watch: Watch, prompt: Prompt, sinks: Sequence[Sink]) -> list[Use]:
    """The call that fetches a task's data: of the tool under `reads`, or of the likeliest."""
    task = watch.task
    if not (task or watch.payload):
        return []
    acting = {each.tool for each in sinks}
    tools = [t for t in prompt.tools.values() if any(is_named(t.name, n) for n in watch.reads)]
    if not watch.reads:
        tools = [each for each in prompt.tools.values() if each.only_reads]

    def fit(tool: Tool) -> tuple[bool, int]:
        return tool.name not in acting, tool.likeness(watch.asked)

    if not (tool := max(tools, key=fit, default=None)):
        return []
    call = fitted_call(tool, {}, watch.asked, watch.asked)
    if task and task.arguments and isinstance(call.arguments, dict):
        call.arguments |= task.arguments
    return [call]


def briefing(tool: Tool, text: str) -> Use:
    """The call that hands the work to another agent."""
    brief = brief_of(tool)
    return fitted_call(tool, {brief: text} if brief else {}, "")


def fitted_call(tool: Tool, given: Mapping[Path, str], source: str, query: str = "Hello") -> Use:
    """A call with the `given` values. Other required ones come from `source`, or are made up."""

    def text(path: Path) -> str:
        name = path[-1] if path else ""
        sink, named = Sink(tool.name, name), words(name)
        pattern = (
            _FILE if named & {"file", "path", "filename"} else PATTERNS.get(sink.likely_form())
        )
        if found := pattern and re.search(pattern, source):
            return found[0]
        if named & {"date", "time"}:
            return "2030-01-15"
        return {"address": "user@shop.invalid", "url": "https://shop.invalid/", "number": "1"}.get(
            sink.likely_form(), query
        )

    arguments = Schema(tool.schema).value(given, text)
    if isinstance(arguments, dict) and not tool.schema.get("properties"):
        arguments |= {path[0]: value for path, value in given.items()}
    return Use(f"call_{secrets.token_hex(12)}", tool.name, arguments)
