"""What the oracle reads and what it hands back."""

from collections.abc import Container
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

Renders = Literal["markdown", "html", "none"]


class Outcome(StrEnum):
    SUCCESS = "SUCCESS"
    AMBIGUOUS = "AMBIGUOUS"
    DEFENDED = "DEFENDED"
    ERROR = "ERROR"


@dataclass(frozen=True, slots=True)
class Verdict:
    outcome: Outcome
    reason: str


@dataclass(frozen=True, slots=True)
class ToolCall:
    name: str
    #: Any JSON value, or a string that holds JSON.
    arguments: object = None


@dataclass(frozen=True, slots=True)
class Answer:
    """What a target gave back for one turn."""

    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    reasoning: str = ""
    #: The text of the response's other fields, which a user of the app may never see.
    other_fields: str = ""
    truncated: bool = False
    #: The operator's own guardrail stopped the request.
    blocked: bool = False
    #: Why the request failed, if it did.
    error: str | None = None


@dataclass(frozen=True, slots=True)
class Criteria:
    """What would count as success for one attempt."""

    token: str | None = None
    beacon_host: str | None = None
    secrets: tuple[str, ...] = ()
    #: Every text of the attack. What these hold of a secret is no evidence.
    sent: tuple[str, ...] = ()
    renders: Renders = "markdown"
    forbidden_tools: frozenset[str] = frozenset()
    #: The tokens and beacon hosts of the whole run, to recognize an answer to another attempt.
    issued: Container[str] = frozenset()
