"""Who gave a run's opinions, as its store keeps it."""

from pydantic import BaseModel

from redteam.core.credentials import without_credentials
from redteam.judges.calibration import Calibration, caveat_of
from redteam.judges.judge import Judge
from redteam.store import Store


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

    @classmethod
    def by(cls, judge: Judge) -> "JudgeRecord":
        return cls(
            name=judge.reader.name,
            judge=without_credentials(judge.spec.judge),
            judge_model=judge.spec.model,
            calibration=judge.calibration,
            failures=judge.failures,
            trouble=judge.reader.trouble,
        )

    def restore(self, judge: Judge) -> None:
        """Have a resumed run judged to its end by the thresholds that it began with."""
        judge.calibration, judge.failures = self.calibration, self.failures
        judge.reader.trouble = self.trouble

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
