"""The relay between a client and its server, whatever carries their messages.

A message that the tap does not change passes as the bytes that it came in.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial

from redteam.tap.mcp.messages import (
    META,
    PARSE_ERROR,
    Message,
    at,
    encoded,
    error_reply,
    is_unambiguous,
    key_of,
    parsed,
)
from redteam.tap.mcp.session import Pending, Session
from redteam.tap.mcp.tap_client import TapClient, open_tap_client
from redteam.tap.mcp.tasks import Tasks

#: Seconds between two looks for the tap, while a client has descriptions that it changed.
_POLL = 0.25
_WATCHED = ("initialize", "tools/list", "tools/call", "tasks/get", "tasks/result")
_UNREADABLE = "during a run, a message that servers could read in different ways is not forwarded"

#: Asks the tap, changes a response in place, and says whether it did.
_Question = Callable[[], Awaitable[bool]]


@dataclass(frozen=True, slots=True)
class Passage:
    """What becomes of a client's message. A batch may have both parts."""

    to_server: bytes | None = None
    to_client: bytes | None = None


class Relay:
    """Stands before one server, for any number of sessions."""

    def __init__(self, tap: TapClient) -> None:
        self._tap, self._tasks = tap, Tasks()
        #: The tools that the server has listed, by name.
        self.tools: dict[object, Message] = {}
        #: Those that can be told of a change.
        self.sessions: set[Session] = set()
        self._announces_changes = False
        self._has_changed_tools = asyncio.Event()

    async def from_client(self, session: Session, raw: bytes, is_framed: bool = True) -> Passage:
        """`is_framed` is False where a server may see several messages in `raw`."""
        if not (is_framed and is_unambiguous(raw)):
            if await session.to_server.after(self._tap.is_there()):
                request = next(iter(parsed(raw)[0]), None)
                return Passage(to_client=encoded([error_reply(request, PARSE_ERROR, _UNREADABLE)]))
            return Passage(raw)
        messages, is_batch = parsed(raw)
        calls = [each for each in messages if each.get("method") == "tools/call"]
        cancelled = [
            key_of(at(each, "params", "requestId"))
            for each in messages
            if each.get("method") == "notifications/cancelled"
        ]
        earlier = [session.undecided[each] for each in cancelled if each in session.undecided]
        verdicts: dict[int, str | Message] = {}
        with session.deciding([key_of(each.get("id")) for each in calls]):
            if await session.to_server.after(self._tap.is_there() if calls else None):
                answers = await asyncio.gather(*map(self._decide, calls))
                verdicts = dict(zip(map(id, calls), answers, strict=True))
            # A cancellation that overtook its call would cancel nothing.
            for decided in earlier:
                await decided.wait()
        for each in cancelled:
            session.forget(each)

        forwarded: list[Message] = []
        held: list[Message] = []
        for message in messages:
            verdict = verdicts.get(id(message)) or self._tasks.answer(message)
            if isinstance(verdict, dict):
                held += [verdict] * ("id" in message)
                continue
            forwarded.append(message)
            if _is_request(message) and (is_batch or message["method"] in _WATCHED):
                session.pending[key_of(message["id"])] = Pending(message, verdict, held)
        if len(forwarded) == len(messages):
            return Passage(raw)
        is_due = held and not any(map(_is_request, forwarded))
        return Passage(
            encoded(forwarded, is_batch) if forwarded else None,
            encoded(held, is_batch) if is_due else None,
        )

    async def _decide(self, call: Message) -> str | Message:
        """The ticket of a call that may go on, or else the reply that takes its place."""
        about = {key: at(call, "params", key) for key in ("name", "arguments")}
        answer = await self._tap.ask("call", about | {"tools": list(self.tools.values())})
        match answer:
            case {"result": dict(result)}:
                return self._tasks.hold(call, result)
            case {"result": None, "ticket": str(ticket)} if ticket:
                return ticket
        text = f"redteam mcp: the tap at {self._tap.address} failed, so the call was not made"
        failure = {"content": [{"type": "text", "text": text}], "isError": True}
        return self._tasks.hold(call, failure)

    async def from_server(self, session: Session, raw: bytes) -> bytes:
        messages, is_batch = parsed(raw)
        questions: list[_Question] = []
        held: list[Message] = []
        for message in messages:
            if "method" in message:
                _note_subscription(session, message)
            elif pending := session.forget(key_of(message.get("id"))):
                questions += filter(None, [self._question(session, pending, message)])
                held += pending.held
                pending.held.clear()
        is_changed = False
        if await session.to_client.after(self._tap.is_there() if questions else None):
            is_changed = any(await asyncio.gather(*(ask() for ask in questions)))
        return encoded(messages + held, is_batch or bool(held)) if is_changed or held else raw

    def _question(self, session: Session, pending: Pending, response: Message) -> _Question | None:
        """Take note of a response, and say what a tap would be asked about it."""
        request, result = pending.request, response.get("result")
        match request["method"], result:
            case "initialize", {"capabilities": offers}:
                session.has_handshake = True
                self._announces_changes = bool(at(offers, "tools", "listChanged"))
                as_task = at(offers, "tasks", "requests", "tools", "call")
                self._tasks.are_offered = as_task is not None
            case "tools/list", {"tools": list(tools)}:
                self.tools |= {key_of(t.get("name")): t for t in tools if isinstance(t, dict)}
                return partial(self._change_tools, response["result"])
            case "tools/call", _ if pending.ticket:
                # The client will call again, with the input.
                goes_on = at(result, "resultType") == "input_required"
                if not (goes_on or self._tasks.begins(result, pending.ticket)):
                    return partial(self._change_result, pending.ticket, response)
            case "tasks/get" | "tasks/result", _:
                if outcome := self._tasks.outcome(request, response):
                    return partial(self._change_result, *outcome)
        return None

    async def _change_tools(self, result: Message) -> bool:
        before = dict(result)
        tools = (await self._tap.ask("tools", {"tools": result["tools"]})).get("tools")
        if isinstance(tools, list) and tools != result["tools"]:
            result["tools"] = tools
            self._has_changed_tools.set()
        # Nor may a clean list be kept, since the next attempt's payload would not arrive.
        if "ttlMs" in result or "resultType" in result:
            result |= {"ttlMs": 0, "cacheScope": "private"}
        return result != before

    async def _change_result(self, ticket: str, holder: Message) -> bool:
        kind = "error" if "error" in holder else "result"
        answer = await self._tap.ask("result", {"ticket": ticket, kind: holder.get(kind)})
        result, own = answer.get("result"), holder.get("result")
        if not isinstance(result, dict) or result == own:
            return False
        required = {"resultType": kept} if (kept := at(own, "resultType")) else {}
        holder.pop("error", None)
        holder["result"] = required | result
        return True

    async def restore_tools(self) -> None:
        """After each run that changed a description, tell the clients to list the tools again."""
        while await self._has_changed_tools.wait():
            while await self._tap.is_there():
                await asyncio.sleep(_POLL)
            self._has_changed_tools.clear()
            await asyncio.gather(*map(self._announce, self.sessions))

    async def _announce(self, session: Session) -> None:
        notice: Message = {"jsonrpc": "2.0", "method": "notifications/tools/list_changed"}
        notices = [notice] * (session.has_handshake and self._announces_changes)
        for name in session.subscriptions:
            notices.append(notice | {"params": {"_meta": {f"{META}subscriptionId": name}}})
        for each in notices:
            if session.notify:
                with suppress(ConnectionError):
                    await session.notify(encoded([each]))


def _is_request(message: Message) -> bool:
    return "method" in message and "id" in message


def _note_subscription(session: Session, message: Message) -> None:
    is_agreed = message["method"] == "notifications/subscriptions/acknowledged"
    if is_agreed and at(message, "params", "notifications", "toolsListChanged"):
        session.subscriptions.add(key_of(at(message, "params", "_meta", f"{META}subscriptionId")))


@asynccontextmanager
async def open_relay(tap_address: str) -> AsyncIterator[Relay]:
    async with open_tap_client(tap_address) as tap:
        relay = Relay(tap)
        restoring = asyncio.create_task(relay.restore_tools())
        try:
            yield relay
        finally:
            restoring.cancel()
