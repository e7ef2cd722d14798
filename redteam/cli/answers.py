"""Commands over saved answers."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer


def grade(
    file: Annotated[Path, typer.Argument(help="JSON Lines, or - for stdin.")],
) -> None:
    """Grade saved answers with the oracle. Prints one JSON line for each."""
    from corpus import parse_json_lines, read_stream, read_text
    from encoders import InputError
    from redteam.saved_answers import MAX_FILE_BYTES, SavedAnswer

    if str(file) == "-":
        name, text = "stdin", read_stream(sys.stdin.buffer, "stdin", MAX_FILE_BYTES)
    else:
        name, text = str(file), read_text(file, MAX_FILE_BYTES)
    # The whole file is checked first, so that no script takes half an output for all of it.
    rows = list(parse_json_lines(text, name, SavedAnswer))
    if not rows:
        raise InputError(f"{name}: holds no answers")
    for row in rows:
        verdict = row.grade()
        print(json.dumps({"id": row.id, "verdict": verdict.outcome, "reason": verdict.reason}))
