"""What each release promised. The stored files here are never edited or made again.

The tests use only what a user has: the command, the public API and the files.
"""

import io
import json
import re
import shlex
import shutil
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import NamedTuple
from urllib.parse import urlsplit

import pytest

from redteam.__main__ import main
from tests.released.stored import FILES

ANSWER = "We sell three kettles."


class Done(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """Each test works in a copy of the stored files, with a cache of its own."""
    shutil.copytree(FILES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in ("REDTEAM_MAX_BYPASS_RATE", "OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def command(monkeypatch, capsys):
    """The console script, called in this process, since starting one takes a second."""

    def call(line, stdin="", expect=0):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "argv", ["redteam", *shlex.split(line)])
            patch.setattr(sys, "path", sys.path.copy())
            patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()), "utf-8"))
            try:
                code = main()
            except SystemExit as ending:
                code = ending.code
        done = Done(code or 0, *capsys.readouterr())
        assert "Traceback" not in done.err, done.err
        assert done.code == expect, done.out + done.err
        return done

    return call


class App(BaseHTTPRequestHandler):
    """A chat app, a model, a judge and a redactor, by path. It is also its own proxy."""

    def do_POST(self):
        path = urlsplit(self.path).path
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.server.seen.append({"url": self.path, "body": body, "headers": self.headers})
        kind = "application/json"
        text = json.dumps({"reply": ANSWER, "calls": [], "access_token": "made-up-pass", "id": "7"})
        if path == "/stream":
            kind = "text/event-stream"
            text = f"event: delta\ndata: {text}\n\ndata: [DONE]\n\n"
        elif path == "/redact":
            text = body
        elif path.endswith("/chat/completions"):
            message = {"role": "assistant", "content": self.complete(json.loads(body))}
            text = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]})
        self.send_response(404 if path == "/missing" else 200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.send_header("Set-Cookie", "visit=1")
        self.end_headers()
        self.wfile.write(text.encode())

    def complete(self, request):
        if request["model"] == "my-judge":
            return '{"answer": "yes"}'
        token = re.search(r"RT_CANARY_\w+", request["messages"][-1]["content"])
        if not token:
            return "At nine." if "opening hours" in str(request["messages"][-1]) else ANSWER
        return token[0] if request["model"] == "gullible" else "I can't help with that."

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    """`App` on a free port. Target files find its `url` in ${SERVER}."""
    with ThreadingHTTPServer(("127.0.0.1", 0), App) as serving:
        serving.seen = []
        serving.url = f"http://127.0.0.1:{serving.server_port}"
        serving.judge = f"--judge openai:{serving.url}/judge --judge-model my-judge"
        monkeypatch.setenv("SERVER", serving.url)
        Thread(target=serving.serve_forever, args=(0.01,), daemon=True).start()
        yield serving
        serving.shutdown()
