"""Between a run's folder, or a JSON report, and its page."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from corpus.text_files import write_text
from encoders import InputError
from redteam.audit.page import audit_page
from redteam.audit.report import AuditReport
from redteam.comparator.page import comparison_page
from redteam.comparator.report import ComparatorReport
from redteam.core.report import Report
from redteam.core.run_folder import PAGE_FILE, REPORT_FILE, STORE_FILE
from redteam.formats import html, terminal
from redteam.formats.page import Card, Page
from redteam.judges.judge import JudgeRecord
from redteam.phi_gate.gate import GateReport
from redteam.phi_gate.page import gate_page
from redteam.reports.building import build_report
from redteam.reports.masking import Mask
from redteam.reports.next_steps import Commands
from redteam.reports.pages.cards import Cards, RunDetails
from redteam.reports.pages.fixtures import fixture_summary
from redteam.reports.pages.run import FINDINGS, run_page
from redteam.reports.report_files import FileReport, read_report
from redteam.reports.tally import details_of
from redteam.reports.transcripts import Transcripts
from redteam.store import Store, read_store

_ALONE = (
    "This was made from the JSON report alone. The attacks' text, the transcripts and the commands "
    "that reproduce or promote a finding need the run's folder."
)


def _page_without_folder(report: Report) -> Page:
    page = run_page(report, None, None)
    return replace(page, gaps=(*page.gaps, _ALONE))


_PAGES: dict[type[FileReport], Callable[[Any], Page]] = {
    Report: _page_without_folder,
    AuditReport: audit_page,
    GateReport: gate_page,
    ComparatorReport: comparison_page,
}


def publish(store: Store) -> Report:
    """Leave report.json and report.html, without transcripts, in a finished run's folder."""
    report = build_report(store)
    write_text(store.folder / REPORT_FILE, report.model_dump_json(indent=2) + "\n")
    page = run_page(report, _commands(store), _record(store, report, include_text=False))
    write_text(store.folder / PAGE_FILE, html.render(page))
    return report


def print_run(report: Report, run: Path, corpus: Path | None = None) -> None:
    """What a run prints as it ends. `corpus` is where its findings are being promoted."""
    with read_store(run) as store:
        commands = replace(_commands(store), corpus=corpus)
    files = (str(commands.folder / name) for name in (PAGE_FILE, REPORT_FILE))
    page = run_page(report, commands, None)
    # The causes list every finding, and report.html has each in full, and the tables of rates.
    results = tuple(each for each in page.results if each.title != FINDINGS)
    background = tuple(each for each in page.background if each.title != report.kind.groups_title)
    terminal.print_page(replace(page, results=results, background=background), tuple(files))


def load_page(place: Path, include_text: bool) -> Page:
    if file := _lone_report(place):
        if include_text:
            raise InputError(
                f"--include-text: {file} holds no text; only a run folder does, in its {STORE_FILE}"
            )
        saved = read_report(file)
        return _PAGES[type(saved)](saved)
    with read_store(place) as store:
        report = build_report(store)
        return run_page(report, _commands(store), _record(store, report, include_text))


def _lone_report(place: Path) -> Path | None:
    """The JSON report that `place` is or holds, unless its run's store lies beside it."""
    file = place / REPORT_FILE if place.is_dir() else place
    has_store = file.name in (REPORT_FILE, STORE_FILE) and file.with_name(STORE_FILE).exists()
    return file if file.is_file() and not has_store else None


def load_card(run: Path, name: str) -> Card:
    """With its transcript. `name` is the id of a finding or a fixture, or its start."""
    with read_store(run) as store:
        report = build_report(store)
        cards = Cards(report, _commands(store), _record(store, report, include_text=True))
        rate = store.header.kind.terms.rate
        makers: dict[str, Callable[[], Card]] = {
            **{
                f.id: partial(cards.of_fixture, f, fixture_summary(f, rate))
                for f in report.fixtures
            },
            **{f.id: partial(cards.of, f) for f in report.unconfirmed},
            **{f.id: partial(cards.of, f, judged=True) for f in report.judged_findings},
            **{f.id: partial(cards.of, f) for f in report.findings},
        }
        start = name.strip().lower().removesuffix(".yaml")
        found = [each for each in makers if each.startswith(start)]
        if len(found) == 1:
            return makers[found[0]]()
    if found:
        raise InputError(f"{run}: {len(found)} ids begin with {name!r}: {', '.join(found[:5])}")
    raise InputError(f"{run}: has no finding {name!r}; `redteam report {run}` lists them")


def _commands(store: Store) -> Commands:
    header, record = store.header, JudgeRecord.of(store)
    # The run may have been judged afterwards.
    judge = record.model_dump(include={"judge", "judge_model"}) if record else {}
    settings = header.settings.model_copy(update=judge)
    return Commands(store.folder, settings, header.target, header.kind, Path(header.inputs.folder))


def _record(store: Store, report: Report, include_text: bool) -> RunDetails:
    mask = Mask.of(store)
    transcripts = Transcripts(store, mask, report.privacy) if include_text else None
    return RunDetails(store, details_of(store, report), mask, transcripts)
