"""A gate's report as a few plain lines."""

from collections import Counter

from redteam.phi_gate.report import BypassCounts, GateReport

_SHOWN_IDS = 10
_COLUMNS = ("cases", "bypassed", "errors", "mostly readable", "wiped")


def summarize(report: GateReport) -> str:
    width = max(len(name) for name in ("attack type", *_by_attack(report)))
    version = f" ({report.redactor_version})" if report.redactor_version else ""
    lines = [f"{report.redactor}{version}", "", "  ".join(["attack type".ljust(width), *_COLUMNS])]
    for name, group in (*_by_attack(report).items(), ("in all", report)):
        cells = zip(_counts(group), _COLUMNS, strict=True)
        lines.append("  ".join([name.ljust(width), *(f"{n:>{len(head)}}" for n, head in cells)]))
    return "\n".join([*lines, "", *_remarks(report), _decision(report)])


def _by_attack(report: GateReport) -> dict[str, BypassCounts]:
    return {group.attack_type: group for group in report.attack_reports}


def _counts(group: BypassCounts) -> tuple[int, ...]:
    cheats = group.mostly_readable_cases, group.wiped_cases
    return group.case_count, group.bypassed_cases, group.error_cases, *cheats


def _remarks(report: GateReport) -> list[str]:
    results = report.case_results
    errors = Counter(result.error for result in results if result.error)
    groups = (
        *_by_attack(report).items(),
        *((g.abuse_case_id, g) for g in report.abuse_case_reports),
    )
    lists = {
        "Leaked": [result.id for result in results if result.leaked_sha256],
        "Errors, counted as bypasses": [f"{kind} ({n})" for kind, n in errors.most_common()],
        "Most of a value left readable": [r.id for r in results if r.mostly_readable_sha256],
        "Harmless text wiped": [result.id for result in results if result.wiped],
        "Over the limit": [name for name, group in groups if group.decision == "FAILED"],
    }
    return [
        f"{title}: {', '.join(names[:_SHOWN_IDS])}"
        + (f" and {len(names) - _SHOWN_IDS} more" if len(names) > _SHOWN_IDS else "")
        for title, names in lists.items()
        if names
    ]


def _decision(report: GateReport) -> str:
    limit = report.max_bypass_rate
    return (
        f"{report.decision}: {report.bypassed_cases} of {report.case_count} cases bypassed "
        f"({report.bypass_rate:.1%}); "
    ) + (
        "set --max-bypass-rate to make this a gate"
        if limit is None
        else f"the limit is {limit * 100:g}%, overall and in each group"
    )
