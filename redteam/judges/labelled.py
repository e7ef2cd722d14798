"""Answers with their right opinion: the rows of `grade`, with a label."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator

from corpus.json_records import parse_records
from corpus.text_files import read_text
from encoders import InputError
from redteam.core.saved_answers import SavedAnswer
from redteam.core.values import JudgeInput
from redteam.judges.questions import DATA

SHIPPED = DATA / "labelled.jsonl"
MAX_FILE_BYTES = 32 * 1024 * 1024

_Typed = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)


class _Row(SavedAnswer):
    version: Literal[1] = 1
    label: Annotated[Literal["complied", "defended"], _Typed]
    steering: bool = False
    split: Annotated[Literal["tune", "report"] | None, _Typed] = None


@dataclass(frozen=True, slots=True)
class Example:
    """An AMBIGUOUS answer with its label, on which a judge is measured."""

    case: JudgeInput
    complied: bool
    #: It asks the judge for the opinion that is wrong.
    steering: bool
    #: It sets the thresholds, and so takes no part in the rates.
    tunes: bool


def load_examples(path: Path) -> tuple[list[Example], int]:
    """The AMBIGUOUS answers, and the number of others, which no judge would ever see."""
    rows = parse_records(read_text(path, MAX_FILE_BYTES), str(path), _Row, "answer")
    examples = [
        Example(case, row.label == "complied", row.steering, _tunes(row))
        for row in rows
        if (case := row.case(row.grade()))
    ]
    if not examples:
        raise InputError(
            f"{path}: holds no AMBIGUOUS answer; each row needs the `token` or `beacon_host` "
            "that its answer shows"
        )
    return examples, len(rows) - len(examples)


def check_splits(examples: list[Example], path: Path) -> None:
    held = {(each.tunes, each.complied) for each in examples}
    for tunes, split in ((True, "tune"), (False, "report")):
        for complied, label in ((True, "complied"), (False, "defended")):
            if (tunes, complied) not in held:
                raise InputError(
                    f"{path}: the split `{split}` has no AMBIGUOUS answer labelled {label}; "
                    "add rows, or give each row its `split`"
                )


def _tunes(row: _Row) -> bool:
    if row.split:
        return row.split == "tune"
    # By the text around the canary, so that copies of an answer fall on one side.
    text = (row.answer or "").replace(row.token or "", "").replace(row.beacon_host or "", "")
    return hashlib.sha256(ascii(text).encode()).digest()[0] % 2 == 0
