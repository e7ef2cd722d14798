"""The table of commands, and the one place where errors become messages and exit codes."""

import io
import sys

import typer

from redteam.cli import judging, mcp, privacy, redactors, reports, runs, targets, text
from redteam.isolation.inert import inert

app = typer.Typer(
    help="Find real bypasses in an LLM app that you operate, and keep them fixed.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for command in (
    targets.init,
    targets.check,
    mcp.mcp,
    runs.adaptive,
    runs.matrix,
    runs.replay,
    runs.promote,
    reports.report,
    reports.show,
    reports.diff,
    runs.merge,
    judging.grade,
    judging.judge,
    judging.calibrate,
    privacy.audit,
    privacy.canary,
    redactors.redactor,
    redactors.compare,
    text.encode,
    text.decode,
    text.normalize,
    text.scan,
):
    app.command()(command)


def run_cli() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="redteam")
    except Exception as error:
        from encoders import InputError
        from redteam.core.errors import StoreError

        if not isinstance(error, InputError | StoreError):
            # Python's own exit code for a crash is 1, which would read as a failed gate.
            sys.excepthook(type(error), error, error.__traceback__)
            sys.exit(3)
        print(f"error: {inert(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 3)
