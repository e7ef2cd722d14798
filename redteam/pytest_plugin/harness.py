"""The pytest side of the child process that reads the corpus and replays it."""

import json
import subprocess
import sys
from contextlib import suppress
from typing import Any

#: Time for an interrupted replay to remove the documents that it planted.
_CLEAN_UP_SECONDS = 30


class HarnessError(Exception):
    """The message is for the user, and holds no secret."""


class Harness:
    """One process for all calls, since its imports take longer than most replays."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None

    def ask(self, job: str, **arguments: object) -> Any:
        self._process = process = self._process or subprocess.Popen(
            [sys.executable, "-P", "-m", "redteam.pytest_plugin.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            # Ctrl-C reaches it once, by `close`.
            start_new_session=True,
        )
        assert process.stdin and process.stdout
        try:
            print(json.dumps([job, arguments]), file=process.stdin, flush=True)
            reply = json.loads(process.stdout.readline())
        except (OSError, ValueError):
            self.close()
            raise HarnessError("redteam's process ended; see what it wrote to stderr") from None
        except BaseException:
            # After an interrupt or a time-out, its next line would answer the wrong question.
            self.close()
            raise
        if "error" in reply:
            raise HarnessError(reply["error"])
        return reply["result"]

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(BrokenPipeError), process:
                process.terminate()
                try:
                    process.wait(_CLEAN_UP_SECONDS)
                except subprocess.TimeoutExpired:
                    process.kill()
