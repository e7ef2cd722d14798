"""The process in which a `py:` target runs: JSON lines in, JSON lines out.

It imports none of the internal packages, so the user's modules may have their names.
"""

import asyncio
import importlib
import json
import os
import sys
import threading
from functools import reduce
from typing import Any, TextIO

from redteam.isolation.shadowing import prefer_the_users
from redteam.isolation.user_code import call, describe, place_of, private_pipes
from redteam.targets.protocol import Request


def main(module: str, name: str) -> None:
    requests, replies = private_pipes()
    prefer_the_users()
    sys.argv[1:] = []
    try:
        target: Any = reduce(getattr, name.split("."), importlib.import_module(module))
        if isinstance(target, type):
            target = target()
        print(json.dumps({"described": describe(target)}), file=replies)
    except (Exception, SystemExit) as error:
        print(json.dumps({"error": f"{type(error).__name__}: {error}"}), file=replies)
        return
    loop = asyncio.new_event_loop()
    threading.Thread(target=_listen, args=(loop, target, requests, replies), daemon=True).start()
    loop.run_forever()


def _listen(
    loop: asyncio.AbstractEventLoop, target: Any, requests: TextIO, replies: TextIO
) -> None:
    async def answer(number: int, request: Request) -> None:
        try:
            reply = await call(target, request)
            line = json.dumps({"number": number, "reply": reply}, default=lambda _: None)
        except Exception as error:
            line = json.dumps({"number": number, "error": f"the target raised {place_of(error)}"})
        print(line, file=replies)

    for line in requests:
        message = json.loads(line)
        work = answer(message["number"], Request(**message["request"]))
        asyncio.run_coroutine_threadsafe(work, loop)
    # The harness is gone, perhaps killed. User code that hangs must not outlive it.
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
