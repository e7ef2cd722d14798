"""The parent's side of a child process. `child.py` holds the other side and the protocol."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Literal

from redteam.isolation.child import END, GREETING, as_line
from redteam.isolation.inert import inert

IMPORT_SECONDS = 300
#: A grandchild may hold the pipes open, so the wait for their end is bounded.
_DRAIN_SECONDS = 2
_MAX_LINE = 65536
_STDERR = {"dropped": subprocess.DEVNULL, "relayed": subprocess.PIPE, "inherited": None}
#: The child finds this very package, installed or not, without the user's folder on its path.
_BOOT = (
    f"import sys; sys.path.append({str(Path(__file__).parents[2])!r});"
    "from redteam.isolation.child import main; main()"
)


class WorkerError(Exception):
    """No reply will come. The child has ended, unless the message gives another cause."""


class Worker:
    """A child process that answers requests with the `Handler` of the module named `handler`.

    What it prints is dropped, relayed inertly to `sys.stderr`, or left on the inherited stderr.
    Each relayed line passes through `mask`.
    With `kill_group`, the programs that it started end with it. With `clean_up_seconds`, it gets
    SIGTERM and that much time before it is killed.
    """

    def __init__(
        self,
        handler: str,
        *arguments: str,
        output: Literal["dropped", "relayed", "inherited"],
        mask: Callable[[str], str] = str,
        folder: Path | None = None,
        max_reply_bytes: int = sys.maxsize,
        kill_group: bool = False,
        clean_up_seconds: float = 0,
    ) -> None:
        #: It has ended, or a call was given up and may still hang in it. Start another.
        self.retired = False
        self._mask = mask
        self._kill_group = kill_group
        self._clean_up_seconds = clean_up_seconds
        self._stopped = self._closed = False
        self._failure: str | None = None
        self._numbers = count(GREETING + 1)
        self._calls: dict[int, Future[Any]] = {}
        #: Done when the handler has loaded. Giving up the wait for it leaves it loading.
        self.greeting = self._expect(GREETING)
        self._requests: SimpleQueue[bytes] = SimpleQueue()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-c", _BOOT, handler, str(clean_up_seconds), *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=_STDERR[output],
            cwd=folder,
            # Ctrl-C reaches the parent alone, which then stops the child.
            start_new_session=True,
        )
        self._threads = [
            threading.Thread(target=self._write_requests, daemon=True),
            threading.Thread(target=self._read_replies, args=[max_reply_bytes], daemon=True),
            threading.Thread(target=self._relay_output, daemon=True),
        ]
        for thread in self._threads:
            thread.start()

    @property
    def finished(self) -> bool:
        """The process has ended, and all that it wrote has been read."""
        return not any(thread.is_alive() for thread in self._threads)

    def ask(self, request: object, timeout: float | None = None) -> Any:
        """The handler's reply. Raises `WorkerError` or `TimeoutError`."""
        with self._call(request) as reply:
            return reply.result(timeout)

    async def aask(self, request: object) -> Any:
        with self._call(request) as reply:
            return await asyncio.wrap_future(reply)

    def close(self) -> None:
        """End the child, and wait for the last of its output."""
        self._stop()
        deadline = time.monotonic() + _DRAIN_SECONDS
        for thread in self._threads:
            thread.join(deadline - time.monotonic())
        self._closed = True

    async def aclose(self) -> None:
        self._stop()
        await asyncio.to_thread(self.close)

    @contextmanager
    def _call(self, request: object) -> Iterator[Future[Any]]:
        """A call that fails or is given up retires the child, which ends with its last call."""
        number = next(self._numbers)
        try:
            reply = self._expect(number)
            # Checked second: the reader may have just failed the calls that it knew of.
            if self._failure is not None:
                raise WorkerError(self._failure)
            self._requests.put(as_line(number, request))
            yield reply
        except BaseException:
            self.retired = True
            raise
        finally:
            self._calls.pop(number, None)
            if self.retired and not self._calls:
                self._stop()

    def _expect(self, number: int) -> Future[Any]:
        reply: Future[Any] = Future()
        # A running future can't be cancelled, so one waiter's time-out spoils it for no other.
        reply.set_running_or_notify_cancel()
        self._calls[number] = reply
        return reply

    def _stop(self) -> None:
        if self._stopped:
            return
        self._stopped = self.retired = True
        if self._clean_up_seconds:
            self._requests.put(END)
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(self._clean_up_seconds)
        with suppress(ProcessLookupError, PermissionError):
            if self._kill_group and hasattr(os, "killpg"):
                os.killpg(self._process.pid, signal.SIGKILL)
            else:
                self._process.kill()

    def _write_requests(self) -> None:
        """In a thread, since a child that has stopped reading must not block a caller."""
        assert self._process.stdin
        # A child that is gone shows as the end of its replies.
        with suppress(OSError), self._process.stdin as pipe:
            for line in iter(self._requests.get, END):
                pipe.write(line)
                pipe.flush()
            # Closing is not enough: a fork of this process may hold the pipe open.
            pipe.write(END)

    def _read_replies(self, max_bytes: int) -> None:
        assert self._process.stdout
        cause = ""
        try:
            with self._process.stdout as pipe:
                while line := pipe.readline(max_bytes):
                    number, body = json.loads(line)
                    if call := self._calls.pop(number, None):
                        call.set_result(body)
        except (ValueError, TypeError, RecursionError):
            cause = f"a reply was cut short, or larger than {max_bytes:,} bytes"
        self.retired, self._failure = True, cause
        for call in self._calls.copy().values():
            call.set_exception(WorkerError(cause))
        self._process.wait()
        self._requests.put(END)

    def _relay_output(self) -> None:
        if self._process.stderr:
            with self._process.stderr as pipe:
                # Whole lines, since a secret or a command could be cut in two anywhere else.
                while (output := pipe.readline(_MAX_LINE)) and not self._closed:
                    line = output.decode(errors="replace").removesuffix("\n")
                    sys.stderr.write(inert(self._mask(line)) + "\n")
