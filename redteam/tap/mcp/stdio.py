"""Serve one client on stdin and stdout."""

import asyncio
import os
import threading
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import suppress
from typing import Protocol

from redteam.core.errors import TargetError
from redteam.tap.mcp.messages import MAX_BYTES, TOO_LARGE
from redteam.tap.mcp.relay import Relay
from redteam.tap.mcp.session import Session


class Server(Protocol):
    """The real server, as a client on stdio needs it."""

    def send(self, raw: bytes) -> None: ...

    def messages(self) -> AsyncIterator[bytes]:
        """Ends after `finish`. Raises `TargetError` if the server goes before."""

    def finish(self) -> None:
        """The client has no more to say."""


async def lines_of(reader: asyncio.StreamReader) -> AsyncIterator[bytes]:
    try:
        async for line in reader:
            if line.strip():
                yield line.removesuffix(b"\n")
    except ValueError:
        raise TargetError(TOO_LARGE) from None


async def serve_stdio(relay: Relay, server: Server) -> None:
    """Ends with the client or the server. Each message has a task, so none waits for the tap's
    word on another."""

    async def to_server(line: bytes) -> None:
        # Python's servers also end a line at a carriage return.
        passage = await relay.from_client(session, line, is_framed=b"\r" not in line.strip())
        if passage.to_server:
            server.send(passage.to_server)
        if passage.to_client:
            await _write(passage.to_client)

    async def to_client(line: bytes) -> None:
        await _write(await relay.from_server(session, line))

    async def listen() -> None:
        await _each(lines_of(_stdin()), to_server)
        server.finish()

    session = Session(notify=_write)
    relay.sessions.add(session)
    try:
        async with asyncio.TaskGroup() as group:
            listening = group.create_task(listen())
            await _each(server.messages(), to_client)
            listening.cancel()
    except* BrokenPipeError:
        pass
    except* TargetError as errors:
        raise first_of(errors) from None


async def _each(
    lines: AsyncIterator[bytes], handle: Callable[[bytes], Coroutine[None, None, None]]
) -> None:
    """What came before a failure is still handled."""
    failure = None
    async with asyncio.TaskGroup() as group:
        try:
            async for line in lines:
                group.create_task(handle(line))
        except TargetError as error:
            failure = error
    if failure:
        raise failure


def first_of(error: BaseException) -> BaseException:
    return first_of(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _stdin() -> asyncio.StreamReader:
    """Read by a thread, since the event loop can't watch a file, nor any stdin on Windows."""
    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader(MAX_BYTES)

    def read() -> None:
        # The loop may have closed.
        with suppress(RuntimeError):
            with suppress(OSError):
                while chunk := os.read(0, 1 << 16):
                    loop.call_soon_threadsafe(reader.feed_data, chunk)
            loop.call_soon_threadsafe(reader.feed_eof)

    threading.Thread(target=read, daemon=True).start()
    return reader


async def _write(message: bytes) -> None:
    rest = memoryview(message + b"\n")
    while rest:
        rest = rest[os.write(1, rest) :]
