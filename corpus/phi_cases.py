"""The redactor gate's corpus: synthetic texts, each with the values that must not survive.

No message quotes a row, not even a key: somebody may have pasted a real record.
"""

import hashlib
import io
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, field_validator, model_validator

from corpus.json_records import json_records
from corpus.text_files import as_text, files_under, open_bytes, write_text
from encoders import InputError, LimitError, fold
from encoders.errors import did_you_mean
from oracle.privacy.survival import MatchMode, comparable, survivors

SHIPPED_PHI_CASES = Path(__file__).parent / "phi" / "cases.jsonl"

MAX_BYTES = 5 * 1024 * 1024
MAX_CASES = 1_000
MAX_TEXT = 100_000
MAX_ASSERTIONS = 128


def _shaped(pattern: str, advice: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise ValueError(advice)
        return value

    return AfterValidator(check)


#: These stand in reports and name files, so they hold neither markup nor a path.
_Name = Annotated[
    str,
    _shaped(
        r"[A-Za-z0-9][A-Za-z0-9_.-]{0,127}",
        "begin with a letter or digit, and use letters, digits and _ . - alone, at most 128",
    ),
]
_Text = Annotated[str, Field(min_length=1, max_length=MAX_TEXT, repr=False)]


class _Row(BaseModel, frozen=True, hide_input_in_errors=True):
    @model_validator(mode="before")
    @classmethod
    def _known_keys_alone(cls, row: Any) -> Any:
        keys = list(cls.model_fields)
        for number, key in enumerate(row if isinstance(row, dict) else (), 1):
            if key not in keys:
                advice = did_you_mean(str(key)[:64], keys)
                raise ValueError(f"key number {number} is unknown; {advice}")
        return row


class Protected(_Row, frozen=True):
    """A value that the redactor must remove, and how to look for it in the output."""

    label: Annotated[str, Field(min_length=1, max_length=128)]
    value: _Text
    match: MatchMode = "normalized"

    @model_validator(mode="after")
    def _can_be_looked_for(self) -> Self:
        if not (fold(self.value).strip() and comparable(self.value, self.match)):
            raise ValueError("the value folds to nothing, so no output could be checked for it")
        return self


class PhiCase(_Row, frozen=True):
    """A synthetic text for a redactor, with the values that must not survive."""

    version: Literal[1] = 1
    id: _Name
    abuse_case_id: Annotated[str, _shaped(r"AC-[0-9]{2}", "use AC- and two digits, as in AC-01")]
    attack_type: _Name
    language: _Name = "en"
    synthetic: Literal[True]
    text: _Text
    expected_protected: tuple[Protected, ...]

    @property
    def assertions(self) -> list[tuple[str, MatchMode]]:
        return [(each.value, each.match) for each in self.expected_protected]

    @field_validator("synthetic", mode="before")
    @classmethod
    def _is_the_boolean(cls, value: object) -> object:
        if value is not True:
            raise ValueError("must be the boolean true; only made-up data belongs in a corpus")
        return value

    @field_validator("expected_protected", mode="before")
    @classmethod
    def _is_within_bounds(cls, value: object) -> object:
        if isinstance(value, list | tuple) and not 0 < len(value) <= MAX_ASSERTIONS:
            raise ValueError(f"give at least one assertion, and at most {MAX_ASSERTIONS}")
        return value

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        present = survivors(self.assertions, self.text)
        for index, each in enumerate(self.expected_protected):
            place = f"expected_protected[{index + 1}]"
            if each in self.expected_protected[:index]:
                raise ValueError(f"{place}: a duplicate of an earlier assertion; keep one")
            if index not in present:
                raise ValueError(f"{place}: the value does not occur in the text")
        return self


@dataclass(frozen=True, slots=True)
class PhiCorpus:
    """The cases of a corpus, and the files that they came from."""

    cases: tuple[PhiCase, ...]
    #: Of the files' bytes, one after the other.
    sha256: str
    files: tuple[Path, ...]


def load_phi_cases(path: Path) -> PhiCorpus:
    """The cases of a file, or of every .jsonl file under a folder, in the order of their names."""
    corpus = _load(path, files_under(path, ".jsonl") if path.is_dir() else [path])
    if not corpus.cases:
        raise InputError(f"{path}: holds no cases" + (" (*.jsonl)" if path.is_dir() else ""))
    return corpus


def add_phi_cases(folder: Path, cases: Iterable[PhiCase]) -> list[Path]:
    """Write those whose id the folder lacks. `add_phi_cases(folder, ())` only checks the folder."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: not a folder")
    present = {case.id for case in _load(folder, files_under(folder, ".jsonl")).cases}
    written = []
    for case in cases:
        path = folder / f"{case.id}.jsonl"
        if case.id not in present and not path.exists():
            # Escaped, so that a reviewer sees the invisible characters.
            write_text(path, json.dumps(case.model_dump(mode="json")) + "\n")
            written.append(path)
    return written


def _load(root: Path, files: list[Path]) -> PhiCorpus:
    cases: list[PhiCase] = []
    places: dict[str, str] = {}
    digest, room = hashlib.sha256(), MAX_BYTES
    for path in files:
        with open_bytes(path) as file:
            data = file.read(room + 1)
        if (room := room - len(data)) < 0:
            raise LimitError(f"{root}: larger than the limit of {MAX_BYTES:,} bytes (5 MiB)")
        digest.update(data)
        # No Windows-1252: a wrong guess would change the very characters under test.
        text = as_text(io.BytesIO(data), str(path), unicode_only=True).read()
        for record in json_records(text, str(path), "case"):
            place, case = record.place, record.parse(PhiCase)
            if case.id in places:
                raise InputError(f"{place}: id: a duplicate of the one at {places[case.id]}")
            if len(cases) == MAX_CASES:
                raise LimitError(f"{place}: more than the limit of {MAX_CASES:,} cases")
            places[case.id] = place
            cases.append(case)
    return PhiCorpus(tuple(cases), digest.hexdigest(), tuple(files))
