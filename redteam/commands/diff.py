"""`redteam diff`: two runs, two reports of `redactor`, or two of `audit`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from encoders import InputError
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
_ADVICE = "give two run folders, two reports of redactor, or two of audit"


def diff_saved(earlier: Path, later: Path) -> Page:
    places = (earlier, later)
    if not any(map(_is_report_file, places)):
        return diff_page(diff_runs(earlier, later))
    old, new = (
        None if _is_run(place) or place.is_dir() else read_report(place) for place in places
    )
    if old and new and old.command == new.command and old.command in _COMPARISONS:
        return case_diff_page(_COMPARISONS[old.command](old, new).diff())
    first, second = (f"a report of {each.command}" if each else "a folder" for each in (old, new))
    raise InputError(f"{earlier} is {first}, and {later} is {second}; {_ADVICE}")


def _is_run(place: Path) -> bool:
    folder = place.parent if place.name in (STORE_FILE, REPORT_FILE) else place
    return (folder / STORE_FILE).is_file()


def _is_report_file(place: Path) -> bool:
    return not (_is_run(place) or place.is_dir()) and (place.exists() or place.suffix == ".json")
