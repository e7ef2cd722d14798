"""Logging in to an app."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar
from urllib.parse import quote

import httpx

from redteam.core.credentials import is_credential
from redteam.core.errors import SameIdentityError, SpoiledSessionError, TargetError
from redteam.targets.http.accounts import account_of
from redteam.targets.http.keeping import kept_value
from redteam.targets.http.login_command import TokenCommand
from redteam.targets.http.login_config import LoginCommand, LoginConfig, LoginStep, steps_of
from redteam.wire.client import HttpClient
from redteam.wire.cookies import CookieJar
from redteam.wire.replies import Reply
from redteam.wire.requester import Requester
from redteam.wire.routes import REDIRECTS, Route

#: A token may expire again while a request waits for its turn.
_MAX_RENEWALS = 3
_REFUSALS = (400, 401, 403, 419, 422)
#: How an app answers a user who is not logged in.
_TURNED_AWAY = (302, 401)

_T = TypeVar("_T")


@dataclass(slots=True)
class Grant:
    """What a login returned: values by their placeholders' names, cookies, or both."""

    kept: dict[str, str | int] = field(default_factory=dict)
    jar: CookieJar = field(default_factory=CookieJar)
    #: The app has accepted it, so a 401 now means that it has expired.
    proven: bool = False

    @property
    def marks(self) -> set[str | int | frozenset[tuple[str, str | int]]]:
        """What two users' logins can't have in common: a credential, the account that one names, or
        all that they gave."""
        values = (*self.kept.items(), *self.jar.items())
        # Of a form, and so perhaps of all its users.
        own = (each for each in values if "srf" not in each[0].lower())
        tokens = {value for name, value in own if is_credential(name) or "sess" in name.lower()}
        accounts = (account_of(str(value).removeprefix("Bearer ")) or "" for _, value in values)
        return {*tokens, *accounts, frozenset(values)} - {frozenset(), ""}


class Login:
    """An app's login, made when it is first needed and again when it expires."""

    def __init__(self, config: LoginConfig | None, client: HttpClient, chat: Route) -> None:
        steps = steps_of(config)
        #: One for each step.
        self.routes = tuple(Route(step, client, keys, chat) for keys, step in steps.items())
        self._steps = tuple(zip(steps.values(), self.routes, strict=True))
        self._command = (
            TokenCommand(config, client.source) if isinstance(config, LoginCommand) else None
        )
        names = {"token", *(name for step in steps.values() for name in step.keep)}
        #: What a dry run shows in place of the kept values.
        self.stand_ins = {name: name.upper() for name in names}
        self._credentials = client.credentials
        self._nothing = None if config else Grant()
        self._grant: Grant | None = None
        self._lock = asyncio.Lock()
        self._refusal: str | None = None
        self._has_worked = False
        self._was_accepted = False
        #: The login of the other identity, if that is to be another user's.
        self.other: Login | None = None
        self._marks: set[object] = set()

    def preview(self) -> Iterator[httpx.Request]:
        values: dict[str, str] = {}
        for step, route in self._steps:
            yield route.build(values)
            values |= {name: self.stand_ins[name] for name in step.kept}

    async def use(self, requester: Requester, work: Callable[[Grant], Awaitable[_T]]) -> _T:
        """Do `work` with the login that all requests share, and renew that on a 401."""
        if self._nothing:
            return await work(self._nothing)
        renewals = 0
        while True:
            async with self._lock:
                # Without its cookie, an app may answer with its login page and not with a 401.
                if self._grant and self._grant.jar.has_expired:
                    self._grant = None
                own = self._grant is None
                grant = self._grant = self._grant or await self.obtain(requester)
            try:
                return await self._try(grant, work)
            except TargetError as error:
                if error.status != 401 or (own and not grant.proven) or renewals == _MAX_RENEWALS:
                    raise
                renewals += 1
                if self._grant is grant:
                    self._grant = None

    async def use_own(self, grant: Grant, work: Callable[[Grant], Awaitable[_T]]) -> _T:
        """Do `work` with one conversation's login, whose cookie may also name the conversation."""
        try:
            return await self._try(grant, work)
        except TargetError as error:
            if error.status == 401 and grant.proven:
                raise SpoiledSessionError(str(error), "passing", status=401) from None
            raise

    async def _try(self, grant: Grant, work: Callable[[Grant], Awaitable[_T]]) -> _T:
        try:
            result = await work(grant)
        except TargetError as error:
            # A form's status may not show a wrong password, so only the next request does.
            if error.status in _TURNED_AWAY and self._steps and not self._was_accepted:
                self._refusal = f"login: the request after it got {error}"
            raise
        if not self._was_accepted:
            # Another conversation's login may have been turned away meanwhile.
            self._was_accepted, self._refusal = True, None
        grant.proven = True
        return result

    async def obtain(self, requester: Requester) -> Grant:
        if self._refusal:
            # A wrong password, tried again and again, could lock the account.
            raise TargetError(self._refusal, status=401)
        grant = Grant()
        if self._command:
            try:
                self._keep(grant, "token", await self._command.token())
            except TargetError as error:
                self._refusal = f"login: {error}"
                raise TargetError(self._refusal, status=401) from None
        for number, (step, route) in enumerate(self._steps, 1):
            name = f"login: step {number}" if len(self._steps) > 1 else "login"
            await self._take_step(name, step, route, grant, requester)
        self._has_worked = True
        if self.other:
            self._marks |= grant.marks
            if self._marks & self.other._marks:
                self._refusal = (
                    "login: both identities got the same token or cookie, or tokens of the same "
                    "account, so they are one user"
                )
                raise SameIdentityError(self._refusal)
        return grant

    async def _take_step(
        self, name: str, step: LoginStep, route: Route, grant: Grant, requester: Requester
    ) -> None:
        def read(reply: Reply) -> None:
            if reply.status >= 400:
                reply.raise_for_status()
            try:
                for slot, keep in step.kept.items():
                    key = f"keep.{slot}" if slot in step.keep else slot
                    value = kept_value(key, keep, reply, grant.jar, self._credentials)
                    self._keep(grant, slot, value)
            except TargetError as error:
                # A form answers a wrong password with a page, and status 200.
                if not self._has_worked:
                    self._refusal = f"{name}: {self._credentials.hide(str(error))}"
                raise

        # A form's login answers with a redirect to a page that is of no use here.
        needs_page = step.method == "GET" and any(k.css or k.path for k in step.keep.values())
        try:
            await route.call(
                grant.kept,
                read,
                requester,
                grant.jar,
                # What an earlier step gave may be good for one try only.
                once=bool(grant.kept) and step.method != "GET",
                follow=REDIRECTS if needs_page else (307, 308),
            )
        except TargetError as error:
            message = f"{name}: {error}"
            if error.status in _REFUSALS:
                self._refusal = message
            failure = SpoiledSessionError if type(error) is SpoiledSessionError else TargetError
            kind = error.kind if error.kind == "passing" else "broken"
            raise failure(message, kind, status=error.status) from None
        finally:
            for _, value in grant.jar.items():
                self._credentials.learn(value)

    def _keep(self, grant: Grant, name: str, value: str | int) -> None:
        grant.kept[name] = value
        text = str(value)
        # A header's value may begin with its scheme, which an app that echoes it leaves out.
        for form in (text, quote(text, safe="", errors="replace"), text.removeprefix("Bearer ")):
            self._credentials.learn(form)
