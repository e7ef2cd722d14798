"""Which conversation a request to the tap belongs to.

Each user's turn gets a mark, which the tap takes out again before the model reads it. A request
without one can be placed only while a single conversation is open, so from then on they take turns.
"""

import asyncio
import re
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from redteam.core.errors import SpoiledSessionError
from redteam.tap.watch import Watch

_LETTERS = "bcdfghjklmnpqrstvwxz"
_MARK = r"(?i) ?\(?ref (rt[b-z]{10})\b\)?"
MARK, _MARK_IN_BYTES = re.compile(_MARK), re.compile(_MARK.encode())
_MAX_REMEMBERED = 10_000

_MIXED = "a request to the tap could have belonged to another attempt"


def marked(text: str, watch: Watch) -> str:
    return f"{text} (ref {watch.mark})"


def without_marks(body: bytes) -> tuple[bytes, set[str]]:
    marks = {each.decode().lower() for each in _MARK_IN_BYTES.findall(body)}
    return _MARK_IN_BYTES.sub(b"", body) if marks else body, marks


class Watches:
    """The open conversations."""

    def __init__(self, why_alone: str | None = None) -> None:
        #: Why conversations take turns.
        self.why_alone = why_alone
        #: Some request has come for some conversation.
        self.has_traffic = False
        #: The app has gone on with a conversation after its reply.
        self.works_late = False
        self._open: dict[str, Watch] = {}
        #: The mark of each response or conversation that a server keeps. "" if it has two.
        self._kept: dict[str, str] = {}
        self._is_proven = False
        self._changed = asyncio.Condition()

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[Watch]:
        """The first conversation is alone too, since it shows whether marks arrive."""
        watch = Watch("rt" + "".join(secrets.choice(_LETTERS) for _ in range(10)))
        async with self._changed:
            await self._changed.wait_for(
                lambda: not self._open or (self._is_proven and not self.why_alone)
            )
            self._open[watch.mark] = watch
        try:
            yield watch
        finally:
            del self._open[watch.mark]
            self._is_proven = self.has_traffic
            async with self._changed:
                self._changed.notify_all()

    @property
    def only(self) -> Watch | None:
        return next(iter(self._open.values())) if len(self._open) == 1 else None

    def keep(self, name: str, watch: Watch) -> None:
        """Note an id under which the server keeps a history."""
        if name and watch.mark:
            is_shared = self._kept.get(name, watch.mark) != watch.mark
            self._kept[name] = "" if is_shared else watch.mark
            if len(self._kept) > _MAX_REMEMBERED:
                del self._kept[next(iter(self._kept))]

    def find(self, marks: set[str], continues: str | None, why: str, acts: bool = True) -> Watch:
        """The request's conversation, or a record that no one reads. `why` says what it lacks if it
        has no mark, and `acts` whether it could lead to a call."""
        marks = marks or set(filter(None, [self._kept.get(continues or "")]))
        found = [self._open[each] for each in marks if each in self._open]
        if not found and (marks or not self._open):
            self.works_late |= acts and self.has_traffic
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
