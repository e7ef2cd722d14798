"""An audit in a few plain lines."""

from collections.abc import Iterator

from redteam.audit.report import AuditReport


def summary_lines(report: AuditReport) -> Iterator[str]:
    if report.target:
        simulated = " (simulated)" * report.simulated
        yield f"Target: {report.target}{simulated}, {report.requests} requests"
    for name, passes in report.metrics.items():
        criterion = report.criteria[name]
        parts = [f"{name}: {passes.count} of {passes.total} passed"]
        for label, counts in (("found", criterion.counts), ("errors", criterion.error_reasons)):
            if counts:
                parts.append(f"{label}: " + ", ".join(f"{n} {key}" for key, n in counts.items()))
        yield "; ".join(parts)
    for rule in report.rules:
        yield f"Rule {rule.id}: {rule.decision}: {rule.message}"
    for note in report.notes:
        yield f"Note: {note}"
    of_rules = {f"{rule.id}: {rule.message}" for rule in report.rules}
    yield ": ".join(
        [report.decision, *[each for each in report.reasons if each not in of_rules][:1]]
    )
