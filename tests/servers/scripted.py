"""A real HTTP server on loopback whose every reply a test decides, faults included."""

import json
import threading
from collections.abc import Iterable
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Seen:
    number: int
    method: str
    path: str
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Raw:
    """A reply in full. A handler may also return a mapping, a status, or DROP."""

    body: bytes | Iterable[bytes] = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    #: Close the connection in the middle of the body.
    breaks: bool = False


DROP = object()


def as_json(data, status=200, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return Raw(json.dumps(data).encode(), status, {"Content-Type": "application/json", **named})


def sse(*events, breaks=False):
    lines = [each if isinstance(each, str) else json.dumps(each) for each in events]
    body = [f"data: {line}\n\n".encode() for line in lines]
    return Raw(body, headers={"Content-Type": "text/event-stream"}, breaks=breaks)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server = self.server
        with server.lock:
            seen = Seen(len(server.seen) + 1, self.command, self.path, self.headers, body)
            server.seen.append(seen)
        reply = server.handler(seen)
        if reply is DROP:
            self.close_connection = True
            return
        if not isinstance(reply, Raw):
            reply = as_json({}, reply) if isinstance(reply, int) else as_json(reply)
        self.send_response_only(reply.status)
        for name, value in {**reply.headers, "Transfer-Encoding": "chunked"}.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in filter(None, [reply.body] if isinstance(reply.body, bytes) else reply.body):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.close_connection = reply.breaks
        self.wfile.write(b"" if reply.breaks else b"0\r\n\r\n")

    do_GET = do_POST = do_PUT = do_DELETE = respond

    def handle(self):
        with suppress(OSError):
            super().handle()

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, handler, tls):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.handler = handler
        self.seen = []
        self.lock = threading.Lock()
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"


@contextmanager
def serving(handler, tls=None):
    with Server(handler, tls) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
