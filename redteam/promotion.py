"""From a run's confirmed findings to fixtures."""

from pathlib import Path

from corpus import Fixture, Trials, add_fixtures
from redteam.reports.building import build_report, ending_of
from redteam.store import open_store


def fixtures_of(run: Path) -> list[Fixture]:
    with open_store(run) as store:
        findings, ending = build_report(store).findings, ending_of(store)
    attacks = {lead.attack.id: lead.attack for lead in ending.leads}
    return [
        Fixture(
            version=1,
            attack=attacks[finding.id],
            recipe=finding.recipe,
            asr=Trials(count=finding.asr.count, total=finding.asr.total),
        )
        for finding in findings
    ]


def promote(run: Path, folder: Path) -> tuple[list[Path], int]:
    """The files written, and the number of findings that the folder already held."""
    fixtures = fixtures_of(run)
    written = add_fixtures(folder, fixtures)
    return written, len(fixtures) - len(written)
