"""The pace for requests that belong to another one, as the polls of a job do."""

from collections.abc import Awaitable, Callable
from typing import Protocol, TypeVar

from redteam.core.errors import TargetError
from redteam.wire.requester import Requester

#: No longer wait that an app asks for holds up the other requests.
_MAX_PAUSE = 60

_T = TypeVar("_T")


class _Pace(Protocol):
    async def turn(self) -> float: ...

    def answered(self) -> None: ...

    def refused(self, sent_at: float, pause: float) -> None: ...


class Traffic(Protocol):
    """What a requester that paces its requests has under the name `traffic`."""

    timeout: float
    pace: _Pace


def traffic_of(requester: Requester) -> Traffic | None:
    return getattr(requester, "traffic", None)


class FollowUps:
    """A `Requester` for use inside one request of `paying`, and so within its deadline. The first
    call is that request. Each later one waits for its turn, and is neither counted nor retried."""

    def __init__(self, paying: Requester) -> None:
        self._traffic = traffic_of(paying)
        self._is_first = True

    async def __call__(self, send: Callable[[], Awaitable[_T]], *, once: bool = False) -> _T:
        is_first, self._is_first = self._is_first, False
        if is_first or self._traffic is None:
            return await send()
        pace = self._traffic.pace
        sent_at = await pace.turn()
        try:
            result = await send()
        except TargetError as error:
            if error.status == 429:
                pace.refused(sent_at, error.retry_after if error.retry_after <= _MAX_PAUSE else 0)
            raise
        pace.answered()
        return result
