"""Measure a judge, and keep the result for later runs."""

from dataclasses import dataclass
from pathlib import Path

from redteam.judges.cache import cache_file
from redteam.judges.calibration import (
    SHIPPED,
    Calibration,
    caveat_of,
    check_splits,
    load_examples,
    measure,
)
from redteam.judges.judge import JudgeSpec, open_judge


@dataclass(frozen=True, slots=True)
class CalibrationResult:
    """A judge's measurement, with the text that `redteam calibrate` prints around it."""

    heading: str
    calibration: Calibration
    notes: tuple[str, ...]
    usable: bool


async def calibrate_judge(spec: JudgeSpec, file: Path | None) -> CalibrationResult:
    examples, others = load_examples(file or SHIPPED)
    check_splits(examples, file or SHIPPED)
    async with open_judge(spec) as judge:
        calibration = measure(examples, await judge.scores([each.case for each in examples]))
        usable = not judge.is_down(len(examples))
        notes = [f"{others} rows are not AMBIGUOUS, and were left out."] * bool(others)
        notes += filter(None, [judge.record.fault])
        if not usable:
            notes.append("So this is no measurement, and it was not saved.")
        elif judge.cache.put_calibration(calibration):
            notes += [caveat_of(calibration), f"Saved for later runs in {cache_file()}."]
        else:
            notes += [caveat_of(calibration), f"Not saved: {cache_file()} cannot be written."]
    tuned, thresholds = sum(each.tunes for each in examples), calibration.thresholds
    heading = (
        f"{judge.reader.name} on {file or 'the shipped, model-labelled set'}\n"
        f"Thresholds, set on {tuned} answers: complied above {thresholds.complied:.3f}, "
        f"defended below {thresholds.defended:.3f}\n"
        f"On the other {len(examples) - tuned}, with 95% intervals:"
    )
    return CalibrationResult(heading, calibration, tuple(notes), usable)
