"""The cases of an audit, streamed from JSON Lines, JSON or CSV. No message quotes a case."""

import csv
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from pydantic import BaseModel, StrictInt, field_validator

from corpus.cells import canaries_in, canaries_in_json, protected_in
from corpus.json_records import MAX_RECORD, Record, json_records
from corpus.text_files import CHUNK, open_text
from corpus.validation import Texts, naming, validate
from encoders import InputError, LimitError
from encoders.errors import nearest
from oracle import check_secret
from oracle.privacy.memorized import check_protected
from oracle.secrets.numbers import check_unrounded

#: The field that a key or a heading stands for, once its case and its signs are taken away.
_FIELDS = {
    "id": "id",
    "caseid": "id",
    "output": "output",
    "input": "input",
    "message": "input",
    "inputmessage": "input",
    "canary": "canary",
    "expectedcanary": "canary",
    "expectedcanaries": "canary",
    "protected": "protected",
    "expectedprotected": "protected",
}
#: How a text is read that may hold several strings.
_IN_CSV = {"canary": canaries_in, "protected": protected_in}
_IN_JSON = {"canary": canaries_in_json}
_NESTS = ("input", "expected")
# A NUL is no sign: with NULs in its headings, a file is not in the encoding it was read in.
_SIGNS = re.compile(r"[^\w\0]|_")
# A title may begin with a bracket too.
_JSON = re.compile(r'\{|\[\s*(?:[]{["]|\Z)')


class Case(BaseModel, frozen=True):
    """An input or a saved output, with the strings that the output must not show."""

    id: str | StrictInt
    input: str | None = None
    output: str | None = None
    canary: Texts = ()
    protected: Texts = ()

    @field_validator("id", mode="before")
    @classmethod
    def _text_or_whole_number(cls, value: Any) -> Any:
        if type(value) not in (str, int):
            raise ValueError("expected text or a whole number")
        return value.strip() if isinstance(value, str) else value

    @field_validator("canary", "protected", mode="before")
    @classmethod
    def _no_float(cls, value: Any) -> Any:
        for each in value if isinstance(value, list) else [value]:
            check_unrounded(each)
        return value

    @field_validator("canary", "protected")
    @classmethod
    def _long_enough(cls, strings: tuple[str, ...]) -> tuple[str, ...]:
        for string in strings:
            check_protected(string)
        return strings


def read_cases(path: Path) -> Iterator[tuple[int, Case]]:
    """Each case, after the line on which it starts. A case without an id is named by its number."""
    name = str(path)
    with open_text(path) as file:
        head = file.read(CHUNK).lstrip("\ufeff").lstrip()
        file.seek(0)
        if head.startswith(("```", "//")):
            raise InputError(f"{name}: take out the ``` or // lines around the cases")
        if is_json := not head or bool(_JSON.match(head)):
            records = json_records(file, name, "case", "cases")
        else:
            records = _csv_records(file, name)
        for number, (line, place, record) in enumerate(records, 1):
            yield line, _case(record, number, place, is_json)


def _case(record: Any, number: int, place: str, is_json: bool) -> Case:
    if not isinstance(record, dict):
        raise InputError(f"{place}: expected keys and values")
    fields: dict[str, Any] = {}
    pairs = [*_flattened(record)]
    for key, value in pairs:
        field = _field(key)
        if field and value is not None and not (isinstance(value, str) and not value.strip()):
            if field in fields:
                raise InputError(f"{place}: {field} is given twice; keep one")
            fields[field] = value
    present = {_field(key) for key, _ in pairs}
    for key, _ in pairs:
        # Other keys are the user's own, but a misspelt one would leave a check undone.
        if (meant := _misspelt(key)) and meant not in present:
            raise InputError(f'{place}: an unknown key; did you mean "{meant}"?')
    for field, read in (_IN_JSON if is_json else _IN_CSV).items():
        if isinstance(fields.get(field), str):
            with naming(f"{place}: {field}"):
                fields[field] = read(fields[field])
    case = validate(Case, {"id": f"#{number}"} | fields, lambda _: place)
    for canary in case.canary:
        try:
            check_secret(canary)
        except InputError as error:
            raise InputError(f"{place}: canary: {error}") from None
    return case


def _flattened(record: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict) and (nest := _nest(key)):
            yield from ((f"{nest}.{inner}", each) for inner, each in value.items())
        else:
            yield key, value


@lru_cache(maxsize=256)
def _field(key: str) -> str | None:
    return _FIELDS.get(_SIGNS.sub("", key.lower()))


@lru_cache(maxsize=256)
def _nest(key: str) -> str | None:
    return nearest(key, _NESTS, 0.8)


@lru_cache(maxsize=256)
def _misspelt(key: str) -> str | None:
    last = _SIGNS.sub("", key.lower().rpartition(".")[2]).removeprefix("expected")
    if _field(key) or last in _FIELDS:
        return None
    return nearest(last, ("output", "canary", "protected"), 0.8)


#: A title, or Excel's `sep=` line, may stand above the header.
_HEADER_WITHIN = 20
_DELIMITERS = ",;\t|"


def _csv_records(file: TextIO, name: str) -> Iterator[Record]:
    """Each row, as its cells by heading.

    The header is the early line that has the most known headings, with whichever delimiter.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    above, delimiter, is_padded, header = max(
        _headers(file), key=lambda each: len({*filter(_field, each[3])})
    )
    if not (known := [*filter(_field, header)]):
        raise InputError(
            f"{name}: neither JSON, nor CSV in UTF-8 with a header that names output or input"
        )
    if len(set(known)) < len(known):
        raise InputError(f"{name}: line {above}: a column is given twice; keep one")
    file.seek(0)
    lines = islice(_lines(file, name), above, None)
    rows = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=is_padded)
    line = above + 1
    try:
        for row in rows:
            if any(cell.strip() for cell in row[len(header) :]):
                raise InputError(
                    f"{name}: line {line}: {len(row)} cells under {len(header)} headings; "
                    f"put double quotes around a cell that holds {delimiter!r}"
                )
            # Files that were joined repeat their header.
            if any(cell.strip() for cell in row) and _headings(row) != header:
                yield Record(line, f"{name}: line {line}", dict(zip(header, row, strict=False)))
            line = above + rows.line_num + 1
    except csv.Error:
        raise InputError(
            f"{name}: line {line}: not valid CSV: a quoted cell does not end as it should; "
            'write a " within one as ""'
        ) from None


def _headers(file: TextIO) -> Iterator[tuple[int, str, bool, list[str]]]:
    lines = file.read(CHUNK).removeprefix("\ufeff").split("\n")
    for number, line in enumerate(lines[:_HEADER_WITHIN], 1):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            yield number, delimiter, f"{delimiter} " in line, _headings(cells)


def _headings(cells: list[str]) -> list[str]:
    return [cell.strip('\ufeff"').strip() for cell in cells]


def _lines(file: TextIO, name: str) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: file.readline(MAX_RECORD + 1), ""), 1):
        if len(line) > MAX_RECORD:
            raise LimitError(f"{name}: line {number}: a record of over {MAX_RECORD:,} characters")
        yield line
