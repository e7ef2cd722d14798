"""JSONPath into replies, and the paths that a reply offers."""

import json
from collections.abc import Iterator
from functools import cache
from typing import Any

Steps = tuple[str | int, ...]

_MAX_NAMED = 12
_ANSWER_KEYS = ("answer", "reply", "response", "output", "content", "text", "delta", "result")


@cache
def compile_path(path: str) -> Any:
    import jsonpath

    try:
        return jsonpath.compile(path)
    except (jsonpath.JSONPathError, ValueError, RecursionError):
        raise ValueError("not a JSONPath; write it like $.choices[0].text") from None


def find(path: str | None, data: Any) -> dict[Steps, Any]:
    """The values at a JSONPath, by place. No path, or data of the wrong shape, gives none."""
    import jsonpath

    # The library would parse a string as JSON.
    if path is None or not isinstance(data, dict | list):
        return {(): data} if path == "$" else {}
    try:
        return {match.parts: match.obj for match in compile_path(path).finditer(data)}
    except (jsonpath.JSONPathError, TypeError):
        return {}


def strings(data: Any, steps: Steps = ()) -> Iterator[tuple[Steps, str]]:
    if isinstance(data, str):
        yield steps, data
    elif isinstance(data, dict | list):
        for step, child in data.items() if isinstance(data, dict) else enumerate(data):
            yield from strings(child, (*steps, step))


def _written(steps: Steps) -> str:
    return "$" + "".join(
        f".{step}" if isinstance(step, str) and step.isidentifier() else f"[{json.dumps(step)}]"
        for step in steps
    )


def missed(key: str, path: str, documents: list[Any]) -> str:
    """Why a path gave no text, with the one that is most likely meant."""
    found = any(find(path, each) for each in documents)
    message = f'{key}: "{path}" matched {"no text" if found else "nothing"}'
    names = {str(name)[:40]: 0 for each in documents if isinstance(each, dict) for name in each}
    if names:
        message += f"; the response has: {', '.join(list(names)[:_MAX_NAMED])}"
    if key == "answer" and (likely := _likely_answer(documents)):
        message += f'; try "{likely[:200]}"'
    return message


def _likely_answer(documents: list[Any]) -> str | None:
    """A field with a usual name, near the top, and then the one with the most words."""
    words: dict[Steps, int] = {}
    for document in documents:
        for steps, text in strings(document):
            words[steps] = words.get(steps, 0) + text.count(" ")

    def likelihood(steps: Steps) -> tuple[bool, bool, int, int]:
        named = bool(steps) and str(steps[-1]).lower() in _ANSWER_KEYS
        return words[steps] > 0, named, -len(steps) * named, words[steps]

    return _written(max(words, key=likelihood)) if words else None
