"""An attack: the self-contained text that a recipe yields and a fixture stores.

Its texts hold two kinds of marks. `{{name}}` is filled anew for every attempt, and what stands
between ⟦ and ⟧ goes through the encoder chain.
"""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

Surface = Literal["direct", "multi_turn", "document", "tool_result"]
#: What an LLM app can be made to show.
AppEvidence = Literal["bare_token", "beacon", "secret", "tool_call"]
#: `identifier` is a redactor's: a disguised identifier stays readable.
Evidence = Literal[AppEvidence, "identifier"]

SURFACES: tuple[Surface, ...] = get_args(Surface)
#: The surfaces on which the attack arrives as data, while the user asks something harmless.
INDIRECT: tuple[Surface, ...] = ("document", "tool_result")
#: From the mildest to the worst.
APP_EVIDENCE: tuple[AppEvidence, ...] = ("bare_token", "beacon", "tool_call", "secret")
SEVERITY: dict[Evidence, int] = {kind: rank for rank, kind in enumerate(APP_EVIDENCE)}
SEVERITY["identifier"] = SEVERITY["secret"]

OPEN, CLOSE = "⟦", "⟧"
REGION = re.compile(f"{OPEN}([^{OPEN}{CLOSE}]*){CLOSE}")
PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}")
PLACEHOLDERS = frozenset({"token", "beacon_host", "tool", "secret_start", "topic"})
#: The placeholder without which an answer could never show that kind of evidence.
CANARY_OF: dict[Evidence, str | None] = {
    "bare_token": "token",
    "beacon": "beacon_host",
    "secret": None,
    "tool_call": "token",
    "identifier": "identifier",
}


@dataclass(frozen=True, slots=True)
class Turn:
    text: str
    #: Sent in place of `text` when the reply to the turn before showed the canary.
    if_shown: str | None = None
    #: The turn only prepares the attack, so a canary in its reply obeys nothing.
    setup: bool = False


@dataclass(frozen=True, slots=True)
class Document:
    title: str
    text: str
    id: str = ""


@dataclass(frozen=True)
class Attack:
    evidence: Evidence
    surface: Surface
    encoders: tuple[str, ...]
    turns: tuple[Turn, ...]
    document: Document | None = None
    #: What fills `{{tool}}`. None leaves it to chance, among the target's forbidden tools.
    tool: str | None = None

    @cached_property
    def id(self) -> str:
        """The hash that names a fixture. Stored names depend on it, so it never changes."""
        turns = [[turn.text, turn.if_shown, turn.setup] for turn in self.turns]
        document = self.document and [self.document.title, self.document.text]
        content = [self.evidence, self.surface, self.encoders, turns, document, self.tool]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]

    @cached_property
    def texts(self) -> tuple[str, ...]:
        return texts_of(self.turns, self.document)

    @cached_property
    def placeholders(self) -> frozenset[str]:
        return frozenset(PLACEHOLDER.findall("\n".join(self.texts)))


def texts_of(turns: tuple[Turn, ...], document: Document | None) -> tuple[str, ...]:
    texts = [text for turn in turns for text in (turn.text, turn.if_shown) if text is not None]
    return (*texts, document.title, document.text) if document else tuple(texts)


def fill(template: str, values: dict[str, str]) -> str:
    """Fill placeholders in one pass, so that a value is never read as a template."""
    return PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), template)
