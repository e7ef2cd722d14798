"""`redteam diff`: two runs, two reports of `redactor`, or two of `audit`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from encoders import InputError
from redteam.core.report import Report
from redteam.core.run_folder import REPORT_FILE, STORE_FILE
from redteam.formats.page import Page
from redteam.reports.case_diff.audit import AuditComparison
from redteam.reports.case_diff.changes import Comparison
from redteam.reports.case_diff.redactor import GateComparison
from redteam.reports.diff import diff_runs
from redteam.reports.pages.case_diff import case_diff_page
from redteam.reports.pages.diff import diff_page
from redteam.reports.report_files import read_report

#: By the reports' `command`.
_COMPARISONS: dict[str, Callable[[Any, Any], Comparison[Any]]] = {
    "redactor": GateComparison,
    "audit": AuditComparison,
}
_ADVICE = "give two runs, two reports of redactor, or two of audit"


def diff_saved(earlier: Path, later: Path) -> Page:
    old, new = (read_report(each) if _is_report_file(each) else each for each in (earlier, later))
    if isinstance(old, Path | Report) and isinstance(new, Path | Report):
        return diff_page(diff_runs(old, new))
    kinds = ["a folder" if isinstance(r, Path) else f"a report of {r.command}" for r in (old, new)]
    if not isinstance(old, Path) and kinds[0] == kinds[1] and old.command in _COMPARISONS:
        return case_diff_page(_COMPARISONS[old.command](old, new).diff())
    raise InputError(f"{earlier} is {kinds[0]}, and {later} is {kinds[1]}; {_ADVICE}")


def _is_report_file(place: Path) -> bool:
    """A run's report beside its store stands for the run."""
    folder = place.parent if place.name in (STORE_FILE, REPORT_FILE) else place
    is_run = place.is_dir() or (folder / STORE_FILE).is_file()
    return not is_run and (place.exists() or place.suffix == ".json")
