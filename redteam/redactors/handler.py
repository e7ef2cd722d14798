"""The worker's handler for a redactor. No reply holds an exception's message.

For a `py:` redactor it imports none of the internal packages, so the user's may have their names.
"""

import asyncio
import inspect
from collections.abc import Callable

from redteam.isolation.child import Handler
from redteam.isolation.user_code import load_function, why_not_loaded
from redteam.redactors.protocol import RedactorError, Unavailable, checked

_Redact = Callable[[str, str], object]


def load(spec: str) -> Handler:
    try:
        redact, version = _load_redactor(spec)
    except Unavailable as error:
        return Handler({"error": "Unavailable", "advice": str(error)})
    except BaseException as error:
        advice = f"{spec}: cannot be loaded: {why_not_loaded(error)}"
        return Handler({"error": type(error).__name__, "advice": advice})
    # One loop for all texts, since an async redactor may keep a client on it.
    asyncio.set_event_loop(loop := asyncio.new_event_loop())
    return Handler({"version": version}, lambda request: _answer(redact, loop, *request))


def _load_redactor(spec: str) -> tuple[_Redact, str | None]:
    """The redactor as a function of a text and its language, and its version."""
    if not spec.startswith("py:"):
        from redteam.redactors.finders import load_finder, masked

        find = load_finder(spec)
        return lambda text, language: masked(text, find(text, language)), find.version
    _, module, name = spec.split(":")
    if not callable(function := load_function(module, name)):
        advice = f"{spec}: {module} has no function {name}; write one that is (text) -> str"
        raise Unavailable(advice)
    return lambda text, _: function(text), None


def _answer(
    redact: _Redact, loop: asyncio.AbstractEventLoop, text: str, language: str
) -> dict[str, str]:
    try:
        output = redact(text, language)
        if inspect.isawaitable(output):
            output = loop.run_until_complete(output)
    except BaseException as error:
        return {"error": type(error).__name__}
    try:
        return {"text": checked(output)}
    except RedactorError as error:
        return {"error": error.kind}
