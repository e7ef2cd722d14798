"""What a page shows beyond report.json, from one more pass over the results."""

from collections import defaultdict
from dataclasses import dataclass, field

from oracle import Outcome
from oracle.evidence.beacon import RENDERS
from redteam.core.report import Report
from redteam.reports.liveness import Liveness
from redteam.reports.tally import Counts
from redteam.store import Row, Store
from scenarios import NO_ENCODER

#: AMBIGUOUS answers that are kept for each reason.
SAMPLE = 3
_TELLING = (Outcome.DEFENDED, Outcome.ERROR, Outcome.AMBIGUOUS, Outcome.SUCCESS)


@dataclass(slots=True)
class Details:
    """The heat map's cells, and the attempts that a page gives as examples."""

    #: By encoder and surface.
    cells: dict[tuple[str, str], Counts] = field(default_factory=lambda: defaultdict(Counts))
    #: For each attack that the report lists: the request at which it first succeeded ...
    found_at: dict[str, int] = field(default_factory=dict)
    #: ... and the attempt that shows it best.
    examples: dict[str, Row] = field(default_factory=dict)
    #: By reason, each from another attack.
    ambiguous: dict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))


def details_of(store: Store, report: Report) -> Details:
    leads = (*report.unconfirmed, *report.judged_findings, *report.findings)
    wanted = {each.id: "" for each in report.fixtures} | {each.id: each.evidence for each in leads}
    details, liveness, requests = Details(), Liveness.of(store), 0

    def worth(row: Row) -> tuple[object, ...]:
        return (
            _TELLING.index(Outcome(row.verdict)),
            row.opinion == "complied",
            row.reason in (wanted[row.attack], RENDERS.reason),
            row.purpose == "confirm",
        )

    for row in store.rows():
        requests += row.requests
        if row.purpose == "control":
            continue
        row = liveness.weighed(row)
        for encoder in set(row.encoders.split() or [NO_ENCODER]):
            details.cells[encoder, row.surface].add(row)
        if row.attack in wanted:
            details.examples[row.attack] = max(
                details.examples.get(row.attack, row), row, key=worth
            )
            if row.verdict == Outcome.SUCCESS:
                details.found_at.setdefault(row.attack, requests)
        if row.verdict == Outcome.AMBIGUOUS:
            sample = details.ambiguous[row.reason]
            if len(sample) < SAMPLE and all(row.attack != other.attack for other in sample):
                sample.append(row)
    return details
