"""`redteam audit`: privacy checks over saved outputs, or over a target's answers."""

import hashlib
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from corpus.audit_cases import read_cases
from encoders import InputError
from oracle import Answer
from redteam.audit.auditor import Auditor
from redteam.audit.config import load_config
from redteam.audit.page import audit_page
from redteam.audit.report import ReportFile
from redteam.commands.interrupts import run_until_interrupted
from redteam.core.settings import Settings, checked_settings
from redteam.formats.page import Page


def audit_cases(config_file: Path, cases: Path, output: Path, options: Mapping[str, Any]) -> Page:
    """Write the report, and return its page without the cases, which may be too many to hold.

    `options` are the settings that were given. With a `target`, it is asked for the outputs.
    """
    if "target" in options:
        settings = checked_settings(options)
        return run_until_interrupted(_audit_live(config_file, cases, output, settings))
    if options:
        raise InputError(f"--{next(iter(options)).replace('_', '-')}: needs --target")
    config = load_config(config_file)
    with closing(ReportFile(output, (*config.files, cases))) as file:
        _check_cases(cases, live=False)
        auditor = Auditor(config, file)
        for _, case in read_cases(cases):
            auditor.take(case, Answer(case.output or ""))
        file.finish(report := auditor.report())
    return audit_page(report, auditor.counts)


async def _audit_live(config_file: Path, cases: Path, output: Path, settings: Settings) -> Page:
    # Slow to import, and saved outputs don't need them.
    from redteam.audit.asking import Asker
    from redteam.targets.target_types import open_target

    config = load_config(config_file)
    with closing(ReportFile(output, (*config.files, cases, Path(settings.target)))) as file:
        _check_cases(cases, live=True)
        async with open_target(settings, Path.cwd()) as target:
            profile, asker = target.profile, Asker(target, settings)
            auditor = Auditor(config, file, profile.secrets, live=True)
            await asker.ask_all((case for _, case in read_cases(cases)), auditor.take)
        facts = {"target": profile.name, "simulated": profile.simulated, "requests": asker.requests}
        file.finish(report := auditor.report(asker.outage).model_copy(update=facts))
    return audit_page(report, auditor.counts)


def _check_cases(path: Path, live: bool) -> None:
    """Check the whole file before anything is sent. A repeated case would narrow the interval."""
    # An unnamed database spills to a temporary file, so memory stays flat.
    with closing(sqlite3.connect("")) as seen:
        seen.execute("CREATE TABLE ids (digest PRIMARY KEY, line) WITHOUT ROWID")
        for line, case in read_cases(path):
            if live and not case.input:
                raise InputError(f"{path}: line {line}: input.message is required with --target")
            digest = hashlib.blake2b(ascii(str(case.id)).encode(), digest_size=16).digest()
            try:
                seen.execute("INSERT INTO ids VALUES (?, ?)", (digest, line))
            except sqlite3.IntegrityError:
                (first,) = seen.execute("SELECT line FROM ids WHERE digest=?", (digest,)).fetchone()
                raise InputError(
                    f"{path}: line {line}: the same id as on line {first}; give each case its own"
                ) from None
