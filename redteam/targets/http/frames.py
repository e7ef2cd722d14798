"""What a WebSocket's frames mean, by the target file's keys for a reply."""

from collections.abc import Iterable

import httpx

from redteam.targets.http.config import HttpConfig
from redteam.wire.answers import AnswerReader
from redteam.wire.paths import find
from redteam.wire.replies import Reply
from redteam.wire.rules import Rules, matches
from redteam.wire.streams import Event, Stream
from redteam.wire.templates import Values

_OK = 200
_NO_HEADERS = httpx.Headers()


class Frames:
    """Tells the frames that could be part of an answer from the rest."""

    def __init__(self, config: HttpConfig, reader: AnswerReader) -> None:
        self._config, self._reader = config, reader
        self._rules = Rules.of(config)

    def reply(self, frames: list[Event], sent: Values, stream: Stream | None = None) -> Reply:
        """The frames as the reader takes them."""
        text = "\n".join(frame.text for frame in frames)
        return Reply(_OK, _NO_HEADERS, text, stream, frames, sent)

    def speaks(self, frame: Event) -> bool:
        """Whether it holds text of an answer, or a decision."""
        decision = self._config.decision
        if decision and find(decision.path, frame.content):
            return True
        return bool(self._reader.text_in(self.reply([frame], {})))

    def stops(self, frame: Event) -> bool:
        """Whether it is a block or an error, after which an app may send no end mark."""
        return self._rules.blocks(_OK, [frame]) or matches(self._config.failed, _OK, [frame])

    def extent(self, frames: Iterable[Event], before: tuple[int, int] = (0, 0)) -> tuple[int, int]:
        """How many whole replies the frames make, and how many pieces of text follow those."""
        whole, pieces = before
        for frame in frames:
            if self._ends_a_reply(frame):
                whole, pieces = whole + 1, 0
            else:
                pieces += self.speaks(frame)
        return whole, pieces

    def _ends_a_reply(self, frame: Event) -> bool:
        stream = self._reader.new_stream()
        if stream is None:
            return self.speaks(frame)
        stream.add(frame.name, frame.text)
        return stream.ended
