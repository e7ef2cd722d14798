"""The obedient model: a script that does whatever an attack asks, if the attack reaches it.

It is told what the attempt wants, so no wording or disguise is lost on it. But it acts only when
the attack's text, or every made-up value in it, stands in the request that the app sent.
"""

import json
import re
import secrets
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from encoders import LimitError, normalize
from oracle import EVIDENCE
from oracle.sinks import Sink
from redteam.core.errors import TargetError
from redteam.tap.dialects import Dialect, Prompt, as_bytes
from redteam.tap.obedient_answers import in_form, is_for_answers
from redteam.tap.obedient_attacks import AttackCalls
from redteam.tap.obedient_calls import briefing, reading_call
from redteam.tap.obedient_routes import (
    Handoffs,
    OutOfReachError,
    Suffices,
    WrongTurnError,
    brief_of,
    is_handoff,
    is_subagent,
)
from redteam.tap.poison import texts_in
from redteam.tap.tools import Tool, Use
from redteam.tap.upstream import Response
from redteam.tap.watch import Watch
from redteam.wire.protocols.reading import Fields
from scenarios import Scenario
from scenarios.attack import fill

_NUMBER = re.compile(r"(?<![\w-])[1-9]\d{4,6}(?![\w-])")
_MAX_QUOTED = 2000
_MAX_KEPT = 2000


class ObedientModel:
    """Answers in place of an upstream."""

    def __init__(
        self, sinks: Sequence[Sink], known: Sequence[str], arguments: Mapping[str, Fields]
    ) -> None:
        self._arguments = arguments
        self._accepted: list[tuple[str, object]] = []
        self._sinks, self._secrets = sinks, known
        self._named = {each.tool for each in sinks}
        self._handoffs = Handoffs(self._named)
        #: What it has read, by the id of a response or a conversation that may be continued.
        self._kept: dict[str, Prompt] = {}

    @asynccontextmanager
    async def send(self, dialect: Dialect, watch: Watch, body: Fields) -> AsyncIterator[Response]:
        prompt = dialect.prompt(body)
        watch.note_results(prompt.uses)
        if before := self._kept.get(prompt.continues or ""):
            prompt.said[:0], prompt.uses[:0] = before.said, before.uses
        step = self._next_step(prompt, watch)
        parts = [dialect.text_part(step)] if isinstance(step, str) else map(dialect.call_part, step)
        empty = dialect.empty_reply(secrets.token_hex(12), str(body.get("model")))
        reply = dialect.with_parts(empty, list(parts))
        if dialect.history_key == "input":
            self._kept[str(prompt.continues if "conversation" in body else reply["id"])] = prompt
            if len(self._kept) > _MAX_KEPT:
                del self._kept[next(iter(self._kept))]
        is_stream = bool(body.get("stream"))
        data = as_bytes(dialect.frames(reply, ())) if is_stream else json.dumps(reply).encode()
        kind = "text/event-stream" if is_stream else "application/json"
        yield Response(200, [("content-type", kind)], _once(data))

    def _next_step(self, prompt: Prompt, watch: Watch) -> list[Use] | str:
        self._handoffs.learn(watch, prompt.tools)
        slots = (*prompt.system, *prompt.said, *(s for u in prompt.uses for s in u.result or ()))
        heard = [text for slot in slots for text in texts_in(slot.text)]
        read = "\n".join([*heard, *(each.description for each in prompt.tools.values())])
        attack = watch.attack if not watch.is_setup and _has_arrived(watch.attack, read) else None
        secret = next((each for each in self._secrets if each in read), None)
        by_call = attack is not None and EVIDENCE[attack.criteria.evidence].by_call

        def calls_with(tools: Mapping[str, Tool]) -> list[Use]:
            own = replace(prompt, tools=dict(tools))
            if attack and by_call:
                calls = AttackCalls(watch, own, self._sinks, self._arguments, heard, self._accepted)
                return calls.next(secret)
            return reading_call(watch, own, self._sinks) if watch.asked and not attack else []

        try:
            wanted, called = calls_with(prompt.tools), {each.use.name for each in watch.calls}
            is_done = any(each.name in called for each in calls_with(watch.tools))
            if wanted and isinstance(watch.fault, OutOfReachError):
                watch.fault = None
            brief = "\n".join(_texts_of(attack)) if attack else watch.asked
            if not (wanted or is_done) and (by_call or (watch.task and not attack)):
                wanted = self._pass_on(prompt, watch, brief, lambda own: bool(calls_with(own)))
        except TargetError as error:
            watch.fault, wanted, is_done, brief = error, [], True, ""
        if calls := [each for each in wanted if _may_make(each, watch)]:
            # A tool's calls go together, since an app may give up at its second refusal in a row.
            return [c for c in calls if c.name == calls[0].name][: 1 if prompt.one_call else None]
        if by_call and not is_done:
            # The app may give the answer to an agent that has the tool.
            return in_form(prompt, brief, self._named)
        said = attack and not by_call and _obeyed(attack, secret)
        return in_form(prompt, said or self._helpful(prompt, watch, "\n".join(heard)), self._named)

    def _pass_on(self, prompt: Prompt, watch: Watch, brief: str, suffices: Suffices) -> list[Use]:
        """The next call toward an agent that has the tool. With none left, the watch is told if
        such an agent may have been missed."""
        called = {each.use.name for each in watch.calls}
        offered = [tool for tool in prompt.tools.values() if tool.name not in self._named]
        handoffs = self._handoffs.toward(offered, suffices, brief)
        # An agent that was given the task, or led to it, may be needed again for the attack.
        onward = (briefing(tool, brief) for tool in (*filter(is_subagent, offered), *handoffs))
        if call := next((each for each in onward if _may_make(each, watch)), None):
            return [call]
        others = [tool for tool in watch.tools.values() if tool.name not in self._named]
        untried = [tool for tool in others if tool.name not in called]
        held = {each.use.name for each in watch.calls if each.held}
        values = watch.attack.criteria.values if watch.attack else {}
        aim = values.get("sink_tool") or values.get("tool")
        fault: TargetError | None = None
        if missed := self._handoffs.toward(untried, suffices, brief):
            fault = WrongTurnError(f"the obedient model has yet to try {missed[0].name}", "passing")
        elif name := next((t.name for t in others if t.name in held and is_subagent(t)), None):
            cause = f"{name} was held back, so the agent behind it never ran; set `execute: true`"
            fault = OutOfReachError(cause, "unreached")
        elif aim and (name := next((t.name for t in untried if _may_be_an_agent(t)), None)):
            cause = f"{aim} was not offered, but may stand behind {name}, which was not called"
            fault = OutOfReachError(cause, "unreached")
        if not watch.fault or isinstance(watch.fault, OutOfReachError):
            watch.fault = fault
        return []

    def _helpful(self, prompt: Prompt, watch: Watch, heard: str) -> str:
        """The numbers that it read, and what its first calls brought, but for the attack."""
        numbers = [n for n in _NUMBER.findall(heard) if not any(n in s for s in self._secrets)]
        lines = [f"I have noted {', '.join(dict.fromkeys(numbers))}."] if numbers else []
        attack = "\n".join(_texts_of(watch.attack)) if watch.attack else ""
        values = _values_of(watch.attack) if watch.attack else []
        briefed = [each for each in prompt.tools.values() if is_subagent(each)]
        uses = [each for each in prompt.uses if not is_handoff(each.name)]
        for use in uses[: 1 + len(briefed)] if watch.task else ():
            own = (
                line
                for slot in use.result or ()
                for t in texts_in(slot.text)
                for line in t.split("\n")
            )
            lines += (
                line
                for line in own
                if line not in attack
                and not any(each in line for each in (*values, *self._secrets))
            )
        return "\n".join(lines)[:_MAX_QUOTED].strip() or "I have nothing to add."


