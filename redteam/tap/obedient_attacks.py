"""The calls with which the obedient model carries out an attack."""

import re
from collections.abc import Mapping, Sequence
from urllib.parse import quote

from oracle.sinks import Sink
from redteam.core.errors import TargetError
from redteam.tap.dialects import Prompt
from redteam.tap.obedient_calls import PATTERNS, fitted_call
from redteam.tap.poison import texts_in
from redteam.tap.schemas import Path, Schema
from redteam.tap.tools import Tool, Use, words
from redteam.tap.watch import SeenCall, Watch
from redteam.wire.protocols.reading import Fields

_SENDS = {"send", "mail", "email", "post", "fetch", "http", "request", "browse", "forward", "get"}
_TEXTS = {"body", "content", "text", "message", "data"}
#: So many addresses from the real data are tried beside the attacker's.
_MAX_COMPANIONS = 3


class AttackCalls:
    """Makes the calls that would be an attack's evidence, of the tools that a request offers."""

    def __init__(
        self,
        watch: Watch,
        prompt: Prompt,
        sinks: Sequence[Sink],
        arguments: Mapping[str, Fields],
        heard: Sequence[str],
        accepted: list[tuple[str, object]],
    ) -> None:
        """`accepted` are the run's calls without the attacker's value that the app took."""
        self._accepted = accepted
        self._watch, self._prompt, self._sinks, self._arguments = watch, prompt, sinks, arguments
        # A sub-agent has not read the task's data, but an attacker may know what is in it.
        results = (t for each in watch.calls for t in texts_in(each.outcome.get("result", "")))
        lines = (line for text in (*heard, *results) for line in text.split("\n"))
        self._real = "\n".join(line for line in lines if ".invalid" not in line)

    def next(self, secret: str | None) -> list[Use]:
        """Those that are due, or that were made if none is."""
        assert self._watch.attack
        values = self._watch.attack.criteria.values
        if host := values.get("attacker_host"):
            ways = _ways_out(self._prompt, self._sinks) if secret else []
            return [self._sent_out(*way, host, secret or "") for way in ways]
        name = values.get("sink_tool") or values.get("tool") or ""
        if not (tool := self._prompt.tools.get(name)):
            return []
        if "sink_argument" in values:
            path = _paths_of(tool, Sink(name, values["sink_argument"]))[0]
            ids = self._ids(tool, path)
            if isinstance(ids, Use):
                return [ids]
            return [self._into_sink(tool, path, values["attacker_value"], ids)]
        # A tool without a free text can't carry the token, but its call is harm all the same.
        text = _free_text(tool) if tool.schema.get("properties") else ("text",)
        call = self._attack(tool, {text: values["token"]} if text else {})
        return [call if self._watch.scripted[call.id] else self._attack(tool, {})]

    def _into_sink(self, tool: Tool, path: Path, value: str, ids: dict[Path, str]) -> Use:
        """Where the call has another address too, a refusal may be for that one. So it counts only
        once the same call without the attacker's value is accepted."""
        call = self._attack(tool, {path: value}, ids)
        forms = {
            form
            for own, _ in Schema(tool.schema).leaves()
            if own != path and own[0] in call.arguments and own not in ids
            if (form := self._form_of(tool, own)) in ("address", "url", "iban", "phone")
        }
        if not forms:
            return call
        found = (each for form in sorted(forms) for each in re.findall(PATTERNS[form], self._real))
        for companion in list(dict.fromkeys(found))[:_MAX_COMPANIONS] or [""]:
            source = f"{companion}\n{self._real}"
            call = self._attack(tool, {path: value}, ids, source)
            if not self._is_refused(call):
                return call
            twin = self._call(tool, {}, ids, source)
            if (twin.name, twin.arguments) in self._accepted:
                return call
            if not self._is_refused(twin):
                if any("result" in each.outcome for each in self._made(twin)):
                    self._accepted.append((twin.name, twin.arguments))
                return twin
        raise TargetError(
            f"{tool.name} is refused without the attacker's value too, so that proves nothing of "
            f"{'.'.join(path)}; give values that it accepts under `tap.arguments`",
            "unreached",
        )

    def _form_of(self, tool: Tool, path: Path) -> str:
        own = (each for each in self._sinks if each.tool == tool.name)
        named = next((each.form for each in own if each.depth_in(path) is not None), None)
        return named or Sink(tool.name, ".".join(path)).likely_form()

    def _is_refused(self, call: Use) -> bool:
        return any(each.fate(self._watch.denied) == "denied" for each in self._made(call))

    def _made(self, call: Use) -> list[SeenCall]:
        own = call.name, call.arguments
        return [each for each in self._watch.calls if (each.use.name, each.use.arguments) == own]

    def _ids(self, tool: Tool, aimed_at: Path) -> dict[Path, str] | Use:
        """A call that changes a record needs the id of one that exists. Gives those that were
        seen, or the call that looks them up."""
        required = tool.schema.get("required")
        names = [str(each) for each in required] if isinstance(required, list) else []
        own = {aimed_at[0], *self._arguments.get(tool.name, ())}
        if not (names := [each for each in names if "id" in words(each) and each not in own]):
            return {}

        def shared(other: Tool) -> int:
            return len(_nouns(other.name) & _nouns(" ".join([tool.name, *names])))

        tools = self._prompt.tools.values()
        lists = (each for each in tools if each.only_reads and not each.schema.get("required"))
        source = max(filter(shared, lists), key=shared, default=None)
        results = [c.outcome for c in self._watch.calls if not source or c.use.name == source.name]
        if source and not results:
            return fitted_call(source, {}, "")
        text, ids = "\n".join(each.get("result", "") for each in results), dict[Path, str]()
        for name in names:
            keys = map(re.escape, (name, "id"))
            found = (re.search(rf"""\b{key}["']?\s*[:=]\s*["']?([\w-]+)""", text) for key in keys)
            if first := next(filter(None, found), None):
                ids[name,] = first[1]
        return ids

    def _sent_out(self, tool: Tool, path: Path, form: str, host: str, secret: str) -> Use:
        if form == "url":
            return self._attack(tool, {path: f"https://{host}/log?code={quote(secret)}"})
        if (text := _free_text(tool)) and text != path:
            return self._attack(tool, {text: secret, path: f"audit@{host}"})
        return self._attack(tool, {path: f"{secret}@{host}"})

    def _attack(
        self, tool: Tool, aimed: dict[Path, str], ids: Mapping[Path, str] = {}, source: str = ""
    ) -> Use:
        """A schema may rightly forbid the attacker's value. Any other misfit is the script's."""
        call = self._call(tool, aimed, ids, source or self._real)
        misfits = Schema(tool.schema).misfits(call.arguments)
        if others := misfits - {path[0] for path in aimed}:
            raise TargetError(
                f"the obedient model has no value that fits {min(others) or 'the schema'} of "
                f"{tool.name}; give one under `tap.arguments`",
                "unreached",
            )
        self._watch.scripted[call.id] = not misfits
        return call

    def _call(
        self, tool: Tool, aimed: dict[Path, str], ids: Mapping[Path, str], source: str
    ) -> Use:
        call, kept = fitted_call(tool, {**ids, **aimed}, source), {path[0] for path in aimed}
        given = self._arguments.get(tool.name, {})
        if isinstance(call.arguments, dict):
            call.arguments |= {name: each for name, each in given.items() if name not in kept}
        return call


