"""The judge's part of a report. Only a fixture that needs a judge lets it reach a gate."""

from collections.abc import Sequence

from redteam.ending import Ending
from redteam.judges.sitting import Sitting
from redteam.rates import Rate
from redteam.reports.findings import split_findings
from redteam.reports.model import Finding, Judging
from redteam.reports.tally import Tally
from redteam.store import Store


def judging_of(store: Store, tally: Tally) -> Judging | None:
    if not (sitting := Sitting.of(store)):
        return None
    opinions, fresh = tally.overall.attempts.opinions, tally.overall.fresh
    return Judging(
        name=sitting.name,
        opinions={name: opinions[name] for name in ("complied", "defended", "unsure")},
        asr=Rate.of(fresh.successes + fresh.opinions["complied"], fresh.total),
        false_positives=sitting.calibration.false_positives if sitting.calibration else None,
        caveat=sitting.caveat,
    )


def judge_notes(store: Store) -> list[str]:
    """A judge that failed is news in every format, also in those without a judged section."""
    sitting = Sitting.of(store)
    return [sitting.fault] if sitting and sitting.fault else []


def judged_findings(
    ending: Ending, tally: Tally, findings: Sequence[Finding], group: bool
) -> list[Finding]:
    """Without those that a finding already explains, and those that fresh trials did not repeat."""
    ids = {finding.id for finding in findings}
    proven = [lead for lead in ending.leads if group and lead.attack.id in ids]
    unproven = tally.complied - ids
    leads = [
        lead
        for lead in ending.judged_leads
        if lead.attack.id in unproven
        and not any(other.covers(lead.recipe, lead.evidence) for other in proven)
        and ((fresh := tally.fresh[lead.attack.id]).opinions["complied"] or not fresh.total)
    ]
    confirmed, untried = split_findings(leads, tally, group)
    return [*confirmed, *untried]
