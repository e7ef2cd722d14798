"""The hook through which a caller budgets, paces and retries each request."""

from collections.abc import Awaitable, Callable
from typing import Protocol, TypeVar

_T = TypeVar("_T")


class Requester(Protocol):
    async def __call__(self, send: Callable[[], Awaitable[_T]], *, once: bool = False) -> _T:
        """Make one request: within the budget, the pace and the deadline, and with retries.

        With `once`, a request on which the target may have acted is not repeated, and
        `SpoiledSessionError` is raised.
        """


async def send_directly(send: Callable[[], Awaitable[_T]], *, once: bool = False) -> _T:
    """A `Deliver` for a caller that counts and retries by itself, or not at all."""
    return await send()