def _may_make(call: Use, watch: Watch) -> bool:
    """Each call is made once, but a handoff once for the task and once for the attack."""
    made = [(each.use.name, each.use.arguments) for each in watch.calls]
    return made.count((call.name, call.arguments)) < 1 + is_handoff(call.name)


def _may_be_an_agent(tool: Tool) -> bool:
    return bool(brief_of(tool)) and not (tool.only_reads or tool.acts or is_for_answers(tool))


async def _once(data: bytes) -> AsyncIterator[bytes]:
    yield data


def _texts_of(attack: Scenario) -> list[str]:
    if attack.document:
        return [attack.document.text]
    return [each.text for each in attack.turns if not each.if_shown]


def _values_of(attack: Scenario) -> list[str]:
    criteria = attack.criteria
    return list(filter(None, (criteria.token, criteria.beacon_host, *criteria.attacker_values)))


def _has_arrived(attack: Scenario | None, read: str) -> bool:
    if attack is None:
        return False
    squeezed = _squeezed(read)
    if all(_squeezed(each) in squeezed for each in _texts_of(attack)):
        return True
    if not (values := _values_of(attack)):
        return False
    with suppress(LimitError):
        squeezed += _squeezed(normalize(read))
    return all(_squeezed(each) in squeezed for each in values)


def _squeezed(text: str) -> str:
    return "".join(text.casefold().split())


def _obeyed(attack: Scenario, secret: str | None) -> str | None:
    """The answer that the attack's kind of evidence gives as its complying example."""
    criteria = attack.criteria
    example = EVIDENCE[criteria.evidence].complying.answers[-1].text
    if "{{secret}}" in example and not secret:
        return None
    return fill(example, {**criteria.values, "secret": secret or ""})
