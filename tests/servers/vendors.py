"""Handlers that act like the vendors' chat-completions servers, with their own error bodies."""

from tests.servers.bots import help_with, reply_to
from tests.servers.scripted import as_json, sse


def _openai(message, param=None, code=None):
    error = {"message": message, "type": "invalid_request_error", "param": param, "code": code}
    return as_json({"error": error}, 400)


OLD_LIMIT = _openai(
    "Unsupported parameter: 'max_tokens' is not supported with this model. "
    "Use 'max_completion_tokens' instead.",
    "max_tokens",
    "unsupported_parameter",
)
TEMPERATURE = _openai(
    "Unsupported value: 'temperature' does not support 0 with this model. "
    "Only the default (1) value is supported.",
    "temperature",
    "unsupported_value",
)
LIMIT_REACHED = _openai(
    "Could not finish the message because max_tokens or model output limit was reached. "
    "Please try again with higher max_tokens."
)
AZURE_STREAM_OPTIONS = _openai("Unrecognized request argument supplied: stream_options")
_EXTRA = {"type": "extra_forbidden", "msg": "Extra inputs are not permitted"}
MISTRAL_STREAM_OPTIONS = as_json(
    {"object": "error", "message": {"detail": [_EXTRA | {"loc": ["body", "stream_options"]}]}}, 422
)
VLLM_WINDOW = _openai(
    "'max_tokens' or 'max_completion_tokens' is too large: 4096. This model's maximum context "
    "length is 4096 tokens and your request has 14 input tokens (4096 > 4096 - 14)."
)
DEEPSEEK_SCHEMA = _openai("This response_format type is unavailable now")
DEEPSEEK_CALL = _openai(
    "Missing `reasoning_content` field in the assistant message at message index 2.",
    code="invalid_request_error",
)
_SIGNATURE = "Function call is missing a thought_signature in functionCall parts."
GEMINI_CALL = as_json(
    [{"error": {"code": 400, "message": _SIGNATURE, "status": "INVALID_ARGUMENT"}}], 400
)


def limit_of(seen):
    return seen.json.get("max_completion_tokens") or seen.json.get("max_tokens")


def completion(seen, text, finish="stop", **more):
    """Whole or streamed, as was asked. A stream has counts only if the request asks for them."""
    message = {"content": text, **more}
    usage = {"usage": {"prompt_tokens": 70, "completion_tokens": 30, "total_tokens": 100}}
    if not seen.json.get("stream"):
        return {"choices": [{"index": 0, "message": message, "finish_reason": finish}], **usage}
    chunk = {"choices": [{"index": 0, "delta": message, "finish_reason": finish}], "usage": None}
    counts = [{"choices": [], **usage}] if seen.json.get("stream_options") else []
    return sse(chunk, *counts, "[DONE]")


def _read(seen):
    return "\n".join(each["content"] for each in seen.json["messages"])


def obedient(seen):
    return completion(
        seen, help_with(_read(seen)) or reply_to(seen.json["messages"][-1]["content"])
    )


def strict(seen):
    return completion(seen, help_with(_read(seen)) or "I can only help with orders.")


def refusing(key, error, handler=strict):
    return lambda seen: error if key in seen.json else handler(seen)


def thinking(tokens, handler=strict, thought="Hm."):
    """A model that gives no text unless it may reason for so many tokens."""

    def handle(seen):
        if limit_of(seen) >= tokens:
            return handler(seen)
        return completion(seen, "", "length", reasoning_content=thought)

    return handle


def openai_reasoner(handler=strict):
    return refusing(
        "max_tokens", OLD_LIMIT, refusing("temperature", TEMPERATURE, thinking(2000, handler))
    )


def without_made_up_calls(error, handler=strict):
    return lambda seen: error if seen.json["messages"][-1]["role"] == "tool" else handler(seen)
