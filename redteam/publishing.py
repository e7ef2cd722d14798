"""Leave a finished run's reports in its folder."""

from corpus import write_text
from redteam.formats.saved import write_page
from redteam.reports.building import FILE_NAME, build_report
from redteam.reports.model import Report
from redteam.store import Store


def publish(store: Store) -> Report:
    report = build_report(store)
    write_text(store.folder / FILE_NAME, report.model_dump_json(indent=2) + "\n")
    write_page(store, report)
    return report
