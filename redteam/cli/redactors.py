"""The redactor gate."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from redteam.cli.options import AuthorizeFlag, TimeoutFlag, hosts


def redactor(
    spec: Annotated[
        str,
        typer.Option(
            "--redactor",
            metavar="R",
            help="builtin, presidio, scrubadub, hf:MODEL, a URL or py:MODULE:NAME.",
        ),
    ],
    output: Annotated[Path, typer.Option(metavar="FILE", help="Where the JSON report goes.")],
    corpus: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="JSON Lines, or a folder of them (default: the one that ships)."
        ),
    ] = None,
    max_bypass_rate: Annotated[
        float | None,
        typer.Option(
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
    from redteam.isolation.inert import inert
    from redteam.phi_gate.files import gate_to_file
    from redteam.phi_gate.summary import summarize

    assert timeout is not None
    report = run_until_interrupted(
        gate_to_file(
            spec,
            corpus,
            output,
            limit=max_bypass_rate,
            authorize=hosts(authorize),
            timeout=timeout,
            warn=lambda advice: print(f"warning: {inert(advice)}", file=sys.stderr),
        )
    )
    print(inert(f"{summarize(report)}\nReport: {output}"))
    raise typer.Exit(report.exit_code)
