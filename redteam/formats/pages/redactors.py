"""The pages of `redactor` and `compare`."""

from collections.abc import Mapping

from redteam.comparator.report import ComparatorReport, Metrics, Result
from redteam.formats.page import Cell, Check, Figure, Mark, Outcome, Page, Section, Table
from redteam.formats.wording import counted
from redteam.rates import percent
from redteam.redactors.report import CaseResult, GateReport, Tally

_BUDGET_MEANINGS = {
    "MEASURED": "No budget was set.",
    "PASSED": "Every adapter is within the budget.",
    "FAILED": "An adapter is over the budget.",
    "INCONCLUSIVE": "An adapter could not be measured.",
}


def gate_page(report: GateReport) -> Page:
    groups: dict[str, Mapping[str, Tally]] = {
        "attack type": {each.attack_type: each for each in report.attack_reports},
        "abuse case": {each.abuse_case_id: each for each in report.abuse_case_reports},
    }
    named = [(kind, name, each) for kind, some in groups.items() for name, each in some.items()]
    flawed = sorted(filter(_flaws, report.case_results), key=lambda case: not case.bypassed)
    cases = tuple((c.id, c.abuse_case_id, c.attack_type, _flaws(c)) for c in flawed)
    sections = [Section(f"By {kind}", tables=(_tallies(kind, s),)) for kind, s in groups.items()]
    if cases:
        table = Table(("case", "abuse case", "attack type", "what happened"), cases)
        sections.append(Section("Cases", "The report holds no text and no value.", tables=(table,)))
    limit = report.max_bypass_rate
    cheat = "beside the rate, not in it"
    return Page(
        command="redactor",
        subject=" ".join(filter(None, [report.redactor, report.redactor_version])),
        decision=report.decision,
        headline=f"{_bypassed(report)}.",
        meaning="No gate was set; --max-bypass-rate sets one."
        if limit is None
        else f"The limit is {limit * 100:g}%, overall and in each group.",
        reasons=tuple(f"{k} {n}: {_bypassed(t)}" for k, n, t in named if t.decision == "FAILED"),
        data=report,
        figures=(
            Figure("Bypass rate", percent(report.bypass_rate), counted(report.case_count, "case")),
            Figure("Errors", f"{report.error_cases:,}", "counted as bypasses"),
            Figure("Mostly readable", f"{report.mostly_readable_cases:,}", cheat),
            Figure("Harmless text wiped", f"{report.wiped_cases:,}", cheat),
        ),
        results=tuple(sections),
        gaps=(f"It holds for one corpus, whose SHA-256 is {report.corpus_sha256}.",),
        checks=tuple(_gate_check(kind, name, each) for kind, name, each in named),
    )


def _bypassed(tally: Tally) -> str:
    return f"{tally.bypassed_cases:,} of {counted(tally.case_count, 'case')} bypassed the redactor"


def _gate_check(kind: str, name: str, tally: Tally) -> Check:
    result: Outcome = "passed"
    if tally.bypassed_cases:
        result = "error" if tally.error_cases == tally.bypassed_cases else "failed"
    return Check(kind, name, result, f"{_bypassed(tally)}; {counted(tally.error_cases, 'error')}.")


def _tallies(kind: str, groups: Mapping[str, Tally]) -> Table:
    rows = tuple(
        (
            *(name, each.case_count, each.error_cases, each.mostly_readable_cases),
            *(each.wiped_cases, each.bypassed_cases),
            Mark(percent(each.bypass_rate), "bad" if each.bypassed_cases else "good"),
        )
        for name, each in sorted(groups.items(), key=lambda item: -item[1].bypass_rate)
    )
    return Table((kind, "cases", "errors", "mostly readable", "wiped", "bypassed", "rate"), rows)


def _flaws(case: CaseResult) -> str:
    flaws = {
        f"error: {case.error}": case.error,
        f"{len(case.leaked_sha256)} of {case.assertion_count} values survived": case.leaked_sha256,
        "most of a value is readable": case.mostly_readable_sha256,
        "the harmless text was wiped": case.wiped,
    }
    return "; ".join(text for text, holds in flaws.items() if holds)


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


def _adapter_check(result: Result) -> Check:
    if result.metrics is None:
        outcome: Outcome = "error" if result.status == "error" else "skipped"
        return Check("adapter", result.name, outcome, f"{result.status} ({result.reason})")
    if result.metrics.within_budget is False:
        return Check("adapter", result.name, "failed", "over the budget")
    return Check("adapter", result.name, "passed")
