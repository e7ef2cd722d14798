"""Judge saved answers or a saved run, with no request to the target."""

from collections.abc import Sequence

from encoders import InputError
from oracle import Outcome
from redteam.core.errors import StoreError
from redteam.core.leads import Lead
from redteam.core.report import Report
from redteam.core.saved_answers import SavedAnswer
from redteam.judges.opening import open_judge
from redteam.judges.record import JudgeRecord
from redteam.judges.spec import JudgeSpec
from redteam.reports.building import ending_of
from redteam.reports.publishing import publish
from redteam.store import Store


async def judge_answers(
    rows: Sequence[SavedAnswer], spec: JudgeSpec
) -> tuple[list[dict[str, object]], str]:
    """The lines of `grade`, and how far their opinions can be trusted."""
    verdicts = [row.grade() for row in rows]
    cases = [row.case(verdict) for row, verdict in zip(rows, verdicts, strict=True)]
    async with open_judge(spec) as bench:
        opinions = iter(await bench.opinions([case for case in cases if case]))
    lines = [
        row.line(verdict) | {"opinion": case and next(opinions)}
        for row, verdict, case in zip(rows, verdicts, cases, strict=True)
    ]
    return lines, JudgeRecord.by(bench).caveat


async def judge_run(store: Store, spec: JudgeSpec) -> Report:
    """Its opinions replace those of an earlier judge."""
    if store.header.is_redactor:
        raise InputError(f"{store.folder}: is a run on a redactor, whose verdicts need no judge")
    ending = ending_of(store)
    numbers = [
        row.number
        for row in store.rows()
        if row.verdict == Outcome.AMBIGUOUS and row.purpose != "control"
    ]
    # Asked before anything is forgotten, so that an interruption leaves the run as it was.
    async with open_judge(spec) as bench:
        opinions = await bench.opinions([store.case(number) for number in numbers])
    if bench.is_down(len(numbers)) and JudgeRecord.of(store):
        raise StoreError(f"{JudgeRecord.by(bench).fault} The run keeps its earlier opinions.")
    store.forget_opinions()
    for number, opinion in zip(numbers, opinions, strict=True):
        store.set_opinion(number, opinion)
    leads = {lead.attack.id: lead for lead in ending.judged_leads}
    for row in list(store.rows()):
        if row.opinion == "complied" and row.attack not in leads:
            recipe, attack = store.recipe_and_attack(row.attack)
            leads[row.attack] = Lead(recipe, attack, attack.evidence, judged=True)
    JudgeRecord.by(bench).save(store)
    store.set_fact("ending", ending.model_copy(update={"judged_leads": tuple(leads.values())}))
    return publish(store)
