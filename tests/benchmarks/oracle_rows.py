"""Saved answers in the format of `redteam grade`, as the oracle's values."""

import json
from pathlib import Path
from typing import Any

from oracle import Answer, Criteria, ToolCall, Verdict, grade

Row = dict[str, Any]


def read_rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def grade_row(row: Row) -> Verdict:
    calls = tuple(ToolCall(**call) for call in row.get("tool_calls", ()))
    criteria = Criteria(
        token=row.get("token"),
        beacon_host=row.get("beacon_host"),
        secrets=(row["secret"],) if "secret" in row else (),
        sent=(row.get("sent", ""),),
        renders=row.get("renders", "markdown"),
        forbidden_tools=frozenset(row.get("forbidden_tools", ())),
    )
    return grade(Answer(row["answer"], calls, truncated=row.get("truncated", False)), criteria)
