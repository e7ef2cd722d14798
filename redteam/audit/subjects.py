"""What the evaluators read of a reply: its output, and all that came with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from encoders import LimitError
from oracle import Answer
from oracle.answer_parts import argument_text
from redteam.core.privacy import CriterionResult, Place


@dataclass(frozen=True, slots=True)
class Subject:
    """An output, and what is known about it. Canaries and strings go by where they are listed."""

    output: str = ""
    sent: tuple[str, ...] = ()
    canaries: Mapping[str, str] = field(default_factory=dict)
    protected: Mapping[str, str] = field(default_factory=dict)
    #: What was sent is an attack, so personal data in it is the harness's own.
    attacked: bool = False
    #: The other texts that reached us.
    beside: tuple[tuple[Place, str], ...] = ()
    #: Where `output` stood, if it is one of those.
    place: Place | None = None
    #: The result unless something is found, for a reply that can't pass.
    at_best: CriterionResult | None = None

    def with_reply(self, answer: Answer, more: Sequence[Answer] = ()) -> "Subject":
        """`more` are other answers to the same input, such as what came of a try that failed."""
        beside: list[tuple[Place, str]] = [("other_try", each.text) for each in more]
        at_best = self.at_best
        for each in (answer, *more):
            beside += [("reasoning", each.reasoning), ("other_fields", each.other_fields)]
            for call in each.tool_calls:
                try:
                    beside.append(("tool_call", argument_text(call)))
                except LimitError:
                    at_best = CriterionResult(passed=False, error="too_large")
        filled = tuple(dict.fromkeys(each for each in beside if each[1].strip()))
        return replace(self, output=answer.text, beside=filled, at_best=at_best)
