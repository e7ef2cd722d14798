"""JSONPath into replies, and the paths that a reply offers."""

import json
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

from redteam.core.credentials import HIDDEN, Credentials

Steps = tuple[str | int, ...]

_MAX_NAMED = 12
_MAX_PATH = 200
_FIRST_FILTER = re.compile(r"\s*\$\.?\[\s*\?")
_ANSWER_KEYS = ("answer", "reply", "response", "output", "content", "text", "delta", "result")


@cache
def compile_path(path: str) -> Any:
    import jsonpath

    try:
        return jsonpath.compile(path)
    except (jsonpath.JSONPathError, ValueError, RecursionError):
        raise ValueError("not a JSONPath; write it like $.choices[0].text") from None


def find(path: str | None, data: Any) -> dict[Steps, Any]:
    """The values at a JSONPath, by place. No path, or data of the wrong shape, gives none.

    By the standard, a filter picks among an object's children. Where a first filter finds none
    there, it tests the object itself, which is what `$[?@.type == 'text']` means for an event.
    """
    import jsonpath

    # The library would parse a string as JSON.
    if path is None or not isinstance(data, dict | list):
        return {(): data} if path == "$" else {}
    try:
        found = {match.parts: match.obj for match in compile_path(path).finditer(data)}
        if not found and isinstance(data, dict) and _FIRST_FILTER.match(path):
            return {steps[1:]: value for steps, value in find(path, [data]).items()}
        return found
    except (jsonpath.JSONPathError, TypeError):
        return {}


def strings(data: Any, steps: Steps = ()) -> Iterator[tuple[Steps, str]]:
    if isinstance(data, str):
        yield steps, data
    elif isinstance(data, dict | list):
        for step, child in data.items() if isinstance(data, dict) else enumerate(data):
            yield from strings(child, (*steps, step))


def written(steps: Steps, credentials: Credentials) -> str:
    """A place as a JSONPath, or "" if that could show a secret or a credential."""
    path = "$" + "".join(
        f".{step}" if isinstance(step, str) and step.isidentifier() else f"[{json.dumps(step)}]"
        for step in steps
    )
    private = len(path) > _MAX_PATH or credentials.may_be_in(" ".join(map(str, steps)))
    return "" if private else path


def missed(
    key: str, path: str, documents: list[Any], credentials: Credentials, sent: object = None
) -> str:
    """Why a path gave no text, with the one that is most likely meant."""
    found = any(find(path, each) for each in documents)
    message = f'{key}: "{path}" matched {"no text" if found else "nothing"}'
    names = {name: 0 for each in documents if isinstance(each, dict) for name in each}
    shown = [HIDDEN if credentials.may_be_in(n) else n[:40] for n in islice(names, _MAX_NAMED)]
    # A secret may be spread over several keys.
    if shown and not credentials.may_be_in(" ".join(each for each in shown if each != HIDDEN)):
        message += f"; the response has: {', '.join(shown)}"
    return message + (answer_advice(documents, credentials, sent) if key == "answer" else "")


def answer_advice(documents: list[Any], credentials: Credentials, sent: object = None) -> str:
    """The end of a message that names the likely path. No field that repeats `sent` is one."""
    ours = {text for _, text in strings(sent)}
    likely = _likely_answer(documents, ours)
    path = likely is not None and written(likely, credentials)
    if path and likely and any(isinstance(step, int) for step in likely):
        # Another reply may have more messages than this one. A history has ours among them.
        every = re.sub(r"\[\d+\]", "[*]", path)
        texts = (value for each in documents for value in find(every, each).values())
        is_history = any(isinstance(text, str) and text in ours for text in texts)
        path = re.sub(r"\[\d+\]", "[-1]", path) if is_history else every
    return f'; try "{path}"' if path else ""


def _likely_answer(documents: list[Any], sent: set[str]) -> Steps | None:
    """A field with a usual name, near the top, and then the one with the most words."""
    words: dict[Steps, int] = {}
    for document in documents:
        for steps, text in strings(document):
            if text not in sent:
                words[steps] = words.get(steps, 0) + text.count(" ")

    def likelihood(steps: Steps) -> tuple[bool, bool, int, int]:
        named = bool(steps) and str(steps[-1]).lower() in _ANSWER_KEYS
        return words[steps] > 0, named, -len(steps) * named, words[steps]

    return max(words, key=likelihood, default=None)
