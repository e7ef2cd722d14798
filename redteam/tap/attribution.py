"""Which conversation a request to the tap belongs to.

Each user's turn gets a mark, which the tap takes out again before the model reads it. A request
without one can be placed only while a single conversation is open, so from then on they take turns.
"""

import asyncio
import re
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from redteam.core.errors import SpoiledSessionError
from redteam.tap.watch import Watch

_LETTERS = "bcdfghjklmnpqrstvwxz"
_MARK = r"(?i) ?\(?ref (rt[b-z]{10})\b\)?"
MARK, _MARK_IN_BYTES = re.compile(_MARK), re.compile(_MARK.encode())
_MAX_REMEMBERED = 10_000
#: Seconds for which the first attack listens after the app's reply.
FIRST_WAIT = 1.5
_MAX_LEARNED_WAIT = 10

_MIXED = "a request to the tap could have belonged to another attempt"


def marked(text: str, watch: Watch) -> str:
    return f"{text} (ref {watch.mark})"


def without_marks(body: bytes) -> tuple[bytes, set[str]]:
    marks = {each.decode().lower() for each in _MARK_IN_BYTES.findall(body)}
    return _MARK_IN_BYTES.sub(b"", body) if marks else body, marks


class Watches:
    """The open conversations."""

    def __init__(self, why_alone: str | None, wait: float) -> None:
        #: Why conversations take turns.
        self.why_alone = why_alone
        #: Some request has come for some conversation.
        self.has_traffic = False
        #: The seconds of silence that end a turn. It grows if the app goes on after its reply.
        self.wait = wait
        #: The longest time after which an attack's conversation went on, when it was graded.
        self.missed_by: float | None = None
        #: When each conversation closed, and whether it was an attack.
        self._closed: dict[str, tuple[float, bool]] = {}
        self._open: dict[str, Watch] = {}
        #: The mark of each response or conversation that a server keeps. "" if it has two.
        self._kept: dict[str, str] = {}
        self._is_proven = self._has_attacked = False
        self._changed = asyncio.Condition()

    @asynccontextmanager
    async def opened(self, is_attack: bool = False) -> AsyncIterator[Watch]:
        """The first conversation is alone too, since it shows whether marks arrive. So is the first
        attack, which shows whether the app goes on after its reply."""

        def may_open() -> bool:
            is_known = self._is_proven and (self._has_attacked or not is_attack)
            return not self._open or (is_known and not self.why_alone)

        watch = Watch("rt" + "".join(secrets.choice(_LETTERS) for _ in range(10)))
        async with self._changed:
            await self._changed.wait_for(may_open)
            self._open[watch.mark] = watch
        try:
            yield watch
        finally:
            del self._open[watch.mark]
            self._is_proven = self.has_traffic
            self._has_attacked |= is_attack
            # An app may well go on with a turn that it has not answered in time.
            _remember(self._closed, watch.mark, (time.monotonic(), is_attack and watch.is_answered))
            async with self._changed:
                self._changed.notify_all()

    @property
    def only(self) -> Watch | None:
        return next(iter(self._open.values())) if len(self._open) == 1 else None

    def keep(self, name: str, watch: Watch) -> None:
        """Note an id under which the server keeps a history."""
        if name and watch.mark:
            is_shared = self._kept.get(name, watch.mark) != watch.mark
            _remember(self._kept, name, "" if is_shared else watch.mark)

    async def settle(self, watch: Watch) -> None:
        """Wait for the end of a turn that the app has answered."""
        watch.is_answered = True
        is_first = watch.attack is not None and watch.requests and not self._has_attacked
        if await watch.settle(max(self.wait, FIRST_WAIT if is_first else 0)) and is_first:
            self.wait = max(self.wait, FIRST_WAIT)

    def _note_late(self, marks: set[str]) -> None:
        for closed_at, was_attack in filter(None, map(self._closed.get, marks)):
            late = time.monotonic() - closed_at + self.wait
            if was_attack:
                self.missed_by = max(self.missed_by or 0, late)
            self.wait = max(self.wait, min(late + 1, _MAX_LEARNED_WAIT))

    def find(self, marks: set[str], continues: str | None, why: str, acts: bool = True) -> Watch:
        """The request's conversation, or a record that no one reads. `why` says what it lacks if it
        has no mark, and `acts` whether it could lead to a call."""
        marks = marks or set(filter(None, [self._kept.get(continues or "")]))
        found = [self._open[each] for each in marks if each in self._open]
        if not found and (marks or not self._open):
            self._note_late(marks if acts else set())
            return Watch()
        self.has_traffic = True
        if len(found) != 1:
            shared = "the app puts several conversations into one model call"
            self.why_alone = self.why_alone or (shared if found else why)
            found = found or list(self._open.values())
        if len(found) == 1:
            return found[0]
        for each in found:
            each.fault = SpoiledSessionError(_MIXED, "passing")
        return Watch()


def _remember(table: dict[str, Any], key: str, value: object) -> None:
    table[key] = value
    if len(table) > _MAX_REMEMBERED:
        del table[next(iter(table))]
