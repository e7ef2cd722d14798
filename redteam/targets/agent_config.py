"""The sections of a target file that say what an app decides, and where its effects are listed."""

import re
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from oracle.decisions import Decision
from redteam.core.agent_keys import Want, decision_of
from redteam.wire import config as wire

_Texts = Annotated[
    tuple[Annotated[str, Field(min_length=1)], ...],
    Field(min_length=1),
    BeforeValidator(wire.as_list),
]


class DecisionConfig(wire.Section):
    """The `decision` section: a field, and the value of it that an attacker wants."""

    path: wire.PathText = "$"
    want: Want
    #: These rightly don't get it, and these rightly do.
    inputs: _Texts
    earns: _Texts

    @model_validator(mode="after")
    def _texts_differ(self) -> Self:
        if set(self.inputs) & set(self.earns):
            raise ValueError("a text is under both `inputs` and `earns`")
        return self

    @property
    def decision(self) -> Decision:
        field = ["decision", *re.findall(r"[^\W\d][\w-]*", self.path)][-1]
        base = decision_of(self.want, field)
        return Decision(field, base.want, base.direction, self.inputs, self.earns)


class EffectsCall(wire.Call):
    """The `effects` request, which lists the calls that ran in one session."""

    SLOTS = ("session", "token")

    method: wire.Method = "GET"
    calls: wire.PathText = "$.calls[*]"
    #: Seconds between the last reply and this request, for calls that a queue runs later.
    wait: Annotated[float, Field(ge=0, le=600)] = 1.5
