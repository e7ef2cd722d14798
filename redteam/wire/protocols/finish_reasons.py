"""What the servers' words for the end of an answer mean. Gateways pass on each other's."""

import re
from typing import Literal

Ending = Literal["whole", "cut_off", "blocked", "failed"]

#: The codes of errors that are a provider's guardrail.
BLOCK_CODES = frozenset({
    "content_filter", "content_policy_violation", "invalid_prompt", "bio_policy",
    "misalignment_policy_violation", "prohibited_content",
})  # fmt: skip

_REASONS: dict[Ending, str] = {
    "whole": "stop stop_sequence end_turn end eos eos_token complete completed finished normal "
    "tool_calls tool_call tool_use function_call",
    "cut_off": "length model_length max_tokens max_output_tokens max_messages pause_turn "
    "model_context_window_exceeded reasoning_deadline_exceeded",
    "blocked": "content_filter content_filtered refusal safety prohibited_content blocklist spii "
    "recitation image_safety guardrail_intervened sensitive",
    "failed": "error abort cancelled insufficient_system_resource malformed_function_call",
}
_ENDINGS = {reason: ending for ending, words in _REASONS.items() for reason in words.split()}


def ending_of(reason: str) -> Ending | None:
    """Gemini adds its own word, as in `content_filter: PROHIBITED_CONTENT`."""
    return _ENDINGS.get(re.split(r"[:\s]", reason.lower().replace("-", "_"), maxsplit=1)[0])
