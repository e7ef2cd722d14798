"""A real server on streamable HTTP, for a client on stdio. The SDK's transport speaks to it."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import httpx2
from anyio import BrokenResourceError, ClosedResourceError
from mcp.client.streamable_http import streamable_http_client
from mcp.shared import inbound
from mcp.shared.message import ClientMessageMetadata, SessionMessage
from mcp_types import jsonrpc_message_adapter

from redteam.core.errors import TargetError
from redteam.tap.mcp.messages import (
    PARSE_ERROR,
    Message,
    at,
    encoded,
    error_reply,
    key_of,
    parsed,
    version_of,
)
from redteam.tap.mcp.stdio import first_of

#: Seconds for the replies that are still due when the client closes its end.
_GRACE = 2.0
#: A call may take as long as its client waits.
_TIMEOUT = httpx2.Timeout(None, connect=10)


@dataclass(slots=True)
class _Batch:
    """The transport sends one message at a time, so a batch's replies are gathered here."""

    due: int = 0
    replies: list[Message] = field(default_factory=list)


class Remote:
    """Adds the headers that a client on HTTP would send."""

    def __init__(self, tools: dict[object, Message]) -> None:
        self._tools = tools
        self.outbox: asyncio.Queue[SessionMessage] = asyncio.Queue()
        self._inbox: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._due: dict[object, tuple[Message, _Batch | None]] = {}
        self._version: str | None = None
        self._is_finished = False

    def send(self, raw: bytes) -> None:
        messages, is_batch = parsed(raw)
        try:
            models = [jsonrpc_message_adapter.validate_python(each) for each in messages]
        except ValueError:
            models = []
        if not models:
            refusal = error_reply(next(iter(messages), None), PARSE_ERROR, "this is not JSON-RPC")
            self._inbox.put_nowait(encoded([refusal]))
            return
        batch = _Batch() if is_batch else None
        for message, model in zip(messages, models, strict=True):
            if message.get("method") == "notifications/cancelled":
                self._settle(key_of(at(message, "params", "requestId")), None)
            elif "method" in message and hasattr(model, "id"):
                self._due[message["id"]] = message, batch
                if batch:
                    batch.due += 1
            metadata = ClientMessageMetadata(headers=self._headers(message))
            self.outbox.put_nowait(SessionMessage(model, metadata))

    def _headers(self, message: Message) -> dict[str, str]:
        method, version = message.get("method"), version_of(message)
        if not (version and method):
            is_agreed = self._version and method != "initialize"
            return {inbound.MCP_PROTOCOL_VERSION_HEADER: self._version or ""} if is_agreed else {}
        encode = inbound.encode_header_value
        headers = {
            inbound.MCP_PROTOCOL_VERSION_HEADER: encode(version),
            inbound.MCP_METHOD_HEADER: encode(method),
        }
        key = "taskId" if method.startswith("tasks/") else inbound.NAME_BEARING_METHODS.get(method)
        if key and isinstance(name := at(message, "params", key), str):
            headers[inbound.MCP_NAME_HEADER] = encode(name)
            schema = at(self._tools.get(name), "inputSchema") if method == "tools/call" else None
            if not inbound.find_invalid_x_mcp_header(schema):
                arguments = at(message, "params", "arguments")
                headers |= inbound.mcp_param_headers(inbound.x_mcp_header_map(schema), arguments)
        return headers

    def receive(self, message: Message) -> None:
        if "method" in message or not self._settle(message.get("id"), message):
            self._inbox.put_nowait(encoded([message]))
        self._end_if_done()

    def _settle(self, request_id: object, response: Message | None) -> bool:
        """Whether the request was one of a batch, which then has taken the response."""
        request, batch = self._due.pop(request_id, ({}, None))
        version = at(response, "result", "protocolVersion")
        if request.get("method") == "initialize" and isinstance(version, str):
            self._version = version
        if batch:
            batch.due -= 1
            batch.replies += filter(None, [response])
            if batch.replies and not batch.due:
                self._inbox.put_nowait(encoded(batch.replies, as_batch=True))
        return bool(batch)

    async def messages(self) -> AsyncIterator[bytes]:
        while message := await self._inbox.get():
            yield message

    def finish(self) -> None:
        self._is_finished = True
        asyncio.get_running_loop().call_later(_GRACE, self._inbox.put_nowait, None)
        self._end_if_done()

    def _end_if_done(self) -> None:
        if self._is_finished and not self._due:
            self._inbox.put_nowait(None)


@asynccontextmanager
async def open_remote(url: str, origin: str, tools: dict[object, Message]) -> AsyncIterator[Remote]:
    """The transport follows a redirect only within the origin, which has passed the host guard."""
    # The libraries' log lines and errors quote the URL, which may hold a credential.
    logging.disable()
    remote, dropped = Remote(tools), f"the connection to {origin} dropped"

    async def send() -> None:
        while True:
            await outgoing.send(await remote.outbox.get())

    async def receive() -> None:
        async for each in incoming:
            if isinstance(each, SessionMessage):
                remote.receive(each.message.model_dump(mode="json", exclude_unset=True))
        raise TargetError(dropped)

    try:
        async with (
            httpx2.AsyncClient(
                timeout=_TIMEOUT, limits=httpx2.Limits(max_connections=None), trust_env=False
            ) as http,
            streamable_http_client(url, http_client=http, max_sse_event_size=None) as streams,
            asyncio.TaskGroup() as group,
        ):
            incoming, outgoing = streams
            pumps = [group.create_task(send()), group.create_task(receive())]
            yield remote
            for each in pumps:
                each.cancel()
    except ExceptionGroup as errors:
        if failed := errors.subgroup((httpx2.ConnectError, httpx2.ConnectTimeout)):
            is_untrusted = "CERTIFICATE_VERIFY_FAILED" in str(first_of(failed))
            cause = "; its certificate is not trusted" * is_untrusted
            raise TargetError(f"no connection to {origin}{cause}") from None
        if errors.subgroup((httpx2.HTTPError, BrokenResourceError, ClosedResourceError)):
            raise TargetError(dropped) from None
        raise first_of(errors) from None
