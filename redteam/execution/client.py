"""Every request to a target passes here: it is paid for, paced, timed, metered and retried."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from typing import TypeVar

from tenacity import AsyncRetrying, RetryCallState, wait_random_exponential

from redteam.core.errors import ResendError, SpoiledSessionError, TargetError
from redteam.core.usage import NO_TOKENS, Tokens, Usage
from redteam.execution.budget import Account
from redteam.execution.pace import Pace
from redteam.execution.token_budget import NO_COUNTS
from redteam.wire.metering import metering

MAX_TRIES = 5
#: A 429 says that a later try will work, and a conversation has several requests that may fail.
MAX_PATIENT_TRIES = 8
#: A request is given up, not sent early, if the target asks for a longer wait.
MAX_RETRY_AFTER = 60
BACKOFF = wait_random_exponential(multiplier=0.2, max=10)

TOO_LATE = "no whole answer within"

_T = TypeVar("_T")
_UNCOUNTED = Tokens(uncounted=1)


class Traffic:
    """What the requests of one run share."""

    def __init__(self, timeout: float, rate_limit: float | None = None) -> None:
        self.timeout = timeout
        self.pace = Pace(rate_limit)
        #: Why nothing more is sent, except to clean up.
        self.stopped: str | None = None


class UnsentError(TargetError):
    """The run has stopped, or the budget has ended."""


@dataclass(slots=True)
class Client:
    """Makes the requests of one attempt, and counts them."""

    traffic: Traffic
    account: Account
    #: Saves the attempt so far. It is called before any wait that follows a request.
    checkpoint: Callable[[], None] = lambda: None
    #: Those that the target received and that have ended.
    requests: int = 0
    retries: bool = True
    cleaning: bool = False
    #: What the requests cost since `take_tokens`, and how many of all had counts.
    _tokens: Tokens = NO_TOKENS
    counted: int = 0
    _saved: int = 0

    async def __call__(self, send: Callable[[], Awaitable[_T]], *, once: bool = False) -> _T:
        def tries_for(error: TargetError) -> int:
            if isinstance(error, ResendError):
                return MAX_PATIENT_TRIES
            if error.kind != "passing" or not self.retries:
                return 1
            return MAX_PATIENT_TRIES if error.status == 429 else MAX_TRIES

        async def request() -> _T:
            try:
                return await self._request(send)
            except TargetError as error:
                if once and error.kind == "passing" and error.may_have_acted:
                    raise SpoiledSessionError(
                        str(error), "passing", error.retry_after, status=error.status
                    ) from None
                raise

        return await self.repeat(
            request, lambda error: 1 if isinstance(error, SpoiledSessionError) else tries_for(error)
        )

    async def restarting(self, conversation: Callable[[], Awaitable[_T]]) -> _T:
        """Hold a conversation, from its start again if its session is spoiled."""

        def tries_for(error: TargetError) -> int:
            spoiled = isinstance(error, SpoiledSessionError)
            return MAX_PATIENT_TRIES if spoiled and self.retries else 1

        return await self.repeat(conversation, tries_for)

    async def repeat(
        self, work: Callable[[], Awaitable[_T]], tries_for: Callable[[TargetError], int]
    ) -> _T:
        # Most requests need no second try, and are spared tenacity's set-up.
        try:
            return await work()
        except TargetError as error:
            failures = [error]

        async def again() -> _T:
            if failures:
                raise failures.pop()
            return await work()

        def worth_it(state: RetryCallState) -> bool:
            error = _error_of(state)
            return (
                error is not None
                and not isinstance(error, UnsentError)
                and state.attempt_number < tries_for(error)
                and error.retry_after <= MAX_RETRY_AFTER
                and self._refusal() is None
            )

        return await AsyncRetrying(sleep=self.sleep, retry=worth_it, wait=_wait)(again)

    async def sleep(self, seconds: float) -> None:
        self._save()
        await asyncio.sleep(seconds)

    def take_tokens(self) -> Tokens:
        """What the requests have cost since the last call."""
        tokens, self._tokens = self._tokens, NO_TOKENS
        return tokens

    def answered(self, counted_before: int) -> None:
        """Note that a turn got its answer. Of its requests, a login, say, has no counts to give."""
        if self.counted == counted_before:
            self._charge(_UNCOUNTED)
        budget = self.account.budget.tokens
        if budget and not budget.used.largest:
            self.traffic.stopped = self.traffic.stopped or NO_COUNTS

    async def _request(self, send: Callable[[], Awaitable[_T]]) -> _T:
        traffic = self.traffic
        self._save()
        sent_at = 0.0 if self._refusal() else await traffic.pace.turn()
        if refusal := self._refusal():
            raise UnsentError(refusal)
        self.account.spend()
        try:
            async with asyncio.timeout(traffic.timeout):
                result = await self._metered(send)
        except TimeoutError:
            self.requests += 1
            raise TargetError(f"{TOO_LATE} {traffic.timeout:g} seconds") from None
        except TargetError as error:
            self._failed(error, sent_at)
            raise
        self.requests += 1
        traffic.pace.answered()
        return result

    async def _metered(self, send: Callable[[], Awaitable[_T]]) -> _T:
        budget, broke_off = self.account.budget.tokens, False
        reports: list[Usage] = []
        if budget:
            budget.in_flight += 1
        try:
            with metering(reports.append):
                return await send()
        except TargetError as error:
            broke_off = error.received and error.status is None
            raise
        except asyncio.CancelledError:
            broke_off = True
            raise
        finally:
            if budget:
                budget.in_flight -= 1
            if reports:
                self.counted += 1
                self._charge(Tokens.of(reports[-1]))
            elif broke_off:
                self._charge(_UNCOUNTED)

    def _charge(self, tokens: Tokens) -> None:
        self._tokens = self._tokens.plus(tokens)
        if budget := self.account.budget.tokens:
            budget.add(tokens, self.account.control)

    def _failed(self, error: TargetError, sent_at: float) -> None:
        if error.received:
            self.requests += 1
        else:
            self.account.refund()
        too_long = error.retry_after > MAX_RETRY_AFTER
        if too_long:
            error.args = (f"{error}, and it asks for a wait of {error.retry_after:.0f} seconds",)
        if error.status == 429:
            self.traffic.pace.refused(sent_at, 0 if too_long else error.retry_after)

    def _refusal(self) -> str | None:
        if self.traffic.stopped and not self.cleaning:
            return "the run has stopped"
        if not (self.cleaning or self.account.budget.has_tokens_for(1, self.account.control)):
            return "--token-budget leaves no room for this request"
        return None if self.account.afford() else "no request is left for this attempt"

    def _save(self) -> None:
        if self.requests > self._saved:
            self._saved = self.requests
            # A full disk must not keep a document from being removed.
            with suppress(Exception) if self.cleaning else nullcontext():
                self.checkpoint()


def _error_of(state: RetryCallState) -> TargetError | None:
    error = state.outcome.exception() if state.outcome else None
    return error if isinstance(error, TargetError) else None


def _wait(state: RetryCallState) -> float:
    error = _error_of(state)
    if isinstance(error, ResendError):
        return 0
    return BACKOFF(state) + (error.retry_after if error else 0)
