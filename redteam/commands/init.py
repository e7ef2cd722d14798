"""`redteam init`: write a first target file, from a URL or a curl command."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import get_args

from corpus.text_files import read_stream, write_text
from encoders import InputError
from oracle import Renders
from redteam.targets.http.curl import parse_curl, request_to
from redteam.targets.http.starter import draft_target

_USUAL_URL = "http://127.0.0.1:8000/chat"
_RENDERS = get_args(Renders)
_MAX_COMMAND_BYTES = 1024 * 1024


def write_target_file(
    file: Path,
    *,
    url: str | None,
    curl: str | None,
    message: str | None,
    renders: str | None,
    authorize: Sequence[str],
    force: bool,
    ask: Callable[[str, str], str] | None,
) -> list[str]:
    """Returns notes for the user. `ask(question, default)` gets what was left out, if given."""
    if file.exists() and not force:
        raise InputError(f"{file}: exists already; choose another name, or use --force")
    if url and curl:
        raise InputError("give either --url or --curl, not both")
    if curl == "-":
        curl = read_stream(sys.stdin.buffer, "stdin", _MAX_COMMAND_BYTES)
    if ask and not url and curl is None:
        url = ask("The app's URL", _USUAL_URL)
    pasted = request_to(url or _USUAL_URL) if curl is None else parse_curl(curl)
    while ask and renders not in _RENDERS:
        choices = ", ".join(_RENDERS).replace("none", "none (plain text)")
        renders = ask(f"What does the app's client render: {choices}?", "markdown").strip().lower()
    if renders not in (None, *_RENDERS):
        raise InputError(f"--renders: use one of {', '.join(_RENDERS)}")
    text, notes = draft_target(pasted, message, renders, authorize)
    write_text(file, text)
    return notes
