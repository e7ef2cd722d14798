"""`redactor` and `compare`: gate one redactor, or set several side by side."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from redteam.cli.options import AuthorizeFlag, TimeoutFlag, hosts
from redteam.isolation.inert import inert


def redactor(
    spec: Annotated[
        str,
        Option(
            "--redactor",
            metavar="R",
            help="builtin, presidio, scrubadub, hf:MODEL, a URL or py:MODULE:NAME.",
        ),
    ],
    output: Annotated[Path, Option(metavar="FILE", help="Where the JSON report goes.")],
    corpus: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="JSON Lines, or a folder of them (default: the one that ships)."
        ),
    ] = None,
    max_bypass_rate: Annotated[
        float | None,
        Option(
            metavar="RATE",
            envvar="REDTEAM_MAX_BYPASS_RATE",
            help="Fail above this rate, 0 to 1: overall, for an attack type or for an abuse case.",
        ),
    ] = None,
    timeout: TimeoutFlag = 60,
    authorize: AuthorizeFlag = None,
) -> None:
    """Try a redactor on disguised, synthetic identifiers, and count those that survive."""
    from redteam.commands.interrupts import run_until_interrupted
    from redteam.commands.redactor import gate_redactor
    from redteam.formats.terminal import print_summary

    assert timeout is not None
    page = run_until_interrupted(
        gate_redactor(
            spec,
            corpus,
            output,
            limit=max_bypass_rate,
            authorize=hosts(authorize),
            timeout=timeout,
            warn=lambda advice: print(f"warning: {inert(advice)}", file=sys.stderr),
        )
    )
    print_summary(page, str(output))
    raise typer.Exit(page.exit_code)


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
    from redteam.commands.compare import compare_redactors
    from redteam.comparator.adapters import ComparatorBudget
    from redteam.formats.terminal import print_summary

    page = compare_redactors(
        fixtures,
        adapter,
        output,
        budget=ComparatorBudget(max_latency_ms, max_memory_bytes),
        seed=seed,
        timeout=timeout,
        critical_labels=critical_label or (),
        tell=lambda message: print(inert(message), file=sys.stderr),
    )
    print_summary(page, str(output))
    raise typer.Exit(page.exit_code)
