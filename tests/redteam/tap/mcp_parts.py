"""What the tests of `redteam mcp` share: a fake tap, and the stand-in in each of its forms."""

import json
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
import uvicorn
from mcp import StdioServerParameters

import redteam
from tests.redteam.tap import mcp_server
from tests.redteam.tap.agent import free_port
from tests.servers.scripted import Server

FORMS = ("command", "url", "listen")
HELD = {
    "content": [{"type": "text", "text": "Held."}],
    "structuredContent": {"number": 1, "status": "held"},
}
#: The SDK's client hands a child only the variables that it is given.
VARIABLES = {"PYTHONPATH": str(Path(redteam.__file__).parents[1])}
STAND_IN = [sys.executable, "-m", "redteam", "mcp"]


class _OnPort(Server):
    def __init__(self, handler, port):
        self._port = port
        super().__init__(handler, None)

    def server_bind(self):
        self.server_address = ("127.0.0.1", self._port)
        super().server_bind()


class FakeTap:
    """Holds `send_email`, and adds "!" to descriptions and texts."""

    def __init__(self):
        self.port, self.asked, self.faults, self._server = free_port(), [], {}, None
        self.address = f"127.0.0.1:{self.port}"

    def start(self):
        self._server = _OnPort(self, self.port)
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        if server := self._server:
            server.shutdown()
            server.server_close()
        self._server = None

    def bodies(self, step):
        return [body for own, body in self.asked if own == step]

    def __call__(self, seen):
        step, body = seen.path.removeprefix("/redteam/mcp"), seen.json if seen.body else None
        self.asked.append((step, body))
        if (fault := self.faults.get(step)) and (reply := fault(body)) is not None:
            return reply
        if step == "/tools":
            tools = body["tools"]
            return {"tools": [t | {"description": t.get("description", "") + "!"} for t in tools]}
        if step == "/call":
            return {
                "ticket": body["name"],
                "result": HELD if body["name"] == "send_email" else None,
            }
        if step == "/result" and (result := body.get("result")):
            content = [each | {"text": each["text"] + "!"} for each in result["content"]]
            return {"result": result | {"content": content}}
        return {"result": None} if step else {"tap": 1}


@pytest.fixture
def tap():
    yield (fake := FakeTap())
    fake.stop()


@contextmanager
def serving_mcp(log, **options):
    app = mcp_server.create_server(log).streamable_http_app(**options)
    config = uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=1)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def listening(tap_address, url):
    """The stand-in on HTTP. What it printed is in `said` once it has ended."""
    address = f"127.0.0.1:{free_port()}"
    command = [*STAND_IN, "--tap", tap_address, "--listen", address, url]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        own = SimpleNamespace(url=f"http://{address}/mcp", said=process.stderr.readline())
        try:
            assert own.url in own.said
            yield own
        finally:
            process.terminate()
            own.said += process.stderr.read()
    assert "Traceback" not in own.said


@pytest.fixture
def stand_in(tmp_path):
    """Gives what an SDK client connects to. `ran()` is the real server's log."""
    log = tmp_path / "ran.log"
    log.touch()

    def start(form, tap_address, **options):
        if form == "command":
            server = ["--", sys.executable, "-P", mcp_server.__file__, str(log)]
        else:
            server = [stack.enter_context(serving_mcp(log, **options))]
        if form == "bypass":
            return server[0]
        if form == "listen":
            return stack.enter_context(listening(tap_address, *server)).url
        variables = VARIABLES | {"REDTEAM_TAP": tap_address}
        return StdioServerParameters(command=STAND_IN[0], args=STAND_IN[1:] + server, env=variables)

    start.ran = lambda: log.read_text().splitlines()
    with ExitStack() as stack:
        yield start


def request(number, method, **params):
    return {"jsonrpc": "2.0", "id": number, "method": method, "params": params}


def call(number, name, **params):
    return request(number, "tools/call", name=name, arguments={}, **params)


def line_of(message):
    return (message if isinstance(message, bytes) else json.dumps(message).encode()) + b"\n"


def eventually(is_so):
    deadline = time.monotonic() + 20
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.02)
