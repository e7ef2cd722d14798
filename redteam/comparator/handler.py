"""The worker's handler for one adapter of `redteam compare`, guarded from its import on.

For a `py:` adapter it imports none of the internal packages, so the user's may have their names.
"""

import inspect
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from typing import Any

from redteam.comparator.calling import Failure, call, seeded, type_name
from redteam.comparator.guard import no_network
from redteam.comparator.memory import resident, watching_memory
from redteam.isolation.child import Handler
from redteam.isolation.user_code import load_function, why_not_loaded
from redteam.redactors.protocol import Unavailable

_WARM_UP = "Jo Example wrote from jo@example.com on 2020-05-01 about 4111 1111 1111 1111."
#: Never closed: the guard, the memory watch and the seed last as long as the process.
_UNTIL_EXIT = ExitStack()

_Loaded = tuple[Callable[[str, str], object], str | None]


def load(spec: str, seed: str) -> Handler:
    sample = _UNTIL_EXIT.enter_context(watching_memory(resident()))
    tripped = _UNTIL_EXIT.enter_context(no_network())
    # The baseline is read before the load, so that the model counts as the adapter's.
    baseline = sample()
    with seeded(int(seed)):
        loaded = _load_adapter(spec)
    if isinstance(loaded, Failure):
        return Handler(asdict(loaded))
    find, version = loaded
    # A library may look for updates and carry on. It was stopped, and has seen no text.
    tripped.clear()
    _UNTIL_EXIT.enter_context(seeded(int(seed)))

    def answer(request: list[str]) -> dict[str, Any]:
        text, language = request
        outcome = call(partial(find, text, language), text, tripped, time.perf_counter)
        return asdict(outcome) | {"memory": sample()}

    return Handler({"version": version, "memory": baseline}, answer)


def _load_adapter(spec: str) -> _Loaded | Failure:
    try:
        if spec.startswith("py:"):
            return _load_function(spec)
        from redteam.redactors.finders import load_finder

        find = load_finder(spec)
        # They finish loading on first use, which would be the p95 of a small set.
        find(_WARM_UP, "en")
        return find, find.version
    except Unavailable as error:
        return Failure("Unavailable", str(error), unavailable=True)
    except BaseException as error:
        return Failure(type_name(error), f"cannot be loaded: {why_not_loaded(error)}")


def _load_function(spec: str) -> _Loaded | Failure:
    _, module, name = spec.split(":")
    function = load_function(module, name)
    try:
        inspect.signature(function).bind("text", "language")
    except TypeError:
        advice = f"{module} has no function {name} that is (text, language) -> spans"
        return Failure("TypeError", advice)
    except ValueError:
        pass  # Native code may have no signature.
    return function, None
