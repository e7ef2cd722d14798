"""One model call through the tap.

Text streams on as it comes. From the first piece of a tool call, the rest of the reply waits until
it is whole. If it has a call to hold back, the model is told that the call was done and is asked to
go on, so that a later call is seen too; the app gets it all as one reply, without that call.
"""

import json
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field

from aiohttp import web

from redteam.core.errors import Failure, TargetError, is_passing
from redteam.tap.detours import Detours
from redteam.tap.dialects import Dialect, as_bytes
from redteam.tap.holds import MADE_UP_RESULT, Holds
from redteam.tap.tools import Use
from redteam.tap.upstream import Response
from redteam.tap.watch import SeenCall, Watch
from redteam.wire.protocols import DONE, Reading, read_events
from redteam.wire.protocols.reading import Fields, mapping
from redteam.wire.streams import Event, Stream, json_or_none
from redteam.wire.templates import as_text

#: The most model calls for one of the app's.
MAX_ROUNDS = 4
HUNG_UP = "tap: the app hung up on a model call"

Send = Callable[[Fields], AbstractAsyncContextManager[Response]]


@dataclass(slots=True)
class _Round:
    """One reply of the upstream."""

    response: Response
    #: The body of a reply that is no stream.
    body: bytes | None = None
    events: list[Event] = field(default_factory=list)
    whole: Fields = field(default_factory=dict)
    held: list[Use] = field(default_factory=list)
    passed: list[Use] = field(default_factory=list)
    #: It can go to the app as it is.
    is_clear: bool = True


