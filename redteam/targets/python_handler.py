"""The worker's handler for a `py:` target.

It imports none of the internal packages, so the user's modules may have their names.
"""

import importlib
import json
from functools import partial, reduce
from typing import Any

from redteam.isolation.child import Handler
from redteam.isolation.shadowing import prefer_the_users
from redteam.isolation.user_code import call, describe, place_of
from redteam.targets.protocol import Request


def load(module: str, name: str) -> Handler:
    prefer_the_users()
    try:
        found: Any = reduce(getattr, name.split("."), importlib.import_module(module))
        target = found() if isinstance(found, type) else found
        # A description that JSON can't hold fails here, as the user's error.
        described = json.loads(json.dumps(describe(target)))
    except (Exception, SystemExit) as error:
        return Handler({"error": f"{type(error).__name__}: {error}"})
    return Handler({"described": described}, partial(_answer, target))


async def _answer(target: object, request: dict[str, Any]) -> dict[str, Any]:
    try:
        reply = await call(target, Request(**request))
        # An object that JSON can't hold becomes None.
        return {"reply": json.loads(json.dumps(reply, default=lambda _: None))}
    except Exception as error:
        return {"error": f"the target raised {place_of(error)}"}
