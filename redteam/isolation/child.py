"""The loop of a worker's child process, and the line protocol that it speaks.

Each line is the JSON list `[number, body]`. A reply has its request's number, and reply 0 is the
handler's greeting. An empty line, or the end of the requests, tells the child to end.
"""

import asyncio
import importlib
import inspect
import json
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, BinaryIO, NamedTuple

GREETING = 0
END = b"\n"


class Handler(NamedTuple):
    """What the `load(*arguments)` of a handler's module returns. All that is sent is JSON."""

    #: The first reply: what was loaded, or why nothing was.
    greeting: dict[str, Any]
    #: From a request to its reply, or None if the load failed. An async function takes requests
    #: concurrently. A plain one takes them in turn, in the main thread and outside any event loop.
    answer: Callable[[Any], Any] | None = None


def as_line(number: int, body: object) -> bytes:
    return json.dumps([number, body]).encode() + b"\n"


def main() -> None:
    module, clean_up_seconds, *arguments = sys.argv[1:]
    # The user's code may parse the command line.
    del sys.argv[1:]
    incoming, outgoing = _private_pipes()
    requests = _listen(incoming, float(clean_up_seconds))

    def reply(number: int, body: object) -> None:
        outgoing.write(as_line(number, body))
        outgoing.flush()

    with suppress(KeyboardInterrupt, BrokenPipeError), outgoing:
        greeting, answer = importlib.import_module(module).load(*arguments)
        reply(GREETING, greeting)
        if inspect.iscoroutinefunction(answer):
            _answer_concurrently(requests, answer, reply)
        elif answer:
            for number, request in requests:
                reply(number, answer(request))


def _private_pipes() -> tuple[BinaryIO, BinaryIO]:
    """The requests and replies, moved out of the way of the user's print() and input()."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return incoming, outgoing


def _listen(incoming: BinaryIO, clean_up_seconds: float) -> Iterator[Any]:
    """The requests. A thread reads them, so that it can end the process while a handler hangs."""
    lines: SimpleQueue[bytes] = SimpleQueue()

    def read() -> None:
        # A parent that was killed may have left half a line.
        while (line := incoming.readline()) != END and line.endswith(b"\n"):
            lines.put(line)
        if clean_up_seconds:
            lines.put(END)
            os.kill(os.getpid(), signal.SIGTERM)
            time.sleep(clean_up_seconds)
        os._exit(0)

    threading.Thread(target=read, daemon=True).start()
    return map(json.loads, iter(lines.get, END))


def _answer_concurrently(
    requests: Iterator[Any], answer: Callable[[Any], Any], reply: Callable[[int, object], None]
) -> None:
    loop = asyncio.new_event_loop()

    async def respond(number: int, request: object) -> None:
        reply(number, await answer(request))

    def schedule() -> None:
        for number, request in requests:
            asyncio.run_coroutine_threadsafe(respond(number, request), loop)

    threading.Thread(target=schedule, daemon=True).start()
    loop.run_forever()
