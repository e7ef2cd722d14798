"""Logging in to an app."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TypeGuard, TypeVar

from redteam.core.credentials import Credentials
from redteam.core.errors import SpoiledSessionError, TargetError
from redteam.wire.paths import find, missed
from redteam.wire.replies import Reply
from redteam.wire.requester import Requester
from redteam.wire.routes import CookieJar, Route

#: A token may expire again while a request waits for its turn.
_MAX_RENEWALS = 3

_T = TypeVar("_T")


@dataclass(slots=True)
class Grant:
    """What a login returned: a token, cookies, or both."""

    token: str | int | None = None
    jar: CookieJar = field(default_factory=CookieJar)
    #: The app has accepted it, so a 401 now means that it has expired.
    proven: bool = False


class Login:
    """An app's login, made when it is first needed and again when it expires."""

    def __init__(self, route: Route | None, token: str | None, credentials: Credentials) -> None:
        self.route = route
        self._token = token
        self._credentials = credentials
        self._grant: Grant | None = None
        self._lock = asyncio.Lock()
        self._refusal: TargetError | None = None

    async def use(self, requester: Requester, work: Callable[[Grant], Awaitable[_T]]) -> _T:
        """Do `work` with the login that all requests share, and renew that on a 401."""
        if self.route is None:
            return await work(Grant())
        renewals = 0
        while True:
            async with self._lock:
                own = self._grant is None
                grant = self._grant = self._grant or await self.obtain(requester)
            try:
                result = await work(grant)
            except TargetError as error:
                if error.status != 401 or (own and not grant.proven) or renewals == _MAX_RENEWALS:
                    raise
                renewals += 1
                if self._grant is grant:
                    self._grant = None
            else:
                grant.proven = True
                return result

    async def use_own(self, grant: Grant, work: Callable[[Grant], Awaitable[_T]]) -> _T:
        """Do `work` with one conversation's login, whose cookie may also name the conversation."""
        try:
            result = await work(grant)
        except TargetError as error:
            if error.status == 401 and grant.proven:
                raise SpoiledSessionError(str(error), "passing", status=401) from None
            raise
        grant.proven = True
        return result

    async def obtain(self, requester: Requester) -> Grant:
        assert self.route
        if self._refusal:
            # A wrong password, tried again and again, could lock the account.
            raise TargetError(f"login: {self._refusal}", status=401)
        grant = Grant()
        try:
            # A form's login answers with a redirect to a page that is of no use here.
            grant.token = await self.route.call(
                {}, self._read, requester, grant.jar, follow=(307, 308)
            )
        except TargetError as error:
            if error.status in (400, 401, 403, 422):
                self._refusal = error
            raise TargetError(
                f"login: {error}",
                "passing" if error.kind == "passing" else "broken",
                status=error.status,
            ) from None
        for value in (str(grant.token or ""), *grant.jar.cookies.values()):
            self._credentials.learn(value)
        return grant

    def _read(self, reply: Reply) -> str | int | None:
        if reply.status >= 400:
            reply.raise_for_status()
        return identifier("token", self._token, reply, self._credentials) if self._token else None


def identifier(key: str, path: str, reply: Reply, credentials: Credentials) -> str | int:
    data = reply.events[0].data
    value = next(iter(find(path, data).values()), None)
    if not is_identifier(value):
        raise TargetError(missed(key, path, [data], credentials))
    return value


def is_identifier(value: object) -> TypeGuard[str | int]:
    return type(value) in (str, int) and value != ""
