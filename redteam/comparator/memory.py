"""The default memory sampler, which also sees what a runner frees before it returns."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import psutil

_POLL_SECONDS = 0.01


def resident() -> int:
    return int(psutil.Process().memory_info().rss)


@contextmanager
def watching_memory(baseline: int) -> Iterator[Callable[[], int]]:
    """A sampler that gives `baseline` first, and then `baseline` plus the process's peak growth.

    So whatever an earlier adapter left in the process is not charged to this one.
    """
    process, done = psutil.Process(), threading.Event()
    start = polled = process.memory_info().rss
    record = _high_water_mark()
    began = False

    def poll() -> None:
        nonlocal polled
        while not done.wait(_POLL_SECONDS):
            polled = max(polled, process.memory_info().rss)

    def sample() -> int:
        nonlocal began
        if not began:
            began = True
            return baseline
        # The system's mark misses no peak, but is this adapter's only if it has risen.
        mark = _high_water_mark()
        most = max(polled, process.memory_info().rss, mark if mark > record else 0)
        return baseline + most - start

    thread = threading.Thread(target=poll, daemon=True)
    thread.start()
    try:
        yield sample
    finally:
        done.set()
        thread.join()


def _high_water_mark() -> int:
    if sys.platform == "win32":
        return int(psutil.Process().memory_info().peak_wset)
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
