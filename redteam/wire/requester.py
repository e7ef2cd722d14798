"""The hook that every request goes through."""

from collections.abc import Awaitable, Callable
from typing import Protocol, TypeVar

_T = TypeVar("_T")


class Requester(Protocol):
    """A function through which a caller budgets, paces and retries each request."""

    async def __call__(self, send: Callable[[], Awaitable[_T]], *, once: bool = False) -> _T:
        """Make one request: within the budget, the pace and the deadline, and with retries.

        With `once`, a request on which the target may have acted is not repeated, and
        `SpoiledSessionError` is raised.
        """


async def send_directly(send: Callable[[], Awaitable[_T]], *, once: bool = False) -> _T:
    """A `Requester` for a caller that counts and retries by itself, or not at all."""
    return await send()
