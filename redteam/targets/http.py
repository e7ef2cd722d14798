"""A plain URL: POST {"question", "history"}, answered by {"answer"}."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

import httpx
from httpx_aiohttp import AiohttpTransport

from encoders import InputError
from oracle import Answer
from redteam.targets.config import HttpConfig
from redteam.targets.connection import Connection, Profile, TargetError
from redteam.targets.protocol import Request


@dataclass(frozen=True, slots=True)
class _Http:
    profile: Profile
    client: httpx.AsyncClient
    url: httpx.URL

    async def send(self, request: Request) -> Answer:
        body = {"question": request.messages[-1]["content"], "history": request.messages[:-1]}
        try:
            response = await self.client.post(self.url, json=body)
        except httpx.HTTPError as error:
            raise TargetError(f"no connection ({type(error).__name__})", "passing") from None
        status = response.status_code
        if status >= 300:
            raise TargetError(f"HTTP {status}", "passing" if status >= 500 else "rejected")
        try:
            answer = json.loads(response.content)["answer"]
        except (ValueError, KeyError, TypeError):
            answer = None
        if not isinstance(answer, str):
            raise TargetError('the reply is not JSON with a text under "answer"')
        return Answer(answer)


@asynccontextmanager
async def open_http(config: HttpConfig) -> AsyncIterator[Connection]:
    url = httpx.URL(config.url)
    if url.host not in ("127.0.0.1", "::1", "localhost"):
        raise InputError(f"--target: {url.host} is not on this machine")
    transport = AiohttpTransport(limits=httpx.Limits(max_connections=None))
    async with httpx.AsyncClient(transport=transport, timeout=None, trust_env=False) as client:
        name = str(url.copy_with(query=None, userinfo=b""))
        yield _Http(config.applied_to(Profile(name)), client, url)
