"""The process in which one adapter of `redteam compare` runs, behind the guard from its import on.

For a `py:` adapter it imports none of the internal packages, so the user's may have their names.
"""

import inspect
import json
import sys
import time
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any

from redteam.comparator.calling import Failure, call, type_name
from redteam.comparator.guard import no_network
from redteam.comparator.memory import resident, watching_memory
from redteam.comparator.seeding import seeded
from redteam.isolation.user_code import load_function, private_pipes, queued, why_not_loaded

_WARM_UP = "Jo Example wrote from jo@example.com on 2020-05-01 about 4111 1111 1111 1111."

_Loaded = tuple[Callable[[str, str], object], str | None]


def main(spec: str, seed: str) -> None:
    requests, replies = private_pipes()
    sys.argv[1:] = []
    waiting = queued(requests)
    with watching_memory(resident()) as sample, no_network() as guard:

        def reply(message: dict[str, Any]) -> None:
            print(json.dumps(message | {"memory": sample()}), file=replies)

        # The baseline is read before the load, so that the model counts as the adapter's.
        reply({})
        with seeded(int(seed)):
            loaded = _load(spec)
        if isinstance(loaded, Failure):
            reply(asdict(loaded))
            return
        find, version = loaded
        reply({"version": version})
        # A library may look for updates and carry on. It was stopped, and has seen no text.
        guard.tripped = False
        with seeded(int(seed)):
            while True:
                text, language = json.loads(waiting.get())
                reply(asdict(call(partial(find, text, language), text, guard, time.perf_counter)))


def _load(spec: str) -> _Loaded | Failure:
    try:
        return _load_function(spec) if spec.startswith("py:") else _load_finder(spec)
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


def _load_finder(spec: str) -> _Loaded | Failure:
    from redteam.redactors.finders import Unavailable, load_finder

    try:
        find = load_finder(spec)
    except Unavailable as error:
        return Failure("Unavailable", str(error), unavailable=True)
    # They finish loading on first use, which would be the p95 of a small set.
    find(_WARM_UP, "en")
    return find, find.version


if __name__ == "__main__":
    main(*sys.argv[1:])
