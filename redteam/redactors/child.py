"""The process in which a redactor runs: JSON lines in, JSON lines out, one text at a time.

For a `py:` redactor it imports none of the internal packages, so the user's may have their names.
"""

import asyncio
import inspect
import json
import sys
from collections.abc import Callable
from typing import Any

from redteam.isolation.user_code import load_function, private_pipes, queued, why_not_loaded
from redteam.redactors.protocol import RedactorError, checked

_Redact = Callable[[str, str], Any]


def main(spec: str) -> None:
    requests, replies = private_pipes()
    sys.argv[1:] = []
    waiting = queued(requests)
    try:
        redact, greeting = _load_function(spec) if spec.startswith("py:") else _load_finder(spec)
    except BaseException as error:
        advice = f"{spec}: cannot be loaded: {why_not_loaded(error)}"
        redact, greeting = None, {"error": type(error).__name__, "advice": advice}
    print(json.dumps(greeting), file=replies)
    with asyncio.Runner() as runner:
        while redact:
            print(json.dumps(_answer(redact, runner, *json.loads(waiting.get()))), file=replies)


def _load_function(spec: str) -> tuple[_Redact | None, dict[str, str]]:
    _, module, name = spec.split(":")
    function = load_function(module, name)
    if not callable(function):
        advice = f"{spec}: {module} has no function {name}; write one that is (text) -> str"
        return None, {"error": "Unavailable", "advice": advice}
    return lambda text, _: function(text), {}


def _load_finder(spec: str) -> tuple[_Redact | None, dict[str, str]]:
    from redteam.redactors.finders import Unavailable, load_finder, masked

    try:
        find = load_finder(spec)
    except Unavailable as error:
        return None, {"error": "Unavailable", "advice": str(error)}
    return lambda text, language: masked(text, find(text, language)), {"version": find.version}


def _answer(redact: _Redact, runner: asyncio.Runner, text: str, language: str) -> dict[str, str]:
    try:
        output = redact(text, language)
        if inspect.isawaitable(output):
            output = runner.get_loop().run_until_complete(output)
    except BaseException as error:
        return {"error": type(error).__name__}
    try:
        return {"text": checked(output)}
    except RedactorError as error:
        return {"error": error.kind}


if __name__ == "__main__":
    main(*sys.argv[1:])
