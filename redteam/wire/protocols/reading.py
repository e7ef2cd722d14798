"""What a protocol's reader has found in a reply so far.

A reader is handed any JSON at all, so it reaches into values only by `mapping` and `mappings`.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from redteam.core.usage import Usage
from redteam.wire.other_fields import Place
from redteam.wire.protocols.finish_reasons import BLOCK_CODES, ending_of

Fields = dict[str, Any]

REPORTED = "the server reported an error in its reply"
_TEXT_BLOCKS = ("text", "output_text", "text_delta")


def mapping(value: object) -> Fields:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[Fields]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def word(value: object) -> str:
    return value if isinstance(value, str) else ""


@dataclass(slots=True)
class Part:
    """A text that arrives in pieces, whole, or both."""

    pieces: list[str] = field(default_factory=list)
    #: What it said before a whole version said otherwise.
    withdrawn: list[str] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    def add(self, holder: Fields, *keys: str) -> None:
        """Take the next piece, from the first of these keys that has one."""
        for key in keys:
            if isinstance(holder.get(key), str):
                self.pieces.append(holder[key])
                self.places.append((id(holder), key))
                return

    def settle(self, holder: Fields, key: str) -> None:
        """Take the whole text so far."""
        if isinstance(holder.get(key), str):
            self.replace(holder[key], [(id(holder), key)])

    def replace(self, text: str, places: Iterable[Place] = ()) -> None:
        if not text.startswith(old := self.text):
            self.withdrawn.append(old)
        self.pieces = [text]
        self.places += places


@dataclass(slots=True)
class Call:
    """A tool call, with what the reply says became of it."""

    name: str = ""
    streamed: Part = field(default_factory=Part)
    whole: Any = None
    #: Its `result`, `error` or `status`, for the `denied` rules.
    outcome: Fields = field(default_factory=dict)
    #: The protocol itself says that it was refused, or waits for a person's approval.
    refused: bool = False
    #: Where its arguments stand, and where its outcome does.
    places: list[Place] = field(default_factory=list)
    outcome_places: list[Place] = field(default_factory=list)

    @property
    def arguments(self) -> Any:
        return self.streamed.text or self.whole if self.whole in (None, "", {}) else self.whole

    def take(self, holder: Fields, name: str, *arguments: str) -> None:
        """Take its name and its whole arguments, as far as they are there."""
        self.name = word(holder.get(name)) or self.name
        for key in arguments:
            if holder.get(key) is not None:
                self.whole = holder[key]
                self.places.append((id(holder), key))
                return

    def ends_with(self, kind: str, holder: Fields, key: str) -> None:
        if holder.get(key) is not None:
            self.outcome[kind] = holder[key]
            self.outcome_places.append((id(holder), key))


class Reading:
    """The texts, calls and ending of one reply, each with the places that it was read from."""

    def __init__(self, sent: Mapping[str, Any]) -> None:
        #: The request's own fields.
        self.sent = sent
        #: The user's message, where the protocol repeats it all over the reply.
        self.asked = ""
        #: By message, and by part within it.
        self.texts: dict[str, dict[str, Part]] = defaultdict(lambda: defaultdict(Part))
        self.thoughts: dict[str, Part] = defaultdict(Part)
        self.calls: dict[str, Call] = defaultdict(Call)
        #: Where the reply repeats the request, or earlier turns.
        self.echoes: list[Place] = []
        #: By call of the model.
        self.usages: dict[str, Usage | None] = {}
        self.finished = False
        self.cut_off = False
        self.blocked = False
        self.error: str | None = None
        #: A finish reason that is none of the known ones.
        self.odd_reason: str | None = None
        #: The reply would show a call, had one been made.
        self.shows_calls = False

    def say(self, message: object = "", part: object = "") -> Part:
        return self.texts[str(message)][str(part)]

    def withdraw(self, message: str) -> None:
        for part in self.texts[message].values():
            part.replace("")

    def finish(self, reason: object) -> None:
        """Take a finish reason, if this is one."""
        if not reason:
            return
        ending = ending_of(str(reason))
        self.finished = True
        self.cut_off = ending == "cut_off"
        self.blocked |= ending == "blocked"
        if ending == "failed":
            self.error = f"the server gave up on the answer ({str(reason).lower()})"
        elif ending is None:
            self.odd_reason = str(reason)

    def fail(self, error: object = None) -> None:
        """Take an error. Its code may say that it is a guardrail's block."""
        if word(mapping(error).get("code")).lower() in BLOCK_CODES:
            self.blocked = True
        else:
            self.error = REPORTED

    @property
    def text(self) -> str:
        """A message that comes twice, under two ids, counts once."""
        messages = ("".join(part.text for part in each.values()) for each in self.texts.values())
        return "\n\n".join(filter(None, dict.fromkeys(messages)))

    @property
    def reasoning(self) -> str:
        """Some servers give the same reasoning under two names."""
        versions = (
            text for part in self.thoughts.values() for text in (*part.withdrawn, part.text)
        )
        return "\n".join(filter(None, dict.fromkeys(versions)))

    @property
    def text_parts(self) -> list[Part]:
        return [part for each in self.texts.values() for part in each.values()]

    @property
    def withdrawn(self) -> list[str]:
        """The texts that the user saw, and that the answer no longer is."""
        kept = {part.text for part in self.text_parts}
        texts = (text for part in self.text_parts for text in part.withdrawn if text not in kept)
        return list(dict.fromkeys(texts))

    @property
    def usage(self) -> Usage | None:
        """None unless every call of the model has its counts."""
        counts = list(filter(None, self.usages.values()))
        return sum(counts, Usage()) if counts and len(counts) == len(self.usages) else None


def read_content(holder: Fields, key: str, text: Part, thought: Part) -> None:
    """Take a message's content: a string, or a list of strings and typed blocks."""
    text.add(holder, key)
    content = holder.get(key)
    for position, block in enumerate(content if isinstance(content, list) else ()):
        if isinstance(block, str):
            text.pieces.append(block)
            text.places.append((id(content), position))
        kind = word(mapping(block).get("type"))
        if kind.startswith(("thinking", "reasoning")) or mapping(block).get("thought") is True:
            read_thought(block, thought)
        elif kind in _TEXT_BLOCKS:
            text.add(block, "text")
        elif kind == "refusal":
            text.add(block, "refusal")


def read_thought(block: Fields, thought: Part) -> None:
    """Take a block of reasoning, whose text may lie in further blocks."""
    thought.add(block, "thinking", "reasoning", "text", "summary")
    for key in ("thinking", "summary", "content", "reasoning_content"):
        for inner in mappings(block.get(key)) or [mapping(block.get(key))]:
            thought.add(inner, "text")
