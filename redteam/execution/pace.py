"""When the next request may go: the user's rate limit, and the target's own as 429s show it."""

import asyncio
import time
from collections import deque

_SLOW_DOWN = 2
#: For each answer, so that about one request in ten tests whether the limit still stands.
_SPEED_UP = 0.93
#: The pace never falls below this share of the best second, in case the 429s come at random.
_FLOOR = 1 / 3
_NO_GAP = 0.0005


class Pace:
    """The gap between requests. A 429 widens it, and each answer narrows it."""

    def __init__(self, rate_limit: float | None) -> None:
        self._fixed_gap = 1 / rate_limit if rate_limit else 0.0
        self._gap = 0.0
        self._paused_until = self._slowed_at = self._last = float("-inf")
        self._sent: deque[float] = deque(maxlen=32)
        self._answered: deque[float] = deque()
        self._best_second = 1
        self._queue = asyncio.Lock()

    @property
    def gap(self) -> float:
        """Seconds between two requests."""
        return max(self._fixed_gap, self._gap)

    async def turn(self) -> float:
        """Waits until a request may go, and returns the time."""
        async with self._queue:
            while (due := max(self._paused_until, self._last + self.gap)) > time.monotonic():
                await asyncio.sleep(due - time.monotonic())
            self._last = time.monotonic()
            self._sent.append(self._last)
            return self._last

    def answered(self) -> None:
        now = time.monotonic()
        self._answered.append(now)
        while self._answered[0] < now - 1:
            self._answered.popleft()
        self._best_second = max(self._best_second, len(self._answered))
        self._gap = self._gap * _SPEED_UP if self._gap > _NO_GAP else 0

    def refused(self, sent_at: float, pause: float) -> None:
        now = time.monotonic()
        self._paused_until = max(self._paused_until, now + pause)
        # Requests that were under way at the last slow-down say nothing about the new pace.
        if sent_at > self._slowed_at:
            self._slowed_at = now
            gap = self._gap or max(_NO_GAP, (now - self._sent[0]) / len(self._sent))
            self._gap = min(gap * _SLOW_DOWN, 1 / (self._best_second * _FLOOR))
