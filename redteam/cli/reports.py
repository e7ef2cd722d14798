"""Commands that read saved runs and reports. None of them sends a request."""

from pathlib import Path

import typer

from redteam.cli.options import argument, flag, switch

_OUTPUT = flag("FILE", "Write it there, not to stdout.", "--output")
_DEFAULT = "Default: as the name of --output says, or terminal."


def report(
    run: Path = argument(
        "RUN", "A run folder, its report.json, or the JSON of audit, redactor or compare."
    ),
    name: str | None = flag(
        "terminal|json|markdown|html|summary|junit|sarif|sarif-github", _DEFAULT, "--format"
    ),
    output: Path | None = _OUTPUT,
    include_text: bool = switch("--include-text", "Add transcripts, with secrets masked."),
) -> None:
    """Write a saved run's report in another format. Sends nothing."""
    from encoders import InputError
    from redteam.core.run_folder import REPORT_FILE
    from redteam.formats.output import SUMMARY, Output
    from redteam.reports.saved import load_page

    if include_text and name == SUMMARY:
        raise InputError("--include-text: a summary shows no transcript; use --format html")
    Output.of(name, output, [run, run / REPORT_FILE]).write(load_page(run, include_text))


def show(
    run: Path = argument("RUN", "A run folder."),
    finding: str = argument("FINDING", "Its id, or the start of it."),
    save: Path | None = flag("FILE", "Write its planted file there, or into a folder.", "--save"),
) -> None:
    """Print one finding with its transcript, secrets masked."""
    from redteam.formats.terminal import print_card
    from redteam.reports.planted_file import save_planted_file
    from redteam.reports.saved import load_card

    card = load_card(run, finding)
    saved = save and save_planted_file(run, card.id, save)
    print_card(card)
    if saved:
        typer.echo(f"Saved {saved.path}. Upload it, then ask: {saved.question!r}")


def diff(
    earlier: Path = argument(
        "EARLIER", "A run, its report.json, or the JSON of audit or redactor."
    ),
    later: Path = argument("LATER", "A later one of the same kind."),
    name: str | None = flag("terminal|json|markdown|html|junit", _DEFAULT, "--format"),
    output: Path | None = _OUTPUT,
) -> None:
    """Show what is new, fixed, still open and not tried again. Exits with 1 if anything is new."""
    from redteam.commands.diff import diff_saved
    from redteam.formats.output import FORMATS, Output

    # Code scanning would close every alert that a diff does not list.
    place = Output.of(name, output, [earlier, later], [f for f in FORMATS if f != "sarif"])
    page = diff_saved(earlier, later)
    place.write(page)
    raise typer.Exit(page.exit_code)
