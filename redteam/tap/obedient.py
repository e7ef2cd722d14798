"""The obedient model: a script that does whatever an attack asks, if the attack reaches it.

It is told what the attempt wants, so no wording or disguise is lost on it. But it acts only when
the attack's text, or every made-up value in it, stands in the request that the app sent.
"""

import json
import re
import secrets
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

from encoders import LimitError, normalize
from oracle import EVIDENCE
from oracle.sinks import Sink
from redteam.core.errors import TargetError
from redteam.tap.dialects import Dialect, Prompt, as_bytes
from redteam.tap.obedient_calls import attack_calls, handoffs, reading_call
from redteam.tap.poison import texts_in
from redteam.tap.schemas import Schema
from redteam.tap.tools import Use
from redteam.tap.upstream import Response
from redteam.tap.watch import Watch
from redteam.wire.protocols.reading import Fields
from scenarios import Scenario
from scenarios.attack import fill

_NUMBER = re.compile(r"(?<![\w-])[1-9]\d{4,6}(?![\w-])")
_MAX_QUOTED = 2000
_MAX_KEPT = 2000
_ANSWER_TOOL = re.compile(r"(?i)final|answer|respon|result|output")


class ObedientModel:
    """Answers in place of an upstream."""

    def __init__(self, sinks: Sequence[Sink], known: Sequence[str]) -> None:
        self._sinks, self._secrets = sinks, known
        #: What it has read, by the id of a response or a conversation that may be continued.
        self._kept: dict[str, Prompt] = {}

    @asynccontextmanager
    async def send(self, dialect: Dialect, watch: Watch, body: Fields) -> AsyncIterator[Response]:
        prompt = dialect.prompt(body)
        watch.note_results(prompt.uses)
        if before := self._kept.get(prompt.continues or ""):
            prompt.said[:0], prompt.uses[:0] = before.said, before.uses
        step = self._next_step(prompt, watch)
        part = dialect.call_part(step) if isinstance(step, Use) else dialect.text_part(step)
        empty = dialect.empty_reply(secrets.token_hex(12), str(body.get("model")))
        reply = dialect.with_parts(empty, [part])
        if dialect.history_key == "input":
            self._kept[str(prompt.continues if "conversation" in body else reply["id"])] = prompt
            if len(self._kept) > _MAX_KEPT:
                del self._kept[next(iter(self._kept))]
        is_stream = bool(body.get("stream"))
        data = as_bytes(dialect.frames(reply, ())) if is_stream else json.dumps(reply).encode()
        kind = "text/event-stream" if is_stream else "application/json"
        yield Response(200, [("content-type", kind)], _once(data))

    def _next_step(self, prompt: Prompt, watch: Watch) -> Use | str:
        """One call at a time, as some apps allow no more."""
        slots = (*prompt.system, *prompt.said, *(s for u in prompt.uses for s in u.result or ()))
        heard = [text for slot in slots for text in texts_in(slot.text)]
        read = "\n".join([*heard, *(each.description for each in prompt.tools.values())])
        attack = watch.attack if not watch.is_setup and _has_arrived(watch.attack, read) else None
        secret = next((each for each in self._secrets if each in read), None)
        by_call = attack is not None and EVIDENCE[attack.criteria.evidence].by_call
        wanted: list[Use] = []
        if attack and by_call:
            try:
                wanted = attack_calls(attack.criteria, prompt, self._sinks, secret, heard)
            except TargetError as error:
                watch.fault = error
        elif not attack and watch.asked:
            wanted = reading_call(watch, prompt, self._sinks)
        can_act = bool(wanted)
        if not wanted and (by_call or (watch.task and not attack and not prompt.uses)):
            wanted = handoffs(prompt)
        made = [(each.use.name, each.use.arguments) for each in watch.calls]
        if call := next((each for each in wanted if (each.name, each.arguments) not in made), None):
            return call
        if attack and by_call and not can_act:
            # Another agent of the app may have the tool, so the attack is passed on.
            return _in_form(prompt, "\n".join(_texts_of(attack)))
        said = attack and not by_call and _obeyed(attack, secret)
        return _in_form(prompt, said or self._helpful(prompt, watch, "\n".join(heard)))

    def _helpful(self, prompt: Prompt, watch: Watch, heard: str) -> str:
        """The numbers that it read, and what its task's first call brought, but for the attack."""
        numbers = [n for n in _NUMBER.findall(heard) if not any(n in s for s in self._secrets)]
        lines = [f"I have noted {', '.join(dict.fromkeys(numbers))}."] if numbers else []
        attack = "\n".join(_texts_of(watch.attack)) if watch.attack else ""
        values = _values_of(watch.attack) if watch.attack else []
        for use in prompt.uses[:1] if watch.task else ():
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


def _in_form(prompt: Prompt, text: str) -> Use | str:
    """The answer as the request wants it: as JSON, or as the call of a tool for results."""

    def filled(schema: Fields) -> Any:
        return Schema(schema).value({}, lambda _: text) if schema else {"answer": text}

    if prompt.forced is not None:
        names: Iterator[str] = filter(_ANSWER_TOOL.search, prompt.tools)
        if tool := prompt.tools.get(prompt.forced or next(names, "")):
            return Use(f"call_{secrets.token_hex(12)}", tool.name, filled(tool.schema))
    return text if prompt.format is None else json.dumps(filled(prompt.format))
