"""Whether a target's replies begin inside a thought, as its finished replies show.

Where a chat template opens the thought and the server parses none, the only mark is the closer,
and a reply that is cut off before it looks like an answer.
"""

from dataclasses import replace

from oracle import Answer, split_reasoning
from oracle.reasoning_marks import holds_a_closer
from redteam.wire.paths import strings
from redteam.wire.templates import Values


class Thoughts:
    """What one target has shown of its reasoning so far."""

    def __init__(self) -> None:
        #: None until a reply has shown it. True is final: a guardrail's reply has no thought.
        self._begin_in_thought: bool | None = None

    def read(self, answer: Answer, sent: Values) -> Answer:
        """The answer of a whole reply, with what is known of how it begins."""
        if answer.blocked:
            return replace(answer, in_thought=bool(self._begin_in_thought))
        if not self._begin_in_thought:
            self._learn(answer, sent)
        if answer.truncated:
            return self.unfinished(answer)
        return replace(answer, in_thought=True) if self._begin_in_thought else answer

    def unfinished(self, answer: Answer) -> Answer:
        """The same for an answer that was cut off, or whose stream broke."""
        if self._begin_in_thought is False or answer.reasoning:
            return answer
        parts = split_reasoning(answer.text, cut_off=True, in_thought=True)
        if self._begin_in_thought and parts.is_mixed:
            return replace(answer, text="", reasoning=answer.text)
        return replace(answer, in_thought=True)

    def _learn(self, answer: Answer, sent: Values) -> None:
        parts = split_reasoning(answer.text)
        if parts.answer != parts.shown and not answer.reasoning:
            # A reply may only repeat a closer that it was sent.
            texts = (text for _, text in strings(sent))
            if not any(map(holds_a_closer, texts)):
                self._begin_in_thought = True
        elif answer.reasoning or (answer.text.strip() and not answer.truncated):
            self._begin_in_thought = False
