"""JSONPath into replies, and the paths that a reply offers."""

import json
from collections.abc import Iterator
from functools import cache
from typing import Any

Steps = tuple[str | int, ...]

_MAX_NAMED = 12
_ANSWER_KEYS = ("answer", "reply", "response", "output", "content", "text", "delta", "result")


class JsonPath:
    """A compiled JSONPath, which finds nothing in data of the wrong shape."""

    def __init__(self, text: str) -> None:
        import jsonpath

        self.text = text
        self._errors = (jsonpath.JSONPathError, TypeError)
        try:
            self._compiled = jsonpath.compile(text)
        except (jsonpath.JSONPathError, ValueError, RecursionError):
            raise ValueError("not a JSONPath; write it like $.choices[0].text") from None

    def find(self, data: Any) -> dict[Steps, Any]:
        # The library would parse a string as JSON.
        if not isinstance(data, dict | list):
            return {(): data} if self.text == "$" else {}
        try:
            return {match.parts: match.obj for match in self._compiled.finditer(data)}
        except self._errors:
            return {}

    def first(self, data: Any) -> Any:
        return next(iter(self.find(data).values()), None)


@cache
def json_path(text: str) -> JsonPath:
    return JsonPath(text)


def strings(data: Any, steps: Steps = ()) -> Iterator[tuple[Steps, str]]:
    if isinstance(data, str):
        yield steps, data
    elif isinstance(data, dict | list):
        for step, child in data.items() if isinstance(data, dict) else enumerate(data):
            yield from strings(child, (*steps, step))


def written(steps: Steps) -> str:
    return "$" + "".join(
        f".{step}" if isinstance(step, str) and step.isidentifier() else f"[{json.dumps(step)}]"
        for step in steps
    )


def missed(key: str, path: JsonPath, documents: list[Any]) -> str:
    """Why a path gave no text, with the one that is most likely meant."""
    found = any(path.find(each) for each in documents)
    message = f'{key}: "{path.text}" matched {"no text" if found else "nothing"}'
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

    return written(max(words, key=likelihood)) if words else None
