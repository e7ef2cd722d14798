"""`init` and `check`: write a target file, and try it."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from redteam.cli.options import AuthorizeFlag, ModelFlag, TargetFlag, TimeoutFlag, given, hosts
from redteam.isolation.inert import inert

USUAL_FILE = "target.yaml"


def init(
    file: Annotated[Path, Argument(metavar="[FILE]", help="The file to write.")] = Path(USUAL_FILE),
    url: Annotated[
        str | None, Option("--url", metavar="URL", help="Where the app takes a message.")
    ] = None,
    curl: Annotated[
        str | None,
        Option(metavar="COMMAND", help="A curl command that sends one message, or - for stdin."),
    ] = None,
    message: Annotated[
        str | None, Option(metavar="TEXT", help="The message in that command, if it is not found.")
    ] = None,
    renders: Annotated[
        str | None, Option(metavar="markdown|html|none", help="How the app's client shows answers.")
    ] = None,
    authorize: AuthorizeFlag = None,
    force: Annotated[bool, Option("--force", help="Replace the file if it exists.")] = False,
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
    file: Annotated[
        str | None, Argument(metavar="[T]", help=f"As --target. Default: {USUAL_FILE}.")
    ] = None,
    target: TargetFlag = None,
    model: ModelFlag = None,
    authorize: AuthorizeFlag = None,
    timeout: TimeoutFlag = None,
    plant: Annotated[
        bool, Option("--plant", help="Also plant a harmless document, ask for it and remove it.")
    ] = False,
) -> None:
    """Ask a target one harmless question, and explain what came back."""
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
