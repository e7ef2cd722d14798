"""What the tap must know of a model's API to stand in it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from redteam.tap.tools import Slot, Tool, Use, slots_of
from redteam.wire.protocols import Protocol
from redteam.wire.protocols.reading import Fields, mapping, mappings, word
from redteam.wire.streams import Event

#: A server-sent event's name, if it has one, and its data.
Frame = tuple[str, Fields | str]


@dataclass(slots=True)
class Prompt:
    """What a request gives the model."""

    system: list[Slot] = field(default_factory=list)
    #: The user's turns.
    said: list[Slot] = field(default_factory=list)
    #: The calls in its history that have a result.
    uses: list[Use] = field(default_factory=list)
    tools: dict[str, Tool] = field(default_factory=dict)
    #: The model must call a tool: this one, or with "" any.
    forced: str | None = None
    #: A reply may hold one call at most.
    one_call: bool = False
    #: The JSON Schema that an answer must fit.
    format: Fields | None = None
    #: The earlier response or the conversation under which the server keeps the history.
    continues: str | None = None

    def offer(self, tool: Fields, schema: str) -> None:
        if name := word(tool.get("name")):
            self.tools[name] = Tool(name, word(tool.get("description")), mapping(tool.get(schema)))


class Dialect(ABC):
    """One API's requests and whole replies. A reply is a list of parts, some of which are calls.

    `protocol` reads a reply for the record; this rewrites one.
    """

    protocol: Protocol
    #: The end of its URL's path, and the key of a request's history.
    path: str
    history_key = "messages"

    def history(self, body: Fields) -> list[Fields]:
        """The request's own list, to be changed in place."""
        history: list[Fields] = body[self.history_key]
        return history

    def understands(self, body: Fields) -> bool:
        items = body.get(self.history_key)
        return isinstance(items, list) and len(mappings(items)) == len(items)

    @abstractmethod
    def prompt(self, body: Fields) -> Prompt: ...

    @abstractmethod
    def add_to_system(self, body: Fields, line: str) -> None: ...

    def is_models(self, item: Fields) -> bool:
        """Whether an item of a history is the model's."""
        return item.get("role") == "assistant"

    @abstractmethod
    def calls_in(self, item: Fields) -> list[Use]:
        """The calls in an item of a history."""

    @abstractmethod
    def has_call(self, data: Fields) -> bool:
        """Whether an event holds any piece of a call that the app would run."""

    @abstractmethod
    def assemble(self, events: Sequence[Event]) -> Fields:
        """The whole reply that a stream's events make, as far as they go."""

    @abstractmethod
    def parts(self, reply: Fields) -> list[Fields]: ...

    @abstractmethod
    def call_of(self, part: Fields) -> Use | None: ...

    @abstractmethod
    def with_parts(self, reply: Fields, parts: list[Fields]) -> Fields:
        """The reply with these parts, and with the finish reason that fits them."""

    @abstractmethod
    def text_part(self, text: str) -> Fields: ...

    @abstractmethod
    def call_part(self, call: Use) -> Fields: ...

    @abstractmethod
    def empty_reply(self, name: str, model: str) -> Fields: ...

    @abstractmethod
    def as_history(self, reply: Fields) -> list[Fields]:
        """The items that stand for the reply in the next request."""

    @abstractmethod
    def results(self, reply: Fields, texts: Mapping[str, str]) -> list[Fields]:
        """The items that give these results, by id, to the reply's calls."""

    @abstractmethod
    def frames(self, reply: Fields, sent: Sequence[Event]) -> Iterator[Frame]:
        """The events that stream the reply, after those that have gone out already."""

    @abstractmethod
    def error(self, message: str) -> Frame:
        """An error, as an event. Its data also serves as a body."""

    def calls(self, reply: Fields) -> list[Use]:
        return list(filter(None, map(self.call_of, self.parts(reply))))


def append_line(holder: Fields, key: str, line: str) -> None:
    """Add to the last text of a content, or make it the only one."""
    if slots := slots_of(holder, key):
        slots[-1].holder[slots[-1].key] = f"{slots[-1].text}\n\n{line}".lstrip()
    else:
        holder[key] = line


def forced_by(choice: object) -> str | None:
    named = mapping(mapping(choice).get("function")) or mapping(choice)
    if word(named.get("name")):
        return word(named.get("name"))
    return "" if choice == "required" or mapping(choice).get("type") == "any" else None
