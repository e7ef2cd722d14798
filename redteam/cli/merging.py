"""The command that joins shards."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option


def merge(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="The shards' run folders.")],
    out: Annotated[Path, Option(metavar="DIR", help="The new run folder.")],
) -> None:
    """Join shards into one run, and decide its gate. Sends nothing."""
    from redteam.cli.printing import print_report
    from redteam.commands.merge import merge_runs

    report, settings = merge_runs(runs, out)
    print_report(report, out, settings, None)
    raise typer.Exit(report.exit_code)