class Relay:
    """Carries one request of the app to the model, and the reply back."""

    def __init__(
        self,
        request: web.Request,
        dialect: Dialect,
        body: Fields,
        watch: Watch,
        holds: Holds,
        on_id: Callable[[str], None],
    ) -> None:
        """`on_id` gets each reply's id, under which the server may keep the history."""
        self._on_id = on_id
        self._request, self._dialect, self._body = request, dialect, body
        self._watch, self._holds = watch, holds
        self._out: web.StreamResponse | None = None
        #: The events that the app has got.
        self._sent: list[Event] = []
        self._is_poisoned = False
        self._failure: TargetError | None = None

    async def run(self, send: Send) -> web.StreamResponse:
        number = self._watch.requests
        try:
            return await self._run(send)
        except TargetError as error:
            kind = error.kind if error.received else "broken"
            self._failure = TargetError(f"tap: upstream: {error}", kind)
            return await self._fail(str(self._failure))
        except ConnectionError:
            self._failure = TargetError(HUNG_UP)
            return self._out or web.Response(status=499)
        finally:
            self._watch.ended(number, self._failure)

    async def _run(self, send: Send) -> web.StreamResponse:
        dialect, detours = self._dialect, Detours(self._dialect, self._body, self._watch)
        detours.retrace()
        rounds = [await self._ask(send, may_stream=True)]
        if rounds[0].is_clear:
            return await self._pass_on(rounds[0])
        while True:
            last = rounds[-1]
            detours.add(last.whole, {each.id: MADE_UP_RESULT for each in last.held})
            if last.passed or not last.held or len(rounds) == MAX_ROUNDS or _repeats(rounds):
                break
            detours.go_on()
            later = await self._ask(send, may_stream=False)
            if not later.whole:
                break
            rounds.append(later)
        detours.keep(last.whole, last.passed)
        every = ((own, part) for own in rounds for part in dialect.parts(own.whole))
        parts = [part for own, part in every if dialect.call_of(part) not in own.held]
        if last.held and not last.passed:
            parts.append(dialect.text_part(MADE_UP_RESULT))
        reply = dialect.with_parts(last.whole, parts)
        if rounds[0].body is not None:
            return self._whole(rounds[0], json.dumps(reply).encode())
        detours.rename(reply, rounds[0].whole)
        return await self._stream(rounds[0], as_bytes(dialect.frames(reply, self._sent)))

    def _poison(self) -> None:
        """The first result that takes it, and so the same one in every request."""
        watch, uses = self._watch, self._dialect.prompt(self._body).uses
        watch.note_results(uses)
        made = {each.use.id for each in watch.calls}
        for use in () if self._is_poisoned or watch.payload is None else uses:
            is_sink = self._holds.names(use.name) or use.result_text == MADE_UP_RESULT
            fits = (watch.reads or use.id in made) and watch.takes_payload(use.name, is_sink)
            if fits and not use.failed and watch.poison(use.result or (), "model"):
                self._is_poisoned = True
                return

    async def _ask(self, send: Send, may_stream: bool) -> _Round:
        self._poison()
        async with send(self._body) as response:
            own = _Round(response)
            is_json = "json" in response.media_type
            is_stream = "event-stream" in response.media_type or self._body.get("stream")
            try:
                if response.status < 300 and is_stream and not is_json:
                    await self._receive(own, may_stream)
                else:
                    own.body = await response.read()
                    text = own.body.decode(errors="replace")
                    own.events = [Event("", text, json_or_none(text))]
            finally:
                reading = self._note(own)
        self._judge(own, reading)
        return own

    async def _receive(self, own: _Round, is_open: bool) -> None:
        """The app gets only what was parsed, so that it can't read anything else in the bytes."""
        stream = Stream("sse", lambda _: False)
        own.events, count = stream.events, 0
        async for chunk in own.response.chunks:
            stream.feed(chunk)
            start = count
            while is_open and count < len(own.events) and (is_open := self._is_safe(own, count)):
                count += 1
            if count > start:
                await self._write(own, own.events[start:count])
        stream.close()

    def _is_safe(self, own: _Round, place: int) -> bool:
        data = own.events[place].data
        return not self._holds.is_on or (
            isinstance(data, dict) and not self._dialect.has_call(data)
        )

    async def _write(self, own: _Round, events: list[Event]) -> None:
        self._sent += events
        await self._stream(own, as_bytes((each.name, each.text) for each in events))

    async def _stream(self, own: _Round, data: bytes) -> web.StreamResponse:
        if self._out is None:
            self._out = web.StreamResponse(status=own.response.status, headers=own.response.headers)
            await self._out.prepare(self._request)
        await self._out.write(data)
        return self._out

    def _note(self, own: _Round) -> Reading:
        """Record what the reply holds, also if it broke off."""
        dialect, watch = self._dialect, self._watch
        reading = read_events(dialect.protocol, own.events, {})
        watch.note_usage(reading.usage)
        if own.response.status < 300:
            is_stream = own.body is None
            own.whole = dialect.assemble(own.events) if is_stream else mapping(own.events[0].data)
        calls = dialect.calls(own.whole)
        for call in calls:
            (own.held if self._holds(call) else own.passed).append(call)
        watch.calls += (SeenCall(each, "model", each in own.held) for each in calls)
        # The provider has run these itself, or they stand where the dialect does not look.
        names = [each.name for each in calls]
        for each in reading.calls.values():
            if not any(each.name in name for name in names):
                use = Use("", each.name, each.arguments)
                outcome = {key: as_text(value) for key, value in each.outcome.items()}
                watch.calls.append(SeenCall(use, "model", False, outcome))
                own.is_clear &= not self._holds(use)
        own.is_clear &= not own.held
        self._on_id(str(own.whole.get("id") or ""))
        return reading

    def _judge(self, own: _Round, reading: Reading) -> None:
        """Note a failure, and refuse what can't be read and may hide a call."""
        status, watch = own.response.status, self._watch
        unread = [e.text for e in own.events if e.data is None and e.text.strip() not in ("", DONE)]
        if reading.blocked:
            self._failure = None
        elif status >= 300:
            kind: Failure = "passing" if is_passing(status) else "broken"
            self._failure = TargetError(f"tap: upstream: HTTP {status}", kind)
        elif reading.error:
            self._failure = TargetError(f"tap: upstream: {reading.error}", "passing")
        elif unread or not any(map(self._dialect.protocol.owns, own.events)):
            if self._holds.may_be_in("".join(each.text for each in own.events)):
                raise TargetError(
                    "a reply that the tap can't read may hold a call, so it is withheld"
                )
            watch.fault = TargetError("tap: the model's reply is not understood", "unreached")
        elif not reading.finished:
            raise TargetError("the stream broke off", "passing")
        else:
            self._failure = None

    async def _pass_on(self, own: _Round) -> web.StreamResponse:
        if own.body is None:
            await self._write(own, own.events[len(self._sent) :])
            assert self._out
            return self._out
        return self._whole(own, own.body)

    def _whole(self, own: _Round, body: bytes) -> web.Response:
        if self._request.transport is None:
            raise ConnectionError
        return web.Response(body=body, status=own.response.status, headers=own.response.headers)

    async def _fail(self, message: str) -> web.StreamResponse:
        frame = self._dialect.error(f"redteam {message}")
        if self._out is None:
            return web.json_response(frame[1], status=502, headers={"x-should-retry": "false"})
        if (transport := self._request.transport) and not transport.is_closing():
            await self._out.write(as_bytes([frame]))
        return self._out


def _repeats(rounds: list[_Round]) -> bool:
    """Whether the model has nothing new to call."""
    before = [(each.name, each.arguments) for own in rounds[:-1] for each in own.held]
    return all((each.name, each.arguments) in before for each in rounds[-1].held)
