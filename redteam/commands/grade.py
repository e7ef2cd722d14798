"""Grade a file of saved answers."""

import sys
from pathlib import Path

from corpus.json_records import parse_records
from corpus.text_files import read_stream, read_text
from encoders import InputError
from redteam.commands.interrupts import run_until_interrupted
from redteam.core.saved_answers import MAX_FILE_BYTES, SavedAnswer
from redteam.judges.spec import JudgeSpec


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

    # Slow to import, and most calls have no judge.
    from redteam.commands.judge import judge_answers

    return run_until_interrupted(judge_answers(rows, judge))
