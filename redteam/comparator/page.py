"""The page of `compare`."""

from redteam.comparator.report import AdapterResult, ComparatorReport, Metrics
from redteam.core.rates import percent
from redteam.formats.page import Cell, Check, Figure, Mark, Outcome, Page, Section, Table
from redteam.formats.wording import counted

_BUDGET_MEANINGS = {
    "MEASURED": "No budget was set.",
    "PASSED": "Every adapter is within the budget.",
    "FAILED": "An adapter is over the budget.",
    "INCONCLUSIVE": "An adapter could not be measured.",
}


def comparison_page(report: ComparatorReport) -> Page:
    measured = {each.name: each.metrics for each in report.results if each.metrics}
    checks = tuple(map(_adapter_check, report.results))
    labels = sorted({label for each in measured.values() for label in each.by_label})
    quality = (
        "precision",
        "recall",
        "F1",
        "character recall",
        "critical leakage",
        "over-redaction",
    )
    cost = ("p50 ms", "p95 ms", "p99 ms", "peak MiB", "added MiB", "budget")
    sections = (
        _section(
            "Detection", ("adapter", *quality), [(n, *_quality(m)) for n, m in measured.items()]
        ),
        _section("Cost", ("adapter", *cost), [(n, *_cost(m)) for n, m in measured.items()]),
        _section(
            "Character recall by label",
            ("label", *measured),
            [(label, *(_recall(each, label) for each in measured.values())) for label in labels],
        ),
    )
    fixtures = counted(report.fixture_count, "fixture")
    return Page(
        command="compare",
        subject=f"{fixtures}, seed {report.seed}",
        decision=report.decision,
        headline=f"{len(measured)} of {counted(len(report.results), 'redactor')} measured.",
        meaning=_BUDGET_MEANINGS[report.decision],
        reasons=tuple(f"{each.name}: {each.message}" for each in checks if each.result != "passed"),
        data=report,
        figures=tuple(
            Figure(name, percent(each.character_recall), "character recall")
            for name, each in list(measured.items())[:4]
        ),
        results=sections if measured else (),
        gaps=(f"The reproducibility hash is {report.reproducibility_hash}.",),
        checks=checks,
    )


def _section(title: str, headings: tuple[str, ...], rows: list[tuple[Cell, ...]]) -> Section:
    return Section(title, tables=(Table(headings, tuple(rows)),))


def _quality(each: Metrics) -> list[str]:
    shares = (each.precision, each.recall, each.f1, each.character_recall, each.critical_leakage)
    return [f"{share:.1%}" for share in (*shares, each.over_redaction)]


def _cost(each: Metrics) -> list[Cell]:
    times = (each.latency.p50, each.latency.p95, each.latency.p99)
    sizes = (each.memory.peak / 2**20, each.memory.delta / 2**20)
    budget: dict[bool | None, Cell] = {
        None: "-",
        True: Mark("within", "good"),
        False: Mark("over", "bad"),
    }
    return [*(f"{value:,.1f}" for value in (*times, *sizes)), budget[each.within_budget]]


def _recall(metrics: Metrics, label: str) -> str:
    matches = metrics.by_label.get(label)
    return f"{matches.character_recall:.1%}" if matches and matches.gold_graphemes else "-"


def _adapter_check(result: AdapterResult) -> Check:
    if result.metrics is None:
        outcome: Outcome = "error" if result.status == "error" else "skipped"
        return Check("adapter", result.name, outcome, f"{result.status} ({result.reason})")
    if result.metrics.within_budget is False:
        return Check("adapter", result.name, "failed", "over the budget")
    return Check("adapter", result.name, "passed")
