"""Tell a request's protocol from its URL, its headers and its body."""

import re
from typing import Any

from redteam.targets.http.curl import CurlRequest
from redteam.targets.http.marks import slot

#: The end of each protocol's path, and the keys that its body must have.
_SIGNS = {
    "openai-chat": ("/chat/completions", {"messages"}),
    "openai-responses": ("/responses", {"input", "model"}),
    "anthropic": ("/v1/messages", {"messages", "max_tokens"}),
    "langgraph": ("/runs/(?:stream|wait)", {"assistant_id", "input"}),
    "dify": ("/chat-messages", {"query", "inputs"}),
    # Any app may take messages at /api/chat.
    "ollama": ("(?::11434|/ollama)/api/chat", {"messages"}),
}
#: All that Ollama's own request may hold. An app's has keys of its own, as the AI SDK's has `id`.
_OLLAMA_KEYS = {
    "model", "messages", "stream", "tools", "format", "options", "keep_alive", "think",
    "logprobs", "top_logprobs",
}  # fmt: skip
#: The keys that point into the conversation from which a request was copied.
_EARLIER = {
    "ai-sdk": ("messageId",),
    "openai-responses": ("previous_response_id", "conversation"),
    "langgraph": ("checkpoint", "checkpoint_id"),
    "dify": ("parent_message_id",),
}


def protocol_of(pasted: CurlRequest, body: Any) -> str | None:
    """None unless it is sure: a list of `messages` says nothing about the reply."""
    only_url = pasted.method is None
    keys = set(body) if isinstance(body, dict) else set()
    path = pasted.url.partition("?")[0].rstrip("/")
    for name, (end, needed) in _SIGNS.items():
        if re.search(f"{end}$", path) and (only_url or needed <= keys):
            return name
    if pasted.header("anthropic-version") and "messages" in keys:
        return "anthropic"
    is_ollama = path.endswith("/api/chat") and {"model", "messages"} <= keys and _fits_ollama(body)
    return (_ai_sdk(body) if keys else None) or ("ollama" if is_ollama else None)


def _fits_ollama(body: dict[str, Any]) -> bool:
    options = body.get("options")
    own = isinstance(options, dict) and any(name.startswith("num_") for name in options)
    return own or "keep_alive" in body or body.keys() <= _OLLAMA_KEYS


def _ai_sdk(body: dict[str, Any]) -> str | None:
    """Its turns have typed `parts`. Up to version 4 they have `content` as well."""
    turns = body.get("messages")
    last = turns[-1] if turns and isinstance(turns, list) else body.get("message")
    parts = last.get("parts") if isinstance(last, dict) and "role" in last else None
    if not (parts and isinstance(parts, list) and isinstance(last, dict)):
        return None
    if not all(isinstance(part, dict) and "type" in part for part in parts):
        return None
    return "ai-sdk-4" if "content" in last and "trigger" not in body else "ai-sdk"


def keeps_history(protocol: str | None, url: str) -> bool:
    """Whether the server would add the turns that are sent to those that it has."""
    return protocol == "langgraph" and "/threads/" in url


def as_first_turn(protocol: str, url: str, body: dict[str, Any]) -> dict[str, Any]:
    """The body, such that it can open a conversation and go on with it."""
    body = {key: each for key, each in body.items() if key not in _EARLIER.get(protocol, ())}
    if keeps_history(protocol, url):
        body["if_not_exists"] = "create"
    elif protocol == "dify":
        body["conversation_id"] = slot("session")
    elif protocol == "ai-sdk" and str(body.get("trigger")).startswith("regenerate"):
        body["trigger"] = "submit-message"
    elif protocol == "openai-responses" and isinstance(body["input"], str):
        body["input"] = [{"role": "user", "content": body["input"]}]
    return body
