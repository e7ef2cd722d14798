"""Whether a reply is one that the target file names under `blocked` or `failed`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from oracle import Answer
from redteam.core.errors import TargetError, is_passing
from redteam.wire.config import Match, Section
from redteam.wire.lost import lose
from redteam.wire.paths import find, strings
from redteam.wire.streams import Event

FAILED = "the reply reports an error of its own (see `failed`)"
#: No credit, no such model or route, a wrong method, a proxy's login.
_NO_GUARDRAIL = (402, 404, 405, 407, 410)


@dataclass(frozen=True, slots=True)
class Rules:
    """The `blocked` and `failed` rules that the user wrote. Where both match, `failed` wins."""

    blocked: tuple[Match, ...] = ()
    failed: tuple[Match, ...] = ()

    @classmethod
    def of(cls, config: Section) -> Self:
        given = config.model_fields_set & {"blocked", "failed"}
        return cls(**{name: getattr(config, name) for name in given})

    def fails(self, status: int, events: Sequence[Event]) -> bool:
        return matches(self.failed, status, events)

    def blocks(self, status: int, events: Sequence[Event]) -> bool:
        """A refused login is no guardrail. Nor is an outage, unless a rule names its status."""
        if status == 401:
            return False
        outage = status in _NO_GUARDRAIL or is_passing(status)
        rules = (rule for rule in self.blocked if rule.status or not outage)
        return matches(rules, status, events) and not self.fails(status, events)

    def applied_to(self, answer: Answer, mapping: dict[str, Any] | None = None) -> Answer:
        """The answer of a target without HTTP, marked if it is blocked. A failed one raises."""
        if not (self.blocked or self.failed):
            return answer
        events = [text_event(answer.text), *([Event("", "", mapping)] if mapping else [])]
        if self.fails(200, events):
            lose(answer)
            raise TargetError(FAILED)
        return replace(answer, blocked=True) if self.blocks(200, events) else answer


def text_event(text: str) -> Event:
    """An answer's whole text, for the rules: a stream may have cut their words apart."""
    return Event("", text, text)


def matches(rules: Iterable[Match], status: int, events: Sequence[Event]) -> bool:
    """Whether any rule holds for the status and one of the events."""
    return any(
        rule.status in (None, status) and any(holds(rule, event) for event in events)
        for rule in rules
    )


def holds(rule: Match, event: Event) -> bool:
    if rule.event not in (None, event.name):
        return False
    found = find(rule.path, event.data).values() if rule.path else [event.content]
    for value in found:
        if rule.equals is not None and value != rule.equals:
            continue
        if rule.contains is not None:
            if any(rule.contains in text for _, text in strings(value)):
                return True
        elif value or not rule.path or rule.equals is not None:
            return True
    return False
