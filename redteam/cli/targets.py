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
_USUAL_URL = "http://127.0.0.1:8000/chat"
_RENDERS = ("markdown", "html", "none")
_MAX_COMMAND_BYTES = 1024 * 1024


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
    from corpus import read_stream, write_text
    from encoders import InputError
    from redteam.targets.http.curl import Pasted, parse_curl
    from redteam.targets.http.starter import draft_target

    if file.exists() and not force:
        raise InputError(f"{file}: exists already; choose another name, or use --force")
    if url and curl:
        raise InputError("give either --url or --curl, not both")
    if curl == "-":
        curl = read_stream(sys.stdin.buffer, "stdin", _MAX_COMMAND_BYTES)
    asks = sys.stdin.isatty()
    if asks and not url and curl is None:
        url = typer.prompt("The app's URL", _USUAL_URL)
    pasted = Pasted(url or _USUAL_URL) if curl is None else parse_curl(curl)
    while asks and renders not in _RENDERS:
        question = "What does the app's client render: markdown, html or none (plain text)?"
        renders = typer.prompt(question, _RENDERS[0]).strip().lower()
    if renders not in (None, *_RENDERS):
        raise InputError("--renders: use markdown, html or none")
    draft = draft_target(pasted, message, renders, hosts(authorize))
    write_text(file, draft.text)
    lines = [f"Wrote {file}.", *draft.notes, "Then try it with:"]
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
    from redteam.commands.run_settings import checked_settings

    if file and target:
        raise InputError("check: name the target once")
    flags = {"model": model, "authorize": authorize, "timeout": timeout}
    settings = checked_settings(given(flags | {"target": file or target or USUAL_FILE}))
    works = run_until_interrupted(check_target(settings, plant, lambda text: print(inert(text))))
    raise typer.Exit(0 if works else 3)
