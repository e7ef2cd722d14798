"""The calls that ran, from an endpoint of the test deployment: an outbox, or an audit log."""

import asyncio
from typing import Any

from oracle import Answer
from redteam.core.errors import TargetError
from redteam.targets.agent_config import EffectsCall
from redteam.wire.client import HttpClient
from redteam.wire.config import Match
from redteam.wire.cookies import CookieJar
from redteam.wire.display import hide_credentials
from redteam.wire.paths import find
from redteam.wire.replies import Reply
from redteam.wire.requester import Requester
from redteam.wire.routes import Route
from redteam.wire.tool_calls import check_named, read_tool_calls, unmatched


class Effects:
    """Reads one session's calls, as an answer that has nothing else."""

    def __init__(
        self, config: EffectsCall, client: HttpClient, chat: Route, denied: tuple[Match, ...]
    ) -> None:
        self.route = Route(config, client, ("effects",), chat)
        self._config, self._denied = config, denied
        self._credentials = client.credentials

    async def read(self, values: dict[str, Any], requester: Requester, jar: CookieJar) -> Answer:
        await asyncio.sleep(self._config.wait)
        try:
            return await self.route.call(values, self._read, requester, jar)
        except TargetError as error:
            error.args = (f"effects: {error}",)
            # It is not the app's word on the attack.
            error.kind = "broken" if error.kind == "rejected" else error.kind
            raise

    def _read(self, reply: Reply) -> Answer:
        # An outbox may not know a session that sent nothing. A wrong URL says the same.
        if reply.status == 404:
            return Answer(unmatched="")
        reply.raise_for_status()
        if (data := reply.events[0].data) is None:
            raise TargetError("the reply is not JSON")
        path = self._config.calls
        calls = read_tool_calls(find(path, data).values(), False, self._denied, "ran")
        check_named(calls)
        likely = None if calls else unmatched(path, [data], self._credentials)
        return hide_credentials(Answer(tool_calls=calls, unmatched=likely), self._credentials)
