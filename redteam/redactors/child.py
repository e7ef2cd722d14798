"""The process in which a redactor runs: JSON lines in, JSON lines out, one text at a time.

For a `py:` redactor it imports none of the internal packages, so the user's may have their names.
"""

import asyncio
import importlib
import inspect
import json
import os
import sys
import threading
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TextIO

from redteam.redactors.protocol import RedactorError, checked
from redteam.shadowing import prefer_the_users
from redteam.targets.user_code import place_of, private_pipes

_Redact = Callable[[str, str], Any]


def main(spec: str) -> None:
    requests, replies = private_pipes()
    sys.argv[1:] = []
    waiting: SimpleQueue[str] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, waiting), daemon=True).start()
    try:
        redact, greeting = _load_function(spec) if spec.startswith("py:") else _load_finder(spec)
    except BaseException as error:
        advice = f"{spec}: cannot be loaded: {_cause(error)}"
        redact, greeting = None, {"error": type(error).__name__, "advice": advice}
    print(json.dumps(greeting), file=replies)
    with asyncio.Runner() as runner:
        while redact:
            print(json.dumps(_answer(redact, runner, *json.loads(waiting.get()))), file=replies)


def _listen(requests: TextIO, waiting: SimpleQueue[str]) -> None:
    for line in requests:
        waiting.put(line)
    # The harness is gone, perhaps killed. A redactor that hangs must not outlive it.
    os._exit(0)


def _load_function(spec: str) -> tuple[_Redact | None, dict[str, str]]:
    _, module, name = spec.split(":")
    prefer_the_users()
    function: Any = importlib.import_module(module)
    function = reduce(lambda owner, part: getattr(owner, part, None), name.split("."), function)
    if isinstance(function, type):
        function = function()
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


def _cause(error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError) and error.name:
        return f"no module {error.name} is installed, or in the current folder"
    if isinstance(error, SyntaxError) and error.filename:
        return f"SyntaxError at {Path(error.filename).name}, line {error.lineno}"
    return place_of(error)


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
