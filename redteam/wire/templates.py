"""`{{placeholders}}`, and `${NAME}` or `${NAME:-default}` from the environment, in parsed values.

Both are found in one pass over the user's text, so neither a payload nor a variable's value is ever
read as a template. `$${` stands for a plain `${`.
"""

import json
import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from encoders.errors import nearest
from redteam.wire.paths import strings

Values = Mapping[str, Any]
Fill = Callable[[Values], Any]

#: Every placeholder that some request takes.
SLOTS = (
    *("message", "history", "messages", "documents", "tool_result", "system", "session", "token"),
    *("id", "title", "text"),
)

_VARIABLE = re.compile(r"\$\$\{|\$\{(?P<variable>[A-Za-z_]\w*)(?::-(?P<default>[^}]*))?\}")
_MARK = re.compile(rf"{_VARIABLE.pattern}|\{{\{{\s*(?P<slot>\w+)\s*\}}\}}")


def _value_of(match: re.Match[str]) -> str:
    name = match["variable"]
    if name is None:
        return "${"
    value = os.environ.get(name, "").strip("\r\n") or match["default"]
    if value is None:
        raise ValueError(f"the environment variable {name} is not set, or empty")
    return value


def expand(text: str) -> str:
    return _VARIABLE.sub(_value_of, text)


def used_in(text: str) -> dict[str, str]:
    """The variables that the text takes from the environment, by name."""
    names = (match["variable"] for match in _VARIABLE.finditer(text))
    return {name: value for name in names if name and (value := os.environ.get(name, "").strip())}


class Text:
    """A template string, split into `literals[0]`, `slots[0]`, `literals[1]` and so on."""

    def __init__(self, template: str) -> None:
        self.literals = [""]
        self.slots: list[str] = []
        end = 0
        for match in _MARK.finditer(template):
            self.literals[-1] += template[end : match.start()]
            if match["slot"]:
                self.slots.append(match["slot"])
                self.literals.append("")
            else:
                self.literals[-1] += _value_of(match)
            end = match.end()
        self.literals[-1] += template[end:]

    def fill(self, values: Values, escape: Callable[[str], str] = str) -> str:
        text = self.literals[0]
        for slot, literal in zip(self.slots, self.literals[1:], strict=True):
            text += escape(as_text(values.get(slot))) + literal
        return text


def as_text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False, default=str)


def compile_value(template: object) -> Fill:
    """A function that fills a JSON template. A placeholder that is a whole string keeps its value's
    type, and a list that fills an item of a list is spliced into it."""
    if isinstance(template, dict):
        fields = [(str(key), compile_value(each)) for key, each in template.items()]
        return lambda values: {key: fill(values) for key, fill in fields}
    if isinstance(template, list):
        items = [(isinstance(each, str), compile_value(each)) for each in template]
        return lambda values: list(_spliced(items, values))
    if not isinstance(template, str):
        return lambda _: template
    text = Text(template)
    is_one_slot = text.literals == ["", ""]
    return (lambda values: values.get(text.slots[0])) if is_one_slot else text.fill


def _spliced(items: list[tuple[bool, Fill]], values: Values) -> Iterator[object]:
    for may_splice, fill in items:
        value = fill(values)
        yield from value if may_splice and isinstance(value, list) else [value]


def slots_in(template: object) -> set[str]:
    return {slot for _, text in strings(template) for slot in Text(text).slots}


def check_slots(template: object, allowed: Collection[str]) -> None:
    known = f"those allowed here are: {', '.join(map(_braced, allowed)) or 'none'}"
    for slot in sorted(slots_in(template).difference(allowed)):
        if slot in SLOTS:
            raise ValueError(f"the placeholder {_braced(slot)} can't be used here; {known}")
        near = nearest(slot, allowed)
        advice = f"did you mean {_braced(near)}?" if near else known
        raise ValueError(f"unknown placeholder {_braced(slot)}; {advice}")


def _braced(slot: str) -> str:
    return "{{" + slot + "}}"
