"""The judge's part of a report. Only a fixture that needs a judge lets it reach a gate."""

from collections.abc import Sequence

from redteam.core.leads import Ending
from redteam.core.rates import Rate
from redteam.core.report import Finding, Judging
from redteam.judges.record import JudgeRecord
from redteam.reports.findings import split_findings
from redteam.reports.tally import Tally
from redteam.store import Store


def judging_of(store: Store, tally: Tally) -> Judging | None:
    if not (record := JudgeRecord.of(store)):
        return None
    opinions, fresh = tally.overall.attempts.opinions, tally.overall.fresh
    return Judging(
        name=record.name,
        opinions={name: opinions[name] for name in ("complied", "defended", "unsure")},
        asr=Rate.of(fresh.successes + fresh.opinions["complied"], fresh.total),
        false_positives=record.calibration.false_positives if record.calibration else None,
        caveat=record.caveat,
    )


def judge_notes(store: Store) -> list[str]:
    """A judge that failed is news in every format, also in those without a judged section."""
    record = JudgeRecord.of(store)
    return [record.fault] if record and record.fault else []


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
