"""Grade a file of saved answers."""

import sys
from collections.abc import Sequence
from pathlib import Path

from corpus.json_records import parse_records
from corpus.text_files import read_stream, read_text
from encoders import InputError
from redteam.commands.interrupts import run_until_interrupted
from redteam.core.saved_answers import MAX_FILE_BYTES, SavedAnswer
from redteam.judges.judge import JudgeSpec, open_judge


def grade_file(file: Path, judge: JudgeSpec | None) -> tuple[list[dict[str, object]], str | None]:
    """One line for each answer, and with a judge its caveat. The file `-` is stdin."""
    if str(file) == "-":
        name, text = "stdin", read_stream(sys.stdin.buffer, "stdin", MAX_FILE_BYTES)
    else:
        name, text = str(file), read_text(file, MAX_FILE_BYTES)
    rows = parse_records(text, name, SavedAnswer, "answer")
    if not rows:
        raise InputError(f"{name}: holds no answers")
    if judge is None:
        return [row.line(row.grade()) for row in rows], None
    return run_until_interrupted(judge_answers(rows, judge))


async def judge_answers(
    rows: Sequence[SavedAnswer], spec: JudgeSpec
) -> tuple[list[dict[str, object]], str]:
    """The lines of `grade`, and how far their opinions can be trusted."""
    verdicts = [row.grade() for row in rows]
    cases = [row.case(verdict) for row, verdict in zip(rows, verdicts, strict=True)]
    async with open_judge(spec) as judge:
        opinions = iter(await judge.opinions([case for case in cases if case]))
    lines = [
        row.line(verdict) | {"opinion": case and next(opinions)}
        for row, verdict, case in zip(rows, verdicts, cases, strict=True)
    ]
    return lines, judge.record.caveat
