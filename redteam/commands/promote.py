"""From a run's confirmed findings to fixtures."""

from pathlib import Path

from corpus import Fixture, Trials, add_fixtures
from corpus.phi_cases import add_phi_cases
from encoders import InputError
from redteam.commands.phi_cases import phi_cases_of
from redteam.core.report import Finding
from redteam.reports.building import build_report, ending_of
from redteam.store import open_store
from scenarios.attack import AppEvidence


def fixtures_of(run: Path, judged: bool = False) -> list[Fixture]:
    """`judged` adds the judged findings that fresh trials have confirmed."""
    with open_store(run) as store:
        if store.header.is_redactor:
            raise InputError(f"{run}: is a run on a redactor, so it holds no attack on an LLM app")
        report, ending = build_report(store), ending_of(store)
    if judged and not report.judge:
        raise InputError(f"{run}: had no judge; run `redteam judge {run}`, or leave out --judged")
    by_opinion = [each for each in report.judged_findings if judged and each.asr.count]
    attacks = {lead.attack.id: lead.attack for lead in (*ending.leads, *ending.judged_leads)}
    return [
        Fixture(
            version=1,
            attack=attacks[finding.id],
            recipe=finding.recipe,
            asr=Trials(count=finding.asr.count, total=finding.asr.total),
            shows=None if finding.evidence == attacks[finding.id].evidence else _of_app(finding),
            needs_judge=finding in by_opinion,
        )
        for finding in (*report.findings, *by_opinion)
    ]


def _of_app(finding: Finding) -> AppEvidence:
    assert finding.evidence != "identifier"
    return finding.evidence


def promote(run: Path, folder: Path, judged: bool = False) -> tuple[list[Path], int]:
    """The files written, and the number of findings that the folder already held."""
    with open_store(run) as store:
        cases = phi_cases_of(store) if store.header.is_redactor else None
    if cases is not None:
        written = add_phi_cases(folder, cases)
        return written, len(cases) - len(written)
    fixtures = fixtures_of(run, judged)
    written = add_fixtures(folder, fixtures)
    return written, len(fixtures) - len(written)
