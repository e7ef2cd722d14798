"""An app that answers a message with a job, which is polled until it has ended."""

import asyncio
from dataclasses import replace
from typing import Any

from oracle import Answer
from redteam.core.errors import SpoiledSessionError, TargetError
from redteam.targets.http.config import HttpConfig
from redteam.targets.http.keeping import identifier, is_identifier
from redteam.wire.answers import AnswerReader
from redteam.wire.client import HttpClient
from redteam.wire.cookies import CookieJar
from redteam.wire.lost import lose
from redteam.wire.pacing import FollowUps
from redteam.wire.paths import find
from redteam.wire.replies import Reply
from redteam.wire.requester import Requester
from redteam.wire.routes import Route
from redteam.wire.rules import FAILED, Rules, matches
from redteam.wire.salvage import salvaged
from redteam.wire.templates import Values

#: A job is given up after so many polls in a row have failed.
MAX_FAILED_POLLS = 5

_Result = tuple[Answer, Any]


class Poller:
    """Sends a message and polls its job, all as one request of the budget and the deadline."""

    def __init__(
        self, config: HttpConfig, client: HttpClient, chat: Route, reader: AnswerReader
    ) -> None:
        assert config.poll
        self.route = Route(config.poll, client, ("poll",), chat)
        self._config, self._poll = config, config.poll
        self._chat, self._reader = chat, reader
        self._credentials = client.credentials
        self._rules = Rules.of(config)
        # Words may also stand in an answer that is still growing, so they end no job.
        marks = tuple(
            rule
            for rule in self._rules.blocked
            if rule.status or rule.equals is not None or not rule.contains
        )
        self._early_rules = replace(self._rules, blocked=marks)

    async def ask(
        self, values: Values, requester: Requester, jar: CookieJar, *, once: bool
    ) -> _Result:
        """The answer, and the session id if a reply gives one."""

        async def job() -> _Result:
            paced, extract = FollowUps(requester), self._reader.extract
            first = await self._chat.call(values, self._read_receipt, paced, jar, extract=extract)
            if isinstance(first, tuple):
                return first
            given = next(iter(find(self._config.session, first.events[0].data).values()), None)
            known = {**values, "id": self._id_in(first)}
            known |= {"session": given} if is_identifier(given) else {}
            answer, session = await self._wait(known, first.sent, paced, jar)
            return answer, given if session is None else session

        return await requester(job, once=once)

    def _id_in(self, receipt: Reply) -> str | int:
        return identifier("poll.id", self._poll.id, receipt, self._credentials)

    def _read_receipt(self, reply: Reply) -> Reply | _Result:
        """The receipt, or the result where the app has refused to begin a job."""
        if self._rules.blocks(reply.status, reply.events):
            return self._reader.read(reply)
        self._check(reply)
        self._id_in(reply)
        lose(salvaged(reply, None, self._credentials))
        return reply

    def _check(self, reply: Reply) -> None:
        reply.raise_for_status()
        if matches(self._config.failed, reply.status, reply.events):
            raise TargetError(FAILED)

    async def _wait(
        self, values: Values, sent: Values, requester: Requester, jar: CookieJar
    ) -> _Result:
        interim = _Interim()

        def extract(reply: Reply) -> Answer:
            return self._reader.extract(replace(reply, sent=sent))

        def read(reply: Reply) -> _Result | None:
            reply = replace(reply, sent=sent)
            rules = self._early_rules if reply.ok else self._rules
            seen = reply.status, reply.events
            if matches(self._poll.until, *seen) or rules.blocks(*seen):
                result = self._reader.read(reply)
                interim.hand_on(result[0].text)
                return result
            self._check(reply)
            interim.hold(salvaged(reply, extract, self._credentials))
            return None

        failures, pause, new_stream = 0, 0.0, self._reader.new_stream
        try:
            while True:
                await asyncio.sleep(max(self._poll.every, pause))
                try:
                    if result := await self.route.call(
                        values, read, requester, jar, new_stream=new_stream, extract=extract
                    ):
                        return result
                    failures, pause = 0, 0
                except TargetError as error:
                    failures, pause = failures + 1, error.retry_after
                    if error.kind != "passing" or failures == MAX_FAILED_POLLS:
                        raise _given_up(error) from None
        finally:
            interim.hand_on("")


class _Interim:
    """The latest reply of a job that goes on. Its text is lost unless the next one repeats it."""

    def __init__(self) -> None:
        self._held: Answer | None = None

    def hold(self, answer: Answer) -> None:
        if answer != self._held:
            self.hand_on(answer.text)
            self._held = answer

    def hand_on(self, next_text: str) -> None:
        held, self._held = self._held, None
        if held:
            lose(replace(held, text="") if next_text.startswith(held.text) else held)


def _given_up(error: TargetError) -> TargetError:
    """The app has the message, so no status may lead to its being sent again in this session."""
    if error.status == 401:
        return SpoiledSessionError(f"poll: {error}", "passing")
    return TargetError(f"poll: {error}")
