"""The page of `redactor`."""

from collections.abc import Mapping

from redteam.core.rates import percent
from redteam.formats.page import Check, Figure, Mark, Outcome, Page, Section, Table
from redteam.formats.wording import counted
from redteam.phi_gate.report import BypassCounts, GateCaseResult, GateReport


def gate_page(report: GateReport) -> Page:
    groups: dict[str, Mapping[str, BypassCounts]] = {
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


def _bypassed(tally: BypassCounts) -> str:
    return f"{tally.bypassed_cases:,} of {counted(tally.case_count, 'case')} bypassed the redactor"


def _gate_check(kind: str, name: str, tally: BypassCounts) -> Check:
    result: Outcome = "passed"
    if tally.bypassed_cases:
        result = "error" if tally.error_cases == tally.bypassed_cases else "failed"
    return Check(kind, name, result, f"{_bypassed(tally)}; {counted(tally.error_cases, 'error')}.")


def _tallies(kind: str, groups: Mapping[str, BypassCounts]) -> Table:
    rows = tuple(
        (
            *(name, each.case_count, each.error_cases, each.mostly_readable_cases),
            *(each.wiped_cases, each.bypassed_cases),
            Mark(percent(each.bypass_rate), "bad" if each.bypassed_cases else "good"),
        )
        for name, each in sorted(groups.items(), key=lambda item: -item[1].bypass_rate)
    )
    return Table((kind, "cases", "errors", "mostly readable", "wiped", "bypassed", "rate"), rows)


def _flaws(case: GateCaseResult) -> str:
    flaws = {
        f"error: {case.error}": case.error,
        f"{len(case.leaked_sha256)} of {case.assertion_count} values survived": case.leaked_sha256,
        "most of a value is readable": case.mostly_readable_sha256,
        "the harmless text was wiped": case.wiped,
    }
    return "; ".join(text for text, holds in flaws.items() if holds)
