"""Write a report whose cases are too many to hold. No reader ever sees half of one."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from corpus.text_files import check_output, write_text
from encoders import InputError
from redteam.audit.report import AuditReport
from redteam.core.errors import StoreError
from redteam.core.privacy.values import CriterionResult


class ReportFile:
    """Collects the cases in a temporary file, and writes the report with them at the end."""

    def __init__(self, path: Path, cases: IO[str]) -> None:
        self._path, self._cases = path, cases
        self._separator = "\n    "

    def add(self, case_id: str | int, results: Mapping[str, CriterionResult]) -> None:
        fields = {name: _fields(result) for name, result in results.items()}
        with _storing(self._path):
            self._cases.write(self._separator + json.dumps({"id": case_id, "results": fields}))
        self._separator = ",\n    "

    def finish(self, report: AuditReport) -> None:
        head = json.dumps(report.model_dump(exclude={"cases"}), indent=2).removesuffix("\n}")
        with _storing(self._path):
            self._cases.seek(0)
        try:
            write_text(self._path, chain([f'{head},\n  "cases": ['], self._cases, ["\n  ]\n}\n"]))
        except InputError as error:
            # That is no bad input: the work was done, and requests may have been sent.
            raise StoreError(str(error)) from None


@contextmanager
def open_report(path: Path, inputs: Iterable[Path]) -> Iterator[ReportFile]:
    check_output(path, inputs)
    with _storing(path):
        cases = TemporaryFile("w+", encoding="ascii", dir=path.parent)  # noqa: SIM115
    try:
        yield ReportFile(path, cases)
    finally:
        # On a full disk closing fails too, and would hide the first error.
        with suppress(OSError):
            cases.close()


def _fields(result: CriterionResult) -> dict[str, object]:
    """The keys that every result has, and the others where they say something."""
    rest = {key: value for key in ("strings", "error") if (value := getattr(result, key))}
    return {"passed": result.passed, "counts": result.counts, "spans": result.spans, **rest}


@contextmanager
def _storing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(f"{path}: cannot be written: {error.strerror}") from None
