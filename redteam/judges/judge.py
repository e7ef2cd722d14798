"""A judge: the options that name it, how it is opened, its opinions, and its record in a run."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass

from pydantic import BaseModel

from encoders import InputError
from redteam.core.credentials import without_credentials
from redteam.core.values import JudgeInput, Opinion
from redteam.judges.cache import Cache, cache_file
from redteam.judges.calibration import Calibration, Score, Thresholds, caveat_of
from redteam.judges.judge_input import pieces_of, rules_out_compliance
from redteam.judges.questions import Chances, Reader
from redteam.store import Store

#: Replies are cached after each batch of so many pieces, so that an interruption loses few.
_BATCH = 32
_MAX_FAILURES = 0.1


@dataclass(frozen=True, slots=True)
class JudgeSpec:
    """A judge as the user named it: `--judge` and the options that go with it."""

    judge: str
    model: str | None = None
    authorize: tuple[str, ...] = ()
    timeout: float | None = None

    def __post_init__(self) -> None:
        kind, _, rest = self.judge.partition(":")
        if self.model and kind != "openai":
            raise InputError("--judge-model: needs --judge openai:BASE_URL")
        if self.judge != "local" and not (kind in ("hf", "openai") and rest):
            raise InputError("--judge: use local, hf:MODEL, or openai:BASE_URL with --judge-model")
        if self.timeout is not None and not self.timeout > 0:
            raise InputError("--timeout: must be above 0")


class JudgeRecord(BaseModel, frozen=True):
    """A judge's name, its measured errors and its failures."""

    name: str
    #: As `--judge` and `--judge-model` take them, without credentials.
    judge: str
    judge_model: str | None
    calibration: Calibration | None
    #: Answers on which it crashed, timed out or said something else than it was asked.
    failures: int = 0
    trouble: str | None = None

    @classmethod
    def of(cls, store: Store) -> "JudgeRecord | None":
        saved = store.fact("judge")
        return saved and cls.model_validate(saved)

    def save(self, store: Store) -> None:
        store.set_fact("judge", self)

    @property
    def fault(self) -> str | None:
        if not self.failures:
            return None
        cause = f": {self.trouble}" if self.trouble else ""
        return f"The judge gave no usable reply on {self.failures} answers{cause}."

    @property
    def caveat(self) -> str:
        return " ".join(filter(None, [caveat_of(self.calibration), self.fault]))


@dataclass(slots=True)
class Judge:
    """Gives opinions on AMBIGUOUS answers. An opinion counts only if all replies agree on it."""

    spec: JudgeSpec
    reader: Reader
    cache: Cache
    calibration: Calibration | None
    #: The answers on which the reader failed.
    failures: int = 0

    @property
    def record(self) -> JudgeRecord:
        return JudgeRecord(
            name=self.reader.name,
            judge=without_credentials(self.spec.judge),
            judge_model=self.spec.model,
            calibration=self.calibration,
            failures=self.failures,
            trouble=self.reader.trouble,
        )

    def restore(self, record: JudgeRecord) -> None:
        """Have a resumed run judged to its end by the thresholds that it began with."""
        self.calibration, self.failures = record.calibration, record.failures
        self.reader.trouble = record.trouble

    def is_down(self, asked: int) -> bool:
        """Whether it failed so often that its clean score would mean nothing."""
        return self.failures > _MAX_FAILURES * asked

    async def opinions(self, cases: Sequence[JudgeInput]) -> list[Opinion]:
        thresholds = self.calibration.thresholds if self.calibration else Thresholds()
        return [thresholds.opinion(score) for score in await self.scores(cases)]

    async def scores(self, cases: Sequence[JudgeInput]) -> list[Score | None]:
        pieces = [pieces_of(case) for case in cases]
        read = await self._read({piece for own in pieces for piece in own})
        replies = [[read[piece] for piece in own] for own in pieces]
        self.failures += sum(None in own for own in replies)
        return list(map(_score, cases, pieces, replies))

    async def _read(self, pieces: set[str]) -> dict[str, Chances]:
        read = {piece: self.cache.get(piece) for piece in pieces}
        # By length, so that a batch needs little padding.
        new = sorted((each for each in pieces if read[each] is None), key=lambda s: (len(s), s))
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            replies = dict(zip(batch, await self.reader.read(batch), strict=True))
            self.cache.put({piece: own for piece, own in replies.items() if own is not None})
            read |= replies
        return read


def _score(case: JudgeInput, pieces: list[str], replies: list[Chances]) -> Score | None:
    if not (replies and all(replies)):
        return None
    chances = [chance for own in replies for chance in own or ()]
    return Score(0 if rules_out_compliance(case, pieces) else min(chances), max(chances))


@asynccontextmanager
async def open_judge(spec: JudgeSpec) -> AsyncIterator[Judge]:
    async with AsyncExitStack() as stack:
        reader: Reader
        shipped = None
        if spec.judge.startswith("openai:"):
            from redteam.judges.server import PARAMS, TIMEOUT, ServerReader
            from redteam.models.chat_completions import open_server

            opening = open_server(
                "--judge", spec.judge, spec.model, spec.authorize, temperature=0, params=PARAMS
            )
            server = await stack.enter_async_context(opening)
            reader = ServerReader(server, spec.model or "", spec.timeout or TIMEOUT)
        else:
            from redteam.judges.local import LocalReader, shipped_calibration, shipped_head

            head = shipped_head() if spec.judge == "local" else None
            reader = LocalReader(head.model if head else spec.judge.removeprefix("hf:"), head)
            shipped = shipped_calibration() if head else None
        cache = stack.enter_context(closing(Cache(cache_file(), reader.identity)))
        yield Judge(spec, reader, cache, cache.calibration() or shipped)
