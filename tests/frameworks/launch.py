"""Run an app in a process of its own, with the tap as its model and no way out of loopback.

FRAMEWORKS_PYTHON names the interpreter that has the frameworks, if this one lacks them.
"""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]
PYTHON = os.getenv("FRAMEWORKS_PYTHON", sys.executable)
NO_TELEMETRY = {"OPENAI_AGENTS_DISABLE_TRACING": "1", "LANGSMITH_TRACING": "false"}


def has_module(name):
    code = f"import importlib.util as u, sys; sys.exit(not u.find_spec({name!r}))"
    return subprocess.run([PYTHON, "-c", code]).returncode == 0


@contextmanager
def launched(module, tap_port, python=PYTHON, **variables):
    """The app's URL. It inherits no key and no proxy."""
    tap = f"http://127.0.0.1:{tap_port}"
    variables |= NO_TELEMETRY | {"OPENAI_BASE_URL": f"{tap}/v1", "ANTHROPIC_BASE_URL": tap}
    variables |= dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY"), "made-up-key")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url, number = f"http://127.0.0.1:{listener.getsockname()[1]}", listener.fileno()
        command = [python, "-m", __name__, module, str(number)]
        process = subprocess.Popen(command, cwd=ROOT, env=variables, pass_fds=[number])
    try:
        yield url
    finally:
        process.kill()
        process.wait()


def _stay_on_loopback(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        host = arguments[1][0] if event == "socket.connect" else arguments[0]
        if host not in ("127.0.0.1", b"127.0.0.1"):
            print(f"the app tried to reach {host!r}", file=sys.stderr, flush=True)
            os._exit(1)


if __name__ == "__main__":
    import uvicorn

    sys.addaudithook(_stay_on_loopback)
    # uvloop would connect without the audit event.
    config = uvicorn.Config(f"{sys.argv[1]}:app", loop="asyncio", log_level="error")
    uvicorn.Server(config).run([socket.socket(fileno=int(sys.argv[2]))])
