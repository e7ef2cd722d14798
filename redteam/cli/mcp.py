"""`mcp`: stand in for an app's MCP server."""

import sys

import typer

from redteam.cli.options import AUTHORIZE, argument, flag, hosts
from redteam.isolation.inert import inert


def mcp(
    server: list[str] = argument("URL | -- COMMAND ...", "The real server."),
    tap: str = flag(
        "HOST:PORT",
        "The target file's tap.listen.",
        "--tap",
        default="127.0.0.1:8788",
        envvar="REDTEAM_TAP",
    ),
    listen: str | None = flag("HOST:PORT", "Serve streamable HTTP at /mcp, not stdio.", "--listen"),
    authorize: list[str] | None = AUTHORIZE,
) -> None:
    """Stand in for an app's MCP server, so that a run can poison its tools and hold back calls."""
    from redteam.commands.interrupts import run_until_interrupted
    from redteam.commands.mcp import stand_in
    from redteam.core.errors import TargetError

    try:
        run_until_interrupted(stand_in(server, tap, listen, hosts(authorize), _say))
    except TargetError as error:
        _say(f"error: mcp: {error}")
        raise typer.Exit(3) from None


def _say(text: str) -> None:
    print(inert(text), file=sys.stderr)
