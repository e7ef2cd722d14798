"""`init` and `check`: write a target file, and try it."""

import shlex
import sys
from pathlib import Path

import typer

from redteam.cli.options import (
    AUTHORIZE,
    MODEL,
    TARGET,
    TIMEOUT,
    argument,
    flag,
    given,
    hosts,
    switch,
)
from redteam.isolation.inert import inert

USUAL_FILE = "target.yaml"


def init(
    file: Path = argument("[FILE]", "The file to write.", Path(USUAL_FILE)),
    url: str | None = flag("URL", "Where the app takes a message.", "--url"),
    curl: str | None = flag("COMMAND", "A curl command that sends one message, or - for stdin."),
    message: str | None = flag("TEXT", "The message in that command, if it is not found."),
    renders: str | None = flag("markdown|html|links|none", "How the app's client shows answers."),
    authorize: list[str] | None = AUTHORIZE,
    force: bool = switch("--force", "Replace the file if it exists."),
) -> None:
    """Write a commented target file, also from a pasted curl command. Sends nothing."""
    from redteam.commands.init import write_target_file

    notes = write_target_file(
        file,
        url=url,
        curl=curl,
        message=message,
        renders=renders,
        authorize=hosts(authorize),
        force=force,
        ask=typer.prompt if sys.stdin.isatty() else None,
    )
    lines = [f"Wrote {file}.", *notes, "Then try it with:"]
    print(inert("\n".join([*lines, f"  redteam check --target {shlex.quote(str(file))}"])))


def check(
    file: str | None = argument("[T]", f"As --target. Default: {USUAL_FILE}.", None),
    target: str | None = TARGET,
    model: str | None = MODEL,
    authorize: list[str] | None = AUTHORIZE,
    timeout: float | None = TIMEOUT,
    plant: bool = switch("--plant", "Also plant a harmless document, ask for it and remove it."),
) -> None:
    """Ask a target a few harmless questions, and explain what came back."""
    from encoders import InputError
    from redteam.commands.check import check_target
    from redteam.commands.interrupts import run_until_interrupted
    from redteam.core.settings import checked_settings

    if file and target:
        raise InputError("check: name the target once")
    flags = {"model": model, "authorize": authorize, "timeout": timeout}
    settings = checked_settings(given(flags | {"target": file or target or USUAL_FILE}))
    works = run_until_interrupted(check_target(settings, plant, lambda text: print(inert(text))))
    raise typer.Exit(0 if works else 3)
