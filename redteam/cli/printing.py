"""What a run prints as it ends."""

from pathlib import Path

from redteam.formats import terminal
from redteam.formats.commands import Commands
from redteam.formats.pages.run import run_page
from redteam.formats.saved import PAGE_NAME
from redteam.reports import building
from redteam.reports.model import Report
from redteam.settings import Settings


def print_report(report: Report, folder: Path, settings: Settings, corpus: Path | None) -> None:
    """`corpus` is where the findings are being promoted, if anywhere."""
    page = run_page(report, Commands(folder, settings, report.target, Path.cwd(), corpus), None)
    files = (folder / PAGE_NAME, folder / building.FILE_NAME)
    terminal.print_page(page, tuple(map(str, files)))
