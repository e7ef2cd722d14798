"""Leave a finished run's reports in its folder."""

from corpus import write_text
from redteam.core.report import Report
from redteam.core.run_folder import REPORT_FILE
from redteam.reports.building import build_report
from redteam.reports.saved import write_page
from redteam.store import Store


def publish(store: Store) -> Report:
    report = build_report(store)
    write_text(store.folder / REPORT_FILE, report.model_dump_json(indent=2) + "\n")
    write_page(store, report)
    return report
