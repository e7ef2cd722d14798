"""A comparison as Markdown, and as a few plain lines."""

from collections.abc import Sequence

from redteam.comparator.report import AdapterResult, ComparatorReport, Matches, Metrics

_MIB = 1024 * 1024
_NOTICE = "This report is evidence about these fixtures. It is not a certification."
_MATCHES = ("precision", "recall", "F1", "character recall")
_BUDGET = {True: "within", False: "over", None: "-"}

_Rows = Sequence[Sequence[object]]


def markdown(report: ComparatorReport) -> str:
    measured = [(f"`{each.name}`", each.metrics) for each in report.results if each.metrics]
    parts = [
        "# Redactor comparison",
        f"{_decision(report)} {_NOTICE}",
        f"- Generated at: {report.generated_at}\n"
        f"- Seed: {report.seed}\n"
        f"- Reproducibility hash: `{report.reproducibility_hash}`\n"
        f"- Fixtures' SHA-256: `{report.fixtures_sha256}`\n"
        f"- Critical labels: {', '.join(map(_code, report.critical_labels)) or 'none'}",
        _table(("adapter", "status", "version", "model", "device"), [*map(_about, report.results)]),
    ]
    if measured:
        parts += [
            "## Accuracy",
            _table(
                ("adapter", *_MATCHES, "critical leakage", "over-redaction"),
                [(name, *_matches(metrics), *_leaks(metrics)) for name, metrics in measured],
            ),
            "## Cost",
            _table(
                (
                    *("adapter", "p50 ms", "p95 ms", "p99 ms"),
                    *("baseline MiB", "peak MiB", "delta MiB", "budget"),
                ),
                [(name, *_cost(metrics)) for name, metrics in measured],
            ),
        ]
    by_label = [
        (_code(label), name, *_matches(matches))
        for name, metrics in measured
        for label, matches in metrics.by_label.items()
    ]
    if by_label:
        by_label.sort(key=lambda row: row[0])
        parts += ["## By label", _table(("label", "adapter", *_MATCHES), by_label)]
    return "\n\n".join(parts) + "\n"


def summary(report: ComparatorReport) -> str:
    head = ["adapter", *_MATCHES, "critical leakage", "p95 ms", "peak MiB", "budget"]
    width = max(len(name) for name in (head[0], *(result.name for result in report.results)))
    lines = ["  ".join([head[0].ljust(width), head[1], head[2], head[3].rjust(5), *head[4:]])]
    for result in report.results:
        cells = [_status(result)]
        if metrics := result.metrics:
            _, p95, _, _, peak, _, budget = _cost(metrics)
            rates = (cell.split()[0] for cell in (*_matches(metrics), _leaks(metrics)[0]))
            columns = zip((*rates, p95, peak, budget), head[1:], strict=True)
            cells = [cell.rjust(max(5, len(title))) for cell, title in columns]
        lines.append("  ".join([result.name.ljust(width), *cells]))
    return "\n".join([*lines, "", _decision(report)])


def _decision(report: ComparatorReport) -> str:
    measured = sum(result.status == "measured" for result in report.results)
    limits = [
        f"{limit:,} {unit}"
        for limit, unit in (
            (report.max_latency_ms, "ms at p95"),
            (report.max_memory_bytes, "bytes at the peak"),
        )
        if limit is not None
    ]
    return (
        f"{report.decision}: {measured} of {len(report.results)} adapters measured on "
        f"{report.fixture_count:,} fixture{'s' * (report.fixture_count != 1)}"
    ) + (f"; the budget is {' and '.join(limits)}." if limits else ".")


def _status(result: AdapterResult) -> str:
    return result.status + (f" ({result.reason})" if result.reason else "")


def _about(result: AdapterResult) -> tuple[str, ...]:
    status = result.status + (f" ({_code(result.reason)})" if result.reason else "")
    names = result.version, result.model_name, result.device
    return _code(result.name), status, *map(_code, names)


def _matches(found: Matches) -> tuple[str, ...]:
    return (
        _rate(found.precision, found.matched_spans, found.predicted_spans),
        _rate(found.recall, found.matched_spans, found.gold_spans),
        f"{found.f1:.3f}" if found.predicted_spans or found.gold_spans else "-",
        _rate(found.character_recall, found.covered_graphemes, found.gold_graphemes),
    )


def _leaks(metrics: Metrics) -> tuple[str, str]:
    return (
        _rate(metrics.critical_leakage, metrics.critical_missed, metrics.critical_total),
        _rate(metrics.over_redaction, metrics.harmless_covered, metrics.harmless_total),
    )


def _cost(metrics: Metrics) -> tuple[str, ...]:
    latency, memory = metrics.latency, metrics.memory
    return (
        *(f"{each:.2f}" for each in (latency.p50, latency.p95, latency.p99)),
        *(f"{each / _MIB:.1f}" for each in (memory.baseline, memory.peak, memory.delta)),
        _BUDGET[metrics.within_budget],
    )


def _rate(rate: float, count: int, total: int) -> str:
    """Nothing to count must not read as a perfect score."""
    return f"{rate:.3f} ({count:,}/{total:,})" if total else "-"


def _code(name: str | None) -> str:
    # As code, a name such as www.example.com does not become a link.
    return f"`{name}`" if name else "-"


def _table(head: Sequence[str], rows: _Rows) -> str:
    lines = head, ["---"] * len(head), *rows
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
