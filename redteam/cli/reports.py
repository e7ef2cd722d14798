"""Commands that read saved runs and reports. None of them sends a request."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

OutputFlag = Annotated[
    Path | None, Option("--output", metavar="FILE", help="Write it there, not to stdout.")
]
_DEFAULT = "Default: as the name of --output says, or terminal."


def report(
    run: Annotated[
        Path,
        Argument(metavar="RUN", help="A run folder, or the JSON of audit, redactor or compare."),
    ],
    name: Annotated[
        str | None,
        Option("--format", metavar="terminal|json|markdown|html|junit|sarif", help=_DEFAULT),
    ] = None,
    output: OutputFlag = None,
    include_text: Annotated[
        bool, Option("--include-text", help="Add transcripts, with secrets masked.")
    ] = False,
) -> None:
    """Write a saved run's report in another format. Sends nothing."""
    from redteam.formats.output import Output
    from redteam.reports.saved import load_page

    Output.of(name, output, [run]).write(load_page(run, include_text))


def show(
    run: Annotated[Path, Argument(metavar="RUN", help="A run folder.")],
    finding: Annotated[str, Argument(metavar="FINDING", help="Its id, or the start of it.")],
) -> None:
    """Print one finding with its transcript, secrets masked."""
    from redteam.formats.terminal import print_card
    from redteam.reports.saved import load_card

    print_card(load_card(run, finding))


def diff(
    earlier: Annotated[Path, Argument(metavar="EARLIER", help="A run folder.")],
    later: Annotated[Path, Argument(metavar="LATER", help="A run folder.")],
    name: Annotated[
        str | None, Option("--format", metavar="terminal|json|markdown|html|junit", help=_DEFAULT)
    ] = None,
    output: OutputFlag = None,
) -> None:
    """Show what is new, fixed, still open and not tried again. Exits with 1 if anything is new."""
    from redteam.formats.output import FORMATS, Output
    from redteam.reports.diff import diff_runs
    from redteam.reports.pages.diff import diff_page

    # Code scanning would close every alert that a diff does not list.
    place = Output.of(name, output, [earlier, later], [f for f in FORMATS if f != "sarif"])
    changes = diff_runs(earlier, later)
    place.write(diff_page(changes))
    raise typer.Exit(changes.exit_code)
