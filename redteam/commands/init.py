"""`redteam init`: write a first target file, from a URL or a curl command."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from corpus.text_files import read_stream, write_text
from encoders import InputError
from redteam.targets.http.curl import CurlRequest, parse_curl
from redteam.targets.http.starter import draft_target

_USUAL_URL = "http://127.0.0.1:8000/chat"
_RENDERS = ("markdown", "html", "none")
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
    pasted = CurlRequest(url or _USUAL_URL) if curl is None else parse_curl(curl)
    while ask and renders not in _RENDERS:
        question = "What does the app's client render: markdown, html or none (plain text)?"
        renders = ask(question, _RENDERS[0]).strip().lower()
    if renders not in (None, *_RENDERS):
        raise InputError("--renders: use markdown, html or none")
    text, notes = draft_target(pasted, message, renders, authorize)
    write_text(file, text)
    return notes
