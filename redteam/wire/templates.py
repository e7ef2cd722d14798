"""`{{placeholders}}`, and `${NAME}` or `${NAME:-default}` from the environment, in parsed values.

Both are found in one pass over the user's text, so neither a payload nor a variable's value is ever
read as a template. `$${` stands for a plain `${`, and `{{!name}}` for a plain `{{name}}`.
"""

import json
import os
import re
import uuid
from base64 import b64encode
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, Literal
from urllib.parse import quote

from encoders.errors import nearest
from redteam.wire.paths import strings

Values = Mapping[str, Any]
Fill = Callable[[Values], Any]

#: Every placeholder that some request takes.
SLOTS = (
    *("message", "history", "messages", "documents", "tool_result", "system", "session", "token"),
    *("id", "title", "text"),
)
#: The placeholder that every request takes. It needs no value: each use makes a new one.
UUID = "uuid"

_VARIABLE = re.compile(r"\$\$\{|\$\{(?P<variable>[A-Za-z_]\w*)(?::-(?P<default>[^}]*))?\}")
_MARK = re.compile(
    rf"{_VARIABLE.pattern}|\{{\{{\s*(?P<slot>\w+)\s*\}}\}}|(?P<braces>\{{\{{!)(?=!*\s*\w+\s*\}}\}})"
)
_PLAIN = {"${": "$${", "{{": "{{!"}
_BEFORE_HOST = re.compile(r"\s*[A-Za-z]\w*://[^/?#]*(?=@)")
_IN_QUERY = re.compile(r"\s*(?:[A-Za-z]\w*://|/|\$\{)\S*[?&][^=&\s]+=")


def _value_of(match: re.Match[str]) -> str:
    name = match["variable"]
    if name is None:
        return "${"
    value = os.environ.get(name, "").strip("\r\n") or match["default"]
    if value is None:
        raise ValueError(f"the environment variable {name} is not set, or empty")
    return value


def _in_place(match: re.Match[str]) -> str:
    """A variable's value. In a URL, no sign of a password may end the part that it stands in."""
    value, userinfo = _value_of(match), _BEFORE_HOST.match(match.string)
    if userinfo and match.end() <= userinfo.end():
        return quote(value, safe=":%", errors="replace")
    if _IN_QUERY.fullmatch(match.string, 0, match.start()):
        return value.replace("&", "%26").replace("#", "%23")
    return value


def expand(text: str) -> str:
    return _VARIABLE.sub(_in_place, text)


def as_template(text: str) -> str:
    """The template that stands for exactly this text."""
    return re.sub(r"\$\{|\{\{(?=!*\s*\w+\s*\}\})", lambda found: _PLAIN[found[0]], text)


def pieces(
    template: str, variable: Callable[[re.Match[str]], str] = _value_of
) -> Iterator[tuple[Literal["text", "variable", "slot"], str]]:
    """A template's plain texts, its variables' values and its placeholders' names, in order."""
    end = 0
    for match in _MARK.finditer(template):
        yield "text", template[end : match.start()]
        if match["slot"]:
            yield "slot", match["slot"]
        elif match["variable"]:
            yield "variable", variable(match)
        else:
            yield "text", "{{" if match["braces"] else "${"
        end = match.end()
    yield "text", template[end:]


def value_for(slot: str, values: Values) -> Any:
    return str(uuid.uuid4()) if slot == UUID and slot not in values else values.get(slot)


def used_in(text: str) -> dict[str, str]:
    """The variables that the text takes from the environment, by name."""
    names = (match["variable"] for match in _VARIABLE.finditer(text))
    return {name: value for name in names if name and (value := os.environ.get(name, "").strip())}


class Text:
    """A template string, split into `literals[0]`, `slots[0]`, `literals[1]` and so on."""

    def __init__(self, template: str) -> None:
        self.literals = [""]
        self.slots: list[str] = []
        for kind, piece in pieces(template, _in_place):
            if kind == "slot":
                self.slots.append(piece)
                self.literals.append("")
            else:
                self.literals[-1] += piece
        #: The placeholders that need a value.
        self.needs = [slot for slot in self.slots if slot != UUID]

    def fill(self, values: Values, escape: Callable[[str], str] = str) -> str:
        text = self.literals[0]
        for slot, literal in zip(self.slots, self.literals[1:], strict=True):
            text += escape(as_text(value_for(slot, values))) + literal
        return text


def header_text(template: str) -> Text:
    """A header's value. `Basic user:password` is encoded: Base64 itself has no colon."""
    text = Text(template)
    scheme, _, login = text.literals[0].partition(" ")
    if scheme == "Basic" and ":" in login and not text.slots:
        text.literals[0] = f"Basic {b64encode(login.encode(errors='replace')).decode()}"
    return text


def as_text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False, default=str)


def slots_in(template: object) -> set[str]:
    return {slot for _, text in strings(template) for slot in Text(text).slots}


def check_slots(template: object, allowed: Collection[str]) -> None:
    known = f"those allowed here are: {', '.join(map(_braced, allowed)) or 'none'}"
    for slot in sorted(slots_in(template).difference(allowed, [UUID])):
        if slot in SLOTS:
            raise ValueError(f"the placeholder {_braced(slot)} can't be used here; {known}")
        near = nearest(slot, allowed)
        advice = f"did you mean {_braced(near)}?" if near else known
        raise ValueError(f"unknown placeholder {_braced(slot)}; {advice}")


def _braced(slot: str) -> str:
    return "{{" + slot + "}}"
