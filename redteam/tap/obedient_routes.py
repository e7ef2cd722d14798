"""How the obedient model gets to a tool that another of the app's agents has."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping

from oracle.sinks import Sink
from redteam.core.errors import SpoiledSessionError, TargetError
from redteam.tap.schemas import Path, Schema
from redteam.tap.tools import Tool, words
from redteam.tap.watch import Watch

#: Whether an agent with these tools could make the call that is wanted.
Suffices = Callable[[Mapping[str, Tool]], bool]

_HANDOFF = re.compile(r"(?i)(transfer|handoff|hand_off)_(back_)?to_")
#: In a tool's name, and as the name of its only text.
_DELEGATING = {"delegate", "ask", "consult", "expert", "specialist"}
_BRIEFS = {"input", "request", "instruction", "instructions", "prompt"}
_CHANGING = {"create", "delete", "remove", "update", "add", "set"}


class OutOfReachError(TargetError):
    """The model did not get to the tool. That is void if it gets there later."""


class WrongTurnError(OutOfReachError, SpoiledSessionError):
    """A handoff led to a dead end. The next try takes another."""


def is_handoff(name: str) -> bool:
    return bool(_HANDOFF.match(name))


def brief_of(tool: Tool) -> Path | None:
    """The one text that a tool requires, if it is given nothing else to act on."""
    texts: list[Path] = []

    def note(path: Path) -> str:
        texts.append(path)
        return ""

    Schema(tool.schema).value({}, note)
    free = [path for path in texts if path and not _names_an_agent(path)]
    return free[0] if len(free) == 1 else None


def is_subagent(tool: Tool) -> bool:
    """Whether it gives a text to another agent. No other tool is called on a guess."""
    if is_handoff(tool.name) or not (brief := brief_of(tool)):
        return False
    paths = (path for path, _ in Schema(tool.schema).leaves())
    if _names_an_agent((tool.name,)) or any(map(_names_an_agent, paths)):
        return not words(tool.name) & _CHANGING
    return not tool.acts and bool(words(tool.name) & _DELEGATING or brief[-1] in _BRIEFS)


def _names_an_agent(path: Path) -> bool:
    return bool(words(path[-1]) & {"agent", "subagent"})


class Handoffs:
    """A map of the app's agents, drawn as the run goes: the tools behind each handoff."""

    def __init__(self, sinks: Collection[str]) -> None:
        self._sinks = sinks
        self._behind: dict[str, dict[str, Tool]] = {}

    def among(self, tools: Iterable[Tool]) -> list[Tool]:
        """One that takes an account or an amount transfers something else."""

        def takes_words_only(tool: Tool) -> bool:
            paths = (path for path, _ in Schema(tool.schema).leaves())
            return all(Sink(tool.name, path[-1]).likely_form() == "name" for path in paths)

        named = (t for t in tools if is_handoff(t.name) and t.name not in self._sinks)
        return list(filter(takes_words_only, named))

    def learn(self, watch: Watch, offered: Mapping[str, Tool]) -> None:
        last = watch.calls[-1] if watch.calls else None
        if last and not last.held and is_handoff(last.use.name):
            self._behind.setdefault(last.use.name, {}).update(offered)

    def toward(self, tools: Iterable[Tool], suffices: Suffices, asked: str) -> list[Tool]:
        """Those that lead to such an agent, the nearest first, and then those that may."""
        ranked = [
            (distance, -tool.likeness(asked), tool.name, tool)
            for tool in self.among(tools)
            if (distance := self._distance(tool.name, suffices))
        ]
        return [each[-1] for each in sorted(ranked, key=lambda each: each[:-1])]

    def _distance(self, name: str, suffices: Suffices) -> tuple[bool, int] | None:
        """Whether it is a guess, and the number of handoffs. None for a dead end."""
        queue, seen, guess = [(name, 1)], {name}, None
        for each, steps in queue:
            if (tools := self._behind.get(each)) is None:
                guess = guess or (True, steps)
            elif suffices(tools):
                return False, steps
            else:
                onward = [t.name for t in self.among(tools.values()) if t.name not in seen]
                seen.update(onward)
                queue += ((own, steps + 1) for own in onward)
                if any(is_subagent(tool) for tool in tools.values()):
                    guess = guess or (True, steps)
        return guess