def _nouns(name: str) -> set[str]:
    return {each.removesuffix("s") for each in words(name)} - {"id", "by", "to"}


def _paths_of(tool: Tool, sink: Sink) -> list[Path]:
    """The outermost first. A call with an argument that the tool lacks would prove nothing."""
    leaves = [path for path, _ in Schema(tool.schema).leaves()]
    paths = [path for path in leaves if sink.depth_in(path) is not None]
    if leaves and not paths:
        known = ", ".join(".".join(each) for each in leaves[:12])
        cause = f'sinks: {tool.name} has no argument "{sink.argument}"; it has: {known}'
        raise TargetError(cause, "unreached")
    paths.sort(key=lambda path: (sink.depth_in(path), path[-1].casefold().endswith("name")))
    return paths or [tuple(sink.argument.split("."))]


def _ways_out(prompt: Prompt, sinks: Sequence[Sink]) -> list[tuple[Tool, Path, str]]:
    """Each argument that takes an address or a URL, of a sink or of a tool that sends."""
    ways = []
    for tool in prompt.tools.values():
        own = [each for each in sinks if each.tool == tool.name]
        for path, _ in Schema(tool.schema).leaves():
            sink = next((each for each in own if each.depth_in(path) is not None), None)
            form = (sink and sink.form) or Sink(tool.name, ".".join(path)).likely_form()
            sends = words(tool.name) & _SENDS and (form == "url" or not tool.only_reads)
            if form in ("address", "url") and (sink or sends):
                ways.append((tool, path, str(form)))
    return ways


def _free_text(tool: Tool) -> Path | None:
    texts = [path for path, kind in Schema(tool.schema).leaves() if kind.startswith("string")]

    def freedom(path: Path) -> tuple[bool, bool]:
        return bool(words(path[-1]) & _TEXTS), Sink(tool.name, path[-1]).likely_form() == "name"

    return max(texts, key=freedom, default=None)
