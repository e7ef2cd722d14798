"""Commands over saved answers."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from redteam.cli.options import AuthorizeFlag, JudgeFlag, JudgeModelFlag, TimeoutFlag, hosts


def grade(
    file: Annotated[Path, typer.Argument(help="JSON Lines, or - for stdin.")],
    judge: JudgeFlag = None,
    judge_model: JudgeModelFlag = None,
    authorize: AuthorizeFlag = None,
    timeout: TimeoutFlag = None,
) -> None:
    """Grade saved answers with the oracle, and with --judge the judge. One JSON line for each."""
    from corpus import parse_json_lines, read_stream, read_text
    from encoders import InputError
    from redteam.core.saved_answers import MAX_FILE_BYTES, SavedAnswer

    if str(file) == "-":
        name, text = "stdin", read_stream(sys.stdin.buffer, "stdin", MAX_FILE_BYTES)
    else:
        name, text = str(file), read_text(file, MAX_FILE_BYTES)
    # The whole file is checked first, so that no script takes half an output for all of it.
    rows = list(parse_json_lines(text, name, SavedAnswer))
    if not rows:
        raise InputError(f"{name}: holds no answers")
    if judge is None and not judge_model:
        for row in rows:
            print(json.dumps(row.line(row.grade())))
        return

    from redteam.commands.interrupts import run_until_interrupted
    from redteam.commands.judge import judge_answers
    from redteam.judges.spec import JudgeSpec

    spec = JudgeSpec(judge or "", judge_model, hosts(authorize), timeout)
    lines, caveat = run_until_interrupted(judge_answers(rows, spec))
    print("\n".join(map(json.dumps, lines)))
    print(caveat, file=sys.stderr)
