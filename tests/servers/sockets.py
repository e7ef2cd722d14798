"""A real WebSocket server on loopback, whose frames a test decides."""

import asyncio
import json
import threading
from contextlib import contextmanager, suppress
from types import SimpleNamespace

from aiohttp import web


class Peer:
    """The server's end of one socket. Iterating gives the texts that arrive."""

    def __init__(self, socket, request):
        self.socket, self.request, self.heard = socket, request, []

    async def __aiter__(self):
        async for message in self.socket:
            self.heard.append(message.data)
            yield message.data

    async def say(self, *frames):
        """A number is a pause in seconds."""
        for frame in frames:
            if isinstance(frame, float):
                await asyncio.sleep(frame)
            elif isinstance(frame, bytes):
                await self.socket.send_bytes(frame)
            else:
                await self.socket.send_str(frame if isinstance(frame, str) else json.dumps(frame))

    async def drop(self):
        self.request.transport.close()


@contextmanager
def serving_socket(talk, before=lambda request: None, tls=None):
    """`talk` gets each `Peer`. `before` may answer any request in place of the upgrade."""
    server = SimpleNamespace(peers=[], requests=[])

    async def handle(request):
        server.requests.append(request)
        if (response := before(request)) is not None:
            return response
        socket = web.WebSocketResponse()
        socket.set_cookie("socket", f"number-{len(server.peers)}")
        await socket.prepare(request)
        server.peers.append(peer := Peer(socket, request))
        with suppress(ConnectionError):
            await talk(peer)
        return socket

    async def start():
        runner = web.ServerRunner(web.Server(handle), shutdown_timeout=0.05)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=tls).start()
        return runner

    loop = asyncio.new_event_loop()
    runner = loop.run_until_complete(start())
    server.url = f"{'wss' if tls else 'ws'}://127.0.0.1:{runner.addresses[0][1]}"
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield server
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
