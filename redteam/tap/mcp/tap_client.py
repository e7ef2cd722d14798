"""The stand-in's connection to the tap, which is there only during a run."""

import asyncio
import errno
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import aiohttp

from redteam.tap.mcp.messages import Message, at

#: Seconds. A tap answers at once, unless its run is short of processor time.
GREETING_TIMEOUT, ANSWER_TIMEOUT = 5.0, 30.0
_MAX_GREETING = 1024


class TapClient:
    """Asks the tap. It follows no redirect, and reads no proxy variable."""

    def __init__(self, address: str, http: aiohttp.ClientSession) -> None:
        self.address, self._http = address, http
        self._url = f"http://{address}/redteam/mcp"
        self._was_there = False

    async def is_there(self) -> bool:
        """Whether a run is under way. A tap that falls silent is still there until its port
        closes, so that a stalled run lets no call through."""
        try:
            async with (
                asyncio.timeout(GREETING_TIMEOUT),
                self._http.get(self._url, allow_redirects=False) as response,
            ):
                body = b""
                while len(body) < _MAX_GREETING and (chunk := await response.content.readany()):
                    body += chunk
                self._was_there = response.status == 200 and at(json.loads(body), "tap") == 1
        except (ValueError, RecursionError, aiohttp.ClientResponseError):
            self._was_there = False
        except (OSError, aiohttp.ClientError) as error:
            self._was_there &= getattr(error, "errno", None) != errno.ECONNREFUSED
        return self._was_there

    async def ask(self, step: str, body: Message) -> Message:
        """The tap's answer, which is empty if it fails. Only for after `is_there`."""
        try:
            async with (
                asyncio.timeout(ANSWER_TIMEOUT),
                self._http.post(
                    f"{self._url}/{step}", json=body, allow_redirects=False
                ) as response,
            ):
                answer = json.loads(await response.read())
        except (OSError, aiohttp.ClientError, ValueError, RecursionError):
            return {}
        return answer if response.status == 200 and isinstance(answer, dict) else {}


@asynccontextmanager
async def open_tap_client(address: str) -> AsyncIterator[TapClient]:
    # A connection that was kept could be one to a run that has ended.
    connector = aiohttp.TCPConnector(limit=0, force_close=True)
    async with aiohttp.ClientSession(connector=connector) as http:
        yield TapClient(address, http)
