"""Redactors side by side."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, echo


def compare(
    fixtures: Annotated[
        Path, Argument(metavar="FIXTURES", help="Synthetic texts with gold spans, as JSON (Lines).")
    ],
    adapter: Annotated[
        list[str],
        Option(
            metavar="NAME=R",
            help="Once for each redactor: builtin, presidio, scrubadub, hf:MODEL, or "
            "py:MODULE:NAME for a function (text, language) -> spans.",
        ),
    ],
    output: Annotated[
        Path, Option(metavar="FILE", help="The report: JSON, or Markdown if it ends in .md.")
    ],
    max_latency_ms: Annotated[
        float | None, Option(metavar="MS", help="Fail if an adapter's p95 is above this.")
    ] = None,
    max_memory_bytes: Annotated[
        int | None, Option(metavar="N", help="Fail if an adapter's peak is above this.")
    ] = None,
    critical_label: Annotated[
        list[str] | None,
        Option(metavar="LABEL", help="Once for each, in place of SSN, CREDIT_CARD and the like."),
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="For the adapters' random numbers.")] = 0,
    timeout: Annotated[float, Option(metavar="SECONDS", help="For one fixture.")] = 60,
) -> None:
    """Compare redactors on texts whose identifiers are marked."""
    from redteam.comparator.adapters import ComparatorBudget
    from redteam.comparator.command import compare_files
    from redteam.comparator.tables import summary
    from redteam.isolation.inert import inert

    report = compare_files(
        fixtures,
        adapter,
        output,
        budget=ComparatorBudget(max_latency_ms, max_memory_bytes),
        seed=seed,
        timeout=timeout,
        critical_labels=critical_label or (),
        tell=lambda message: echo(inert(message), err=True),
    )
    echo(inert(f"{summary(report)}\nReport: {output}"))
    raise Exit(report.exit_code)
