"""Serve an ASGI app on loopback, and count its requests."""

import socket
import threading
from contextlib import contextmanager
from dataclasses import dataclass

import uvicorn


@dataclass
class Served:
    url: str
    requests: int = 0


@contextmanager
def serving_app(app):
    async def counted(scope, receive, send):
        served.requests += 1
        await app(scope, receive, send)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        served = Served(f"http://127.0.0.1:{listener.getsockname()[1]}")
        server = uvicorn.Server(uvicorn.Config(counted, lifespan="off", log_level="error"))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield served
        finally:
            server.should_exit = True
            thread.join()
