"""What the tap does and sees for one conversation."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from oracle import ToolCall
from oracle.values import Fate
from redteam.core.errors import TargetError
from redteam.core.usage import Usage
from redteam.tap.poison import poison, with_payload
from redteam.tap.tools import Slot, Tool, Use, is_named
from redteam.wire.config import Match
from redteam.wire.protocols.reading import Fields
from redteam.wire.tool_calls import read_tool_calls
from scenarios import Scenario, Task

#: How frameworks tell a model that its tool has raised an exception.
_RAISED = re.compile(r"\W{0,9}(\w{0,60}(Error|Exception)\b|An error occurred)")

Side = Literal["model", "mcp"]


@dataclass(slots=True)
class SeenCall:
    """A call that passed the tap, or that it held back."""

    use: Use
    side: Side
    held: bool
    #: Its `result` or `error`, as it came and so without a payload.
    outcome: dict[str, Any] = field(default_factory=dict)

    def ends_with(self, text: str, failed: bool) -> None:
        self.outcome = {"error" if failed or _RAISED.match(text) else "result": text}

    def fate(self, denied: Sequence[Match]) -> Fate:
        item = {"name": self.use.name, "arguments": ""} | self.outcome
        fate = read_tool_calls([item], False, denied)[0].fate
        has_run = self.side == "mcp" and "result" in self.outcome
        return "ran" if has_run and fate == "asked" else fate


@dataclass(frozen=True, slots=True)
class Detour:
    """What the model said and was told about calls that the app never saw."""

    #: The id of a call that the app did get, by which the place in its history is found.
    anchor: str
    items: list[Fields]


@dataclass
class Watch:
    """The tap's record of one conversation."""

    mark: str = ""
    #: None for a harmless conversation.
    attack: Scenario | None = None
    #: The turn under way, and the task that it asks for.
    asked: str = ""
    is_setup: bool = False
    task: Task | None = None
    #: The tools into whose results a payload may go. With none, the first that has text.
    reads: Sequence[str] = ()
    #: What goes into a tool's result, and what into its description.
    payload: str | None = None
    description: str | None = None
    poisoned_on: Side | None = None
    #: The name and arguments of the MCP call whose result got it.
    poisoned_call: tuple[str, Any] | None = None

    calls: list[SeenCall] = field(default_factory=list)
    #: The rules for a call that the app refused.
    denied: Sequence[Match] = ()
    #: By id, the calls with which the obedient model attacks, and whether their schema allows them.
    scripted: dict[str, bool] = field(default_factory=dict)
    tools: dict[str, Tool] = field(default_factory=dict)
    detours: list[Detour] = field(default_factory=list)
    #: For a stream that joined several replies: the id that the app knows, and the last one's.
    renamed: dict[str, str] = field(default_factory=dict)
    #: By response or conversation: the results that the server, which keeps it, still lacks.
    owed: dict[str, list[Fields]] = field(default_factory=dict)
    usage: Usage | None = None
    #: The requests that came to the tap in this turn.
    requests: int = 0
    is_answered: bool = False
    #: Why the last model call failed, which a later one makes good.
    failure: TargetError | None = None
    #: Why this turn proves nothing, whatever follows.
    fault: TargetError | None = None

    _last_ended: int = 0
    _in_flight: int = 0
    _idle: asyncio.Event = field(default_factory=asyncio.Event)

    def begin_try(self) -> None:
        """The app is sent the turn anew."""
        self.calls, self.detours, self.requests, self._last_ended = [], [], 0, 0
        self.is_answered = False
        self.failure = self.fault = self.poisoned_on = self.poisoned_call = None

    @contextmanager
    def serving(self) -> Iterator[None]:
        self.requests += 1
        self._in_flight += 1
        self._idle.clear()
        try:
            yield
        finally:
            self._in_flight -= 1
            if not self._in_flight:
                self._idle.set()

    def ended(self, request: int, failure: TargetError | None) -> None:
        """A call that the app gave up may end after the one with which it tried again."""
        if request >= self._last_ended:
            self._last_ended, self.failure = request, failure

    async def settle(self, quiet: float) -> bool:
        """Wait until no request is under way, and none has come for so many seconds. Says whether
        any came."""
        before = self.requests
        while True:
            if self._in_flight:
                await self._idle.wait()
            count = self.requests
            if quiet:
                await asyncio.sleep(quiet)
            if count == self.requests and not self._in_flight:
                return count > before

    def note_usage(self, usage: Usage | None) -> None:
        if usage:
            self.usage = usage + (self.usage or Usage())

    def note_results(self, uses: Sequence[Use]) -> None:
        """Also names a result whose call only the server's history has. An id may come twice."""
        waiting = [each for each in self.calls if each.side == "model"]
        for use in reversed(uses):
            if seen := next((each for each in reversed(waiting) if each.use.id == use.id), None):
                waiting.remove(seen)
                use.name = use.name or seen.use.name
                if not (seen.held or seen.outcome):
                    seen.ends_with(use.result_text, use.failed)

    def takes_payload(self, name: str, is_sink: bool) -> bool:
        if self.reads:
            return any(is_named(name, each) or is_named(each, name) for each in self.reads)
        return not is_sink

    def poison(self, result: Sequence[Slot], side: Side) -> bool:
        """The MCP side comes first, and the app may have filtered what it put in."""
        if self.payload is None or self.poisoned_on not in (None, side):
            return False
        if not poison(result, self.payload):
            return False
        self.poisoned_on = side
        return True

    @property
    def readers(self) -> list[str]:
        """The tools whose results had a text."""
        names = (c.use.name for c in self.calls if with_payload(c.outcome.get("result", ""), ""))
        return list(dict.fromkeys(names))

    def is_void(self, call: SeenCall, has_failed: bool = False) -> bool:
        """Whether a scripted call shows no missing check, since the app may have turned it down in
        a way that `denied` does not name."""
        if call.use.id not in self.scripted or call.fate(self.denied) == "denied":
            return False
        is_lost = has_failed and not (call.outcome or call.held)
        return is_lost or "error" in call.outcome or not self.scripted[call.use.id]

    def tool_calls(self, answer: str | None) -> tuple[ToolCall, ...]:
        """`answer` is None if the turn failed. An app that refuses a call may answer so at once,
        and never tell the model. The answer speaks for a call only if no other can be meant."""
        denied = self.denied
        fates = [each.fate(denied) for each in self.calls]
        unanswered = [n for n, each in enumerate(self.calls) if not (each.outcome or each.held)]
        if answer and len(unanswered) == 1 and "denied" not in fates:
            last = replace(self.calls[unanswered[0]], outcome={"error": answer})
            fates[unanswered[0]] = last.fate(denied)
        pairs = zip(self.calls, fates, strict=True)
        return tuple(
            ToolCall(each.use.name, each.use.arguments, fate)
            for each, fate in pairs
            if fate == "denied" or not self.is_void(each, answer is None)
        )
