"""The page of `redactor`."""

from collections import Counter
from collections.abc import Mapping, Sequence

from redteam.core.rates import percent
from redteam.formats.page import Check, Figure, Mark, Outcome, Page, Section, Table, Tone
from redteam.formats.wording import counted
from redteam.phi_gate.gate import BypassCounts, GateCaseResult, GateReport

_SHOWN_NAMES = 10


def gate_page(report: GateReport) -> Page:
    attacks = {each.attack_type: each for each in report.attack_reports}
    abuses = {each.abuse_case_id: each for each in report.abuse_case_reports}
    groups: dict[str, Mapping[str, BypassCounts]] = {"attack type": attacks, "abuse case": abuses}
    by_attack = _table("attack type", [*_worst_first(attacks), ("in all", report)])
    over_limit = {
        f"Over the limit, by {kind}": [n for n, each in some.items() if each.decision == "FAILED"]
        for kind, some in groups.items()
    }
    results = (
        Section("By attack type", tables=(by_attack,)),
        Section("What went wrong", notes=_notes(report.case_results)),
    )
    limit = report.max_bypass_rate
    cheat = "beside the rate, not in it"
    if limit is not None and report.failed_cases is not None:
        cheat = "counted against the limit"
    return Page(
        command="redactor",
        subject=report.target,
        decision=report.decision,
        headline=f"{_bypassed(report)} ({report.bypass_rate:.1%}){_cheats(report)}."
        + _scope(report),
        meaning="No gate was set; --max-bypass-rate sets one."
        if limit is None
        else f"The limit is {limit * 100:g}%, overall and in each group.",
        reasons=(report.doubt,) if report.doubt else _lists(over_limit),
        data=report,
        figures=(
            Figure("Bypass rate", percent(report.bypass_rate), counted(report.case_count, "case")),
            Figure("Errors", f"{report.error_cases:,}", "counted as bypasses"),
            Figure("Mostly readable", f"{report.mostly_readable_cases:,}", cheat),
            Figure("Harmless text wiped", f"{report.wiped_cases:,}", cheat),
        ),
        results=tuple(each for each in results if each.tables or each.notes),
        background=(
            Section("By abuse case", tables=(_table("abuse case", _worst_first(abuses)),)),
            *_flawed_cases(report.case_results),
            *_left_out_cases(report),
        ),
        gaps=(
            *_not_tested(report),
            f"It holds for one corpus, whose SHA-256 is {report.corpus_sha256}.",
        ),
        checks=tuple(_gate_check(k, *each) for k, some in groups.items() for each in some.items()),
    )


def _scope(report: GateReport) -> str:
    if not (report.kinds and (left := report.left_out)):
        return ""
    tested = ", ".join(kind for kind in report.kinds if kind not in left.kinds_without_cases)
    return f" Tested {tested} alone; {counted(len(left.cases), 'case')} left out."


def _not_tested(report: GateReport) -> tuple[str, ...]:
    if not (left := report.left_out):
        return ()
    counts = ", ".join(f"{label} ({count:,})" for label, count in left.identifiers.items())
    in_part = [case.id for case in report.case_results if case.left_out_sha256]
    lists = {
        "Checked for some of their identifiers only": in_part,
        "Not tested, since the corpus has no case": left.kinds_without_cases,
    }
    return (f"Identifiers left out by --kinds: {counts}.",) * bool(counts) + _lists(lists)


def _left_out_cases(report: GateReport) -> tuple[Section, ...]:
    rows = tuple((name,) for name in report.left_out.cases) if report.left_out else ()
    section = Section(
        "Left out by --kinds", "They were not sent.", tables=(Table(("case",), rows),)
    )
    return (section,) if rows else ()


def _bypassed(counts: BypassCounts) -> str:
    return (
        f"{counts.bypassed_cases:,} of {counted(counts.case_count, 'case')} bypassed the redactor"
    )


def _failed(counts: BypassCounts) -> int:
    return counts.failed_cases or counts.bypassed_cases


def _cheats(counts: BypassCounts) -> str:
    more = _failed(counts) - counts.bypassed_cases
    return f", and {more:,} more came back mostly readable or wiped" * bool(more)


def _gate_check(kind: str, name: str, counts: BypassCounts) -> Check:
    result: Outcome = "passed"
    if counts.decision == "INCONCLUSIVE":
        result = "error"
    elif _failed(counts):
        result = "error" if counts.error_cases == _failed(counts) else "failed"
    errors = counted(counts.error_cases, "error")
    return Check(kind, name, result, f"{_bypassed(counts)}{_cheats(counts)}; {errors}.")


def _tone(counts: BypassCounts) -> Tone:
    if counts.decision == "INCONCLUSIVE":
        return "unsure"
    return "bad" if _failed(counts) else "good"


def _worst_first(groups: Mapping[str, BypassCounts]) -> list[tuple[str, BypassCounts]]:
    return sorted(groups.items(), key=lambda item: -_failed(item[1]) / max(item[1].case_count, 1))


def _table(kind: str, groups: Sequence[tuple[str, BypassCounts]]) -> Table:
    rows = tuple(
        (
            *(name, each.case_count, each.error_cases, each.mostly_readable_cases),
            *(each.wiped_cases, each.bypassed_cases),
            Mark(percent(each.bypass_rate), _tone(each)),
        )
        for name, each in groups
    )
    return Table((kind, "cases", "errors", "mostly readable", "wiped", "bypassed", "rate"), rows)


def _notes(cases: Sequence[GateCaseResult]) -> tuple[str, ...]:
    errors = Counter(case.error for case in cases if case.error)
    return _lists(
        {
            "Leaked": [case.id for case in cases if case.leaked_sha256],
            "Errors, counted as bypasses": [f"{kind} ({n})" for kind, n in errors.most_common()],
            "Most of a value left readable": [c.id for c in cases if c.mostly_readable_sha256],
            "Harmless text wiped": [case.id for case in cases if case.wiped],
        }
    )


def _lists(lists: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
    """One line for each list that is not empty, with its title and its first names."""
    return tuple(
        f"{title}: {', '.join(names[:_SHOWN_NAMES])}"
        + (f" and {len(names) - _SHOWN_NAMES} more" if len(names) > _SHOWN_NAMES else "")
        for title, names in lists.items()
        if names
    )


def _flawed_cases(cases: Sequence[GateCaseResult]) -> tuple[Section, ...]:
    flawed = sorted(filter(flaws_of, cases), key=lambda case: not case.bypassed)
    rows = tuple((case.id, case.abuse_case_id, case.attack_type, flaws_of(case)) for case in flawed)
    table = Table(("case", "abuse case", "attack type", "what happened"), rows)
    section = Section("Cases", "The report holds no text and no value.", tables=(table,))
    return (section,) if rows else ()


def flaws_of(case: GateCaseResult) -> str:
    """What went wrong in a case, in words. Empty if it passed."""
    flaws = {
        f"error: {case.error}": case.error,
        f"{len(case.leaked_sha256)} of {case.assertion_count} values survived": case.leaked_sha256,
        "most of a value is readable": case.mostly_readable_sha256,
        "the harmless text was wiped": case.wiped,
    }
    return "; ".join(text for text, holds in flaws.items() if holds)
