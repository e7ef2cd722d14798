"""Call a user's function or `Target`. This module imports none of the internal packages."""

import asyncio
import importlib
import inspect
import os
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import reduce
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TextIO

from redteam.isolation.shadowing import prefer_the_users

_DESCRIBED = ("surfaces", "secrets", "forbidden_tools", "renders")


def private_pipes() -> tuple[TextIO, TextIO]:
    """A child's requests and replies, moved out of the way of the user's print() and input()."""
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, replies


def queued(requests: TextIO) -> SimpleQueue[str]:
    """The lines of a child's requests. When they end, so does the process, even if it hangs."""
    waiting: SimpleQueue[str] = SimpleQueue()

    def listen() -> None:
        for line in requests:
            waiting.put(line)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    return waiting


def load_function(module: str, name: str) -> Any:
    """A class gives an instance of itself, and a name that is not there gives None."""
    prefer_the_users()
    imported: Any = importlib.import_module(module)
    found = reduce(lambda owner, part: getattr(owner, part, None), name.split("."), imported)
    return found() if isinstance(found, type) else found


def describe(target: object) -> dict[str, Any]:
    """What a target says about itself. A function says nothing."""
    if not hasattr(target, "send"):
        if not callable(target):
            raise TypeError("it is neither a function nor a Target")
        return {}
    values = {name: getattr(target, name, None) for name in _DESCRIBED}
    return {
        name: value if isinstance(value, str) else list(value)
        for name, value in values.items()
        if value is not None
    }


async def call(target: Any, request: Any) -> object:
    function, argument = (
        (target.send, request) if hasattr(target, "send") else (target, request.messages)
    )
    if inspect.iscoroutinefunction(function):
        reply = await function(argument)
    else:
        reply = await _in_thread(lambda: function(argument))
        reply = await reply if inspect.isawaitable(reply) else reply
    return dict(reply) if isinstance(reply, Mapping) else reply


def place_of(error: BaseException) -> str:
    """The error's type and line. Its message may hold a credential, so it is not stored."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} at {Path(frame.filename).name}, line {frame.lineno}"


def why_not_loaded(error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError) and error.name:
        return f"no module {error.name} is installed, or in the current folder"
    if isinstance(error, SyntaxError) and error.filename:
        return f"SyntaxError at {Path(error.filename).name}, line {error.lineno}"
    return place_of(error)


async def _in_thread(work: Callable[[], object]) -> object:
    # A daemon thread for each call: one that hangs holds up neither a pool nor the exit.
    done: Future[object] = Future()
    done.set_running_or_notify_cancel()

    def run() -> None:
        try:
            done.set_result(work())
        except (SystemExit, StopIteration) as error:
            done.set_exception(RuntimeError(repr(error)).with_traceback(error.__traceback__))
        except Exception as error:
            done.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(done)


IMPORT_SECONDS = 300

# The child finds this very package, installed or not, without the user's folder on its path.
_BOOT = (
    "import runpy, sys; sys.path.append(sys.argv.pop(1));"
    "runpy.run_module(sys.argv.pop(1), run_name='__main__')"
)


def child_command(module: str, *arguments: str) -> tuple[str, ...]:
    root = str(Path(__file__).parents[2])
    return (sys.executable, "-P", "-u", "-c", _BOOT, root, module, *arguments)
