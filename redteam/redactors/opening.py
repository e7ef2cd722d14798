"""From what `--redactor` says to an open redactor."""

import math
import re
from collections.abc import Collection
from contextlib import AbstractAsyncContextManager
from pathlib import Path

from encoders import InputError
from redteam.redactors.finders import is_finder
from redteam.redactors.process import open_process
from redteam.redactors.protocol import Redactor, RedactorError

__all__ = ["Redactor", "RedactorError", "open_redactor"]


def is_local(spec: str) -> bool:
    return is_finder(spec) or bool(re.fullmatch(r"py:[^:]+:[^:]+", spec))


def open_redactor(
    spec: str, *, folder: Path, authorize: Collection[str], timeout: float
) -> AbstractAsyncContextManager[Redactor]:
    """Open a redactor. Bad usage is an `InputError`; one that can't load fails every call."""
    spec = spec.strip()
    if not 0 < timeout < math.inf:
        raise InputError("--timeout: give a number of seconds above 0")
    if is_local(spec):
        return open_process(spec, folder, timeout)
    if spec.lower().startswith(("http://", "https://")):
        from redteam.redactors.service import open_service

        return open_service(spec, folder, authorize, timeout)
    raise InputError(
        "redactor: not understood; use builtin, presidio, scrubadub, hf:MODEL, "
        "a URL with http://, or py:MODULE:NAME"
    )


def source_files(spec: str) -> list[Path]:
    return [Path(spec.split(":")[1].replace(".", "/") + ".py")] if spec.startswith("py:") else []
