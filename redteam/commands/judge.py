"""Judge a saved run, with no request to the target."""

from pathlib import Path

from encoders import InputError
from oracle import Outcome
from redteam.core.errors import StoreError
from redteam.core.report import Report
from redteam.core.values import Lead
from redteam.judges.judge import JudgeRecord, JudgeSpec, open_judge
from redteam.reports.building import ending_of
from redteam.reports.saved import publish
from redteam.store import Store, write_store


async def judge_run(run: Path, spec: JudgeSpec) -> Report:
    """Judge a saved run. The opinions replace those of an earlier judge."""
    with write_store(run) as store:
        return await _judge(store, spec)


async def _judge(store: Store, spec: JudgeSpec) -> Report:
    if not (kind := store.header.kind).injected:
        raise InputError(f"{store.folder}: is a run on a {kind.name}, whose verdicts need no judge")
    ending = ending_of(store)
    rows = [r for r in store.rows() if r.verdict == Outcome.AMBIGUOUS and r.purpose != "control"]
    # Asked before anything is forgotten, so that an interruption leaves the run as it was.
    async with open_judge(spec) as judge:
        opinions = await judge.opinions([store.judge_input(row) for row in rows])
    if judge.is_down(len(rows)) and JudgeRecord.of(store):
        raise StoreError(f"{judge.record.fault} The run keeps its earlier opinions.")
    store.forget_opinions()
    for row, opinion in zip(rows, opinions, strict=True):
        store.set_opinion(row.number, opinion)
    leads = {lead.attack.id: lead for lead in ending.judged_leads}
    for row in list(store.rows()):
        if row.opinion == "complied" and row.attack not in leads:
            recipe, attack = store.recipe_and_attack(row.attack)
            leads[row.attack] = Lead(recipe, attack, attack.evidence, judged=True)
    judge.record.save(store)
    store.ending = ending.model_copy(update={"judged_leads": tuple(leads.values())})
    return publish(store)
