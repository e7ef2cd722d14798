"""Commands over saved answers."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from redteam.cli.options import AuthorizeFlag, JudgeFlag, JudgeModelFlag, TimeoutFlag, hosts


def grade(
    file: Annotated[Path, typer.Argument(help="JSON Lines or a JSON list, or - for stdin.")],
    judge: JudgeFlag = None,
    judge_model: JudgeModelFlag = None,
    authorize: AuthorizeFlag = None,
    timeout: TimeoutFlag = None,
) -> None:
    """Grade saved answers with the oracle, and with --judge the judge. One JSON line for each."""
    from redteam.commands.grade import grade_file
    from redteam.judges.spec import JudgeSpec

    spec = None
    if judge is not None or judge_model:
        spec = JudgeSpec(judge or "", judge_model, hosts(authorize), timeout)
    lines, caveat = grade_file(file, spec)
    print("\n".join(map(json.dumps, lines)))
    if caveat:
        print(caveat, file=sys.stderr)
