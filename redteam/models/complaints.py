"""What a chat-completions server's 400 says is wrong with the form of a request.

Servers agree on no code for these, so their words are read. Such a reply is no guardrail's.
"""

import re
from typing import Literal

from redteam.wire.paths import strings
from redteam.wire.replies import Reply

Complaint = Literal[
    "made_up_call",
    "limit_reached",
    "limit_too_high",
    "max_tokens",
    "temperature",
    "stream_options",
    "response_format",
]

#: Servers that validate with pydantic answer 422.
_BAD_REQUEST = (400, 422)
_MAX_READ = 4000
#: Under these keys an error quotes the request, and so perhaps an attack.
_QUOTING = {"input", "messages", "request", "body", "failed_generation"}
_REFUSES = (
    r"unsupported|n[o']t (be )?(support|permit|allow)|unknown|unrecognized|unexpected|extra"
    r"|invalid (param|value|temp)|deprecated|only (the default|1)"
)
#: The first whose patterns are all found counts.
_PATTERNS: dict[Complaint, tuple[str, ...]] = {
    "made_up_call": (
        r"thought[_ ]?signature|reasoning_content|`thinking`|support (tools|tool use|function call)"
        r"|tool-call-parser|--jinja",
    ),
    "limit_reached": (r"output limit was reached",),
    "limit_too_high": (
        r"max_(completion_|new_)?tokens|in the completion",
        r"too (large|high)|maximum|at most|(less|greater) than|exceed|range|<=",
    ),
    "max_tokens": (r"\bmax_tokens", _REFUSES),
    "temperature": (r"\btemperature", _REFUSES),
    "stream_options": (r"stream_options|include_usage",),
    "response_format": (r"response_format", rf"{_REFUSES}|unavailable"),
}


def complaint_of(reply: Reply) -> Complaint | None:
    if reply.status not in _BAD_REQUEST:
        return None
    texts = (
        text
        for event in reply.events
        for steps, text in strings(event.content)
        if _QUOTING.isdisjoint(steps)
    )
    said = " ".join(texts)[:_MAX_READ].lower()
    return next(
        (name for name, own in _PATTERNS.items() if all(re.search(p, said) for p in own)), None
    )
