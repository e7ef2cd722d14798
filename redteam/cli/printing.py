"""What a run prints as it ends."""

from pathlib import Path

from redteam.core.report import Report
from redteam.core.run_folder import PAGE_FILE, REPORT_FILE
from redteam.core.settings import Settings
from redteam.formats import terminal
from redteam.reports.next_steps import Commands
from redteam.reports.pages.run import run_page


def print_report(report: Report, folder: Path, settings: Settings, corpus: Path | None) -> None:
    """`corpus` is where the findings are being promoted, if anywhere."""
    page = run_page(report, Commands(folder, settings, report.target, Path.cwd(), corpus), None)
    files = (folder / PAGE_FILE, folder / REPORT_FILE)
    terminal.print_page(page, tuple(map(str, files)))
