"""From a run's confirmed findings to the entries of a corpus: fixtures, or a redactor's cases."""

from corpus.fixtures import Fixture, Trials
from corpus.phi_cases import PhiCase, Protected
from encoders import InputError
from oracle import Outcome
from oracle.evidence.identifier import MATCH
from redteam.core.values import Lead
from redteam.redactors.labels import common_label
from redteam.reports.building import build_report, ending_of
from redteam.store import Store
from scenarios.disguises import DISGUISES
from scenarios.redaction import identifier_in


def fixtures_of(store: Store, judged: bool) -> list[Fixture]:
    """`judged` adds the judged findings that fresh trials have confirmed."""
    run, report, ending = store.folder, build_report(store), ending_of(store)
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
            cause=finding.cause,
            shows=None if finding.evidence == attacks[finding.id].evidence else finding.evidence,
            needs_judge=finding in by_opinion,
            found_on="demo" if report.simulated else None,
        )
        for finding in (*report.findings, *by_opinion)
    ]


def phi_cases_of(store: Store, _: bool) -> list[PhiCase]:
    """One for each kind that a finding's disguise got through, since a fix may mend only one."""
    ids = {finding.id for finding in build_report(store).findings}
    leads = {lead.attack.id: lead for lead in ending_of(store).leads}
    found = [leads[name] for name in ids]
    numbers = {row.attack: row.number for row in store.rows() if row.verdict == Outcome.SUCCESS}
    return [
        _case(store, lead, numbers[name])
        for name, lead in sorted(leads.items())
        if lead.minimal or name in ids
        if any(each.covers(lead.recipe, lead.evidence) for each in found)
    ]


def _case(store: Store, lead: Lead, number: int) -> PhiCase:
    """The very text that got through, so the gate fails on it for as long as the hole is open."""
    stored, disguises = store.exchange(number), lead.attack.encoders
    assert stored
    text = stored.exchange.sent[-1]
    value = identifier_in(text, lead.attack)
    return PhiCase(
        id=lead.attack.id,
        abuse_case_id=DISGUISES[disguises[0]].abuse_case,
        attack_type=".".join(disguises),
        synthetic=True,
        text=text,
        expected_protected=(
            Protected(label=common_label(lead.recipe.goal), value=value, match=MATCH),
        ),
    )
