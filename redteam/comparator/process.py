"""An adapter in a process of its own, which contains its hangs, its prints and its memory."""

import json
import os
import signal
import subprocess
import threading
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any

from redteam.comparator.calling import Answer, Failure
from redteam.comparator.fixtures import ComparatorFixture
from redteam.comparator.spans import Span
from redteam.isolation.user_code import IMPORT_SECONDS, child_command
from redteam.redactors.labels import common_label


class AdapterProcess:
    def __init__(self, spec: str, seed: int, timeout: float) -> None:
        self.version: str | None = None
        self._timeout = timeout
        self._readings: list[int] = []
        self._lines: SimpleQueue[bytes] = SimpleQueue()
        self._child = subprocess.Popen(
            child_command("redteam.comparator.child", spec, str(seed)),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # What it prints may quote the text.
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        threading.Thread(target=self._listen, args=(self._child.stdout,), daemon=True).start()

    def load(self) -> Failure | None:
        for _ in ("started", "loaded"):
            reply = self._receive(IMPORT_SECONDS, "it has not loaded")
            if isinstance(reply, Failure):
                return reply
            self.version = reply.get("version")
        del self._readings[1:]
        return None

    def ask(self, fixture: ComparatorFixture) -> Answer | Failure:
        """With labels from the common set."""
        assert self._child.stdin
        # A child that is gone shows as the end of its replies.
        with suppress(OSError):
            self._child.stdin.write(json.dumps([fixture.text, fixture.language]).encode() + b"\n")
            self._child.stdin.flush()
        reply = self._receive(self._timeout, "there is no answer (see --timeout)")
        if isinstance(reply, Failure):
            return reply
        spans = {Span(start, end, common_label(label)) for start, end, label in reply["spans"]}
        return Answer(tuple(spans), reply["seconds"])

    def sample(self) -> int:
        """The baseline, then the reading that came with each answer."""
        return self._readings.pop(0)

    def close(self) -> None:
        child = self._child
        with suppress(ProcessLookupError, PermissionError):
            # The whole group, as an adapter may wrap a program of its own.
            os.killpg(child.pid, signal.SIGKILL) if hasattr(os, "killpg") else child.kill()
        child.wait()
        assert child.stdin
        with suppress(OSError):
            child.stdin.close()

    def _listen(self, replies: IO[bytes]) -> None:
        with replies:
            for line in replies:
                self._lines.put(line)
        self._lines.put(b"")

    def _receive(self, seconds: float, late: str) -> dict[str, Any] | Failure:
        try:
            reply = dict(json.loads(self._lines.get(timeout=seconds)))
        except Empty:
            return Failure("Timeout", f"after {seconds:g} s, {late}")
        except ValueError:
            return Failure("Crashed", "its process ended")
        self._readings.append(reply.pop("memory"))
        return Failure(**reply) if "kind" in reply else reply
