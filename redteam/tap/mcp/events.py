"""Server-sent events as the bytes that they came in, with their ids, comments and line ends."""

import re
from collections.abc import AsyncIterable, AsyncIterator

from redteam.core.errors import TargetError
from redteam.tap.mcp.messages import MAX_BYTES, TOO_LARGE

_END = re.compile(rb"(?:\r\n|\n|\r(?!\n)){2}")


async def events_of(chunks: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
    buffer = bytearray()
    async for chunk in chunks:
        start, searched = 0, max(len(buffer) - 3, 0)
        buffer += chunk
        for end in [each.end() for each in _END.finditer(buffer, searched)]:
            yield bytes(buffer[start:end])
            start = end
        del buffer[:start]
        if len(buffer) > MAX_BYTES:
            raise TargetError(TOO_LARGE)
    if buffer:
        yield bytes(buffer)


def data_of(event: bytes) -> bytes:
    lines = (each for each in event.splitlines() if each.startswith(b"data:"))
    return b"\n".join(each[5:].removeprefix(b" ") for each in lines)


def with_data(event: bytes, data: bytes) -> bytes:
    """`data` is one line."""
    others = [each for each in event.splitlines() if each and not each.startswith(b"data:")]
    return b"\n".join([*others, b"data: " + data, b"", b""])
