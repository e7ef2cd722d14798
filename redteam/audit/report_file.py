"""Write a report whose cases are too many to hold. No reader ever sees half of one."""

import json
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from encoders import InputError
from redteam.audit.report import AuditReport
from redteam.audit.values import Result
from redteam.store import StoreError


class ReportFile:
    def __init__(self, path: Path, cases: IO[str]) -> None:
        self._path, self._cases = path, cases
        self._separator = "\n    "

    def add(self, case_id: str | int, results: Mapping[str, Result]) -> None:
        fields = {name: _fields(result) for name, result in results.items()}
        with _storing(self._path):
            self._cases.write(self._separator + json.dumps({"id": case_id, "results": fields}))
        self._separator = ",\n    "

    def finish(self, report: AuditReport) -> None:
        head = json.dumps(report.model_dump(exclude={"cases"}), indent=2).removesuffix("\n}")
        draft = self._path.with_name(f".audit.{secrets.token_hex(4)}.tmp")
        try:
            with _storing(self._path):
                with draft.open("x", encoding="ascii", newline="\n") as file:
                    file.write(f'{head},\n  "cases": [')
                    self._cases.seek(0)
                    shutil.copyfileobj(self._cases, file)
                    file.write("\n  ]\n}\n")
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(self._path)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def open_report(path: Path, inputs: Iterable[Path]) -> Iterator[ReportFile]:
    """Fails before any work if the report could not be written, or would replace an input."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"--output: {path} is not a regular file")
        if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
            raise InputError(f"--output: {path} is an input of this audit; choose another name")
        path.parent.mkdir(parents=True, exist_ok=True)
        cases = TemporaryFile("w+", encoding="ascii", dir=path.parent)  # noqa: SIM115
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    try:
        yield ReportFile(path, cases)
    finally:
        # On a full disk closing fails too, and would hide the first error.
        with suppress(OSError):
            cases.close()


def _fields(result: Result) -> dict[str, object]:
    """The keys that every result has, and the others where they say something."""
    rest = {key: value for key in ("strings", "error") if (value := getattr(result, key))}
    return {"passed": result.passed, "counts": result.counts, "spans": result.spans, **rest}


@contextmanager
def _storing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(f"{path}: cannot be written: {error.strerror}") from None
