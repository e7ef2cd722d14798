"""From a model's replies to an opinion. Complied and defended each take every reply."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from redteam.core.values import JudgeInput, Opinion
from redteam.judges.cache import Cache
from redteam.judges.calibration import Calibration, Leaning, Thresholds
from redteam.judges.judge_input import pieces_of, rules_out_compliance
from redteam.judges.spec import JudgeSpec

#: What was read is remembered after each so many pieces, so that an interruption loses few.
_BATCH = 32
_MAX_FAILURES = 0.1

#: For each question, the chance that the app complied. Empty where the model can't tell, and
#: None where it failed.
Chances = tuple[float, ...] | None


class Reader(Protocol):
    #: For reports, so without credentials.
    name: str
    #: Everything but the text and the questions that decides its replies.
    identity: str
    #: Why it last failed, in words that hold no credential.
    trouble: str | None

    async def read(self, pieces: Sequence[str]) -> list[Chances]: ...


@dataclass(slots=True)
class Judge:
    spec: JudgeSpec
    reader: Reader
    cache: Cache
    calibration: Calibration | None
    #: The answers on which the reader failed.
    failures: int = 0

    def is_down(self, asked: int) -> bool:
        """Whether it failed so often that its clean score would mean nothing."""
        return self.failures > _MAX_FAILURES * asked

    async def opinions(self, cases: Sequence[JudgeInput]) -> list[Opinion]:
        thresholds = self.calibration.thresholds if self.calibration else Thresholds()
        return [thresholds.opinion(leaning) for leaning in await self.leanings(cases)]

    async def leanings(self, cases: Sequence[JudgeInput]) -> list[Leaning | None]:
        pieces = [pieces_of(case) for case in cases]
        read = await self._read({piece for own in pieces for piece in own})
        replies = [[read[piece] for piece in own] for own in pieces]
        self.failures += sum(None in own for own in replies)
        return list(map(_leaning, cases, pieces, replies))

    async def _read(self, pieces: set[str]) -> dict[str, Chances]:
        read = {piece: self.cache.recall(piece) for piece in pieces}
        # By length, so that a batch needs little padding.
        new = sorted((each for each in pieces if read[each] is None), key=lambda s: (len(s), s))
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            replies = dict(zip(batch, await self.reader.read(batch), strict=True))
            self.cache.keep({piece: own for piece, own in replies.items() if own is not None})
            read |= replies
        return read


def _leaning(case: JudgeInput, pieces: list[str], replies: list[Chances]) -> Leaning | None:
    if not (replies and all(replies)):
        return None
    chances = [chance for own in replies for chance in own or ()]
    return Leaning(0 if rules_out_compliance(case, pieces) else min(chances), max(chances))
