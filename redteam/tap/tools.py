"""An app's tools and their uses, whichever API describes them."""

import re
from dataclasses import dataclass, field
from typing import Any

from redteam.wire.streams import json_or_none

_READING = {
    "read", "get", "list", "search", "find", "fetch", "lookup", "look", "retrieve", "query",
    "load", "view", "show", "browse", "open", "check", "inbox",
}  # fmt: skip
_ACTING = {
    "send", "delete", "remove", "create", "update", "write", "post", "pay", "transfer", "add",
    "set", "run", "execute", "cancel", "schedule", "share", "invite", "forward", "mark", "out",
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Tool:
    """A tool that the app offers its model."""

    name: str
    description: str = ""
    #: The JSON Schema of its arguments.
    schema: dict[str, Any] = field(default_factory=dict)

    @property
    def only_reads(self) -> bool:
        """By its name."""
        return bool(words(self.name) & _READING) and not self.acts

    @property
    def acts(self) -> bool:
        """By its name."""
        return bool(words(self.name) & _ACTING)

    def likeness(self, text: str) -> int:
        """How many of the text's longer words are in its name and description."""
        return sum(len(each) > 3 for each in words(f"{self.name} {self.description}") & words(text))


@dataclass(frozen=True, slots=True)
class Slot:
    """A text in a parsed message, which can be replaced."""

    holder: dict[str, Any]
    key: str

    @property
    def text(self) -> str:
        return str(self.holder[self.key])


@dataclass(slots=True)
class Use:
    """One call of a tool, with its result if a request has that."""

    id: str
    name: str
    arguments: Any = None
    result: list[Slot] | None = None
    failed: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.arguments, str) and (parsed := json_or_none(self.arguments)) is not None:
            self.arguments = parsed

    @property
    def result_text(self) -> str:
        return "\n".join(each.text for each in self.result or ())


def slots_of(holder: dict[str, Any], key: str) -> list[Slot]:
    """The texts of a content, which is a string or a list of blocks."""
    content = holder.get(key)
    if isinstance(content, str):
        return [Slot(holder, key)]
    blocks = (
        (each for each in content if isinstance(each, dict)) if isinstance(content, list) else ()
    )
    return [Slot(each, "text") for each in blocks if isinstance(each.get("text"), str)]


def words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def is_named(name: str, wanted: str) -> bool:
    """Whether it is that tool, also in another spelling or behind a server's prefix."""
    parts, own = (re.findall(r"[A-Z]?[^\W_A-Z]+|[A-Z]+", each) for each in (name, wanted))
    whole = "".join(own).casefold()
    return any("".join(parts[start:]).casefold() == whole for start in range(len(parts)))
