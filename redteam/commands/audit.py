"""`redteam audit`: privacy checks over saved outputs, or over a target's answers."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from corpus.audit_cases import Case, read_cases
from corpus.text_files import check_output, open_bytes
from encoders import InputError
from redteam.audit.auditor import Auditor, Checker
from redteam.audit.config import Config, load_config
from redteam.audit.page import audit_page
from redteam.audit.report import ReportFile
from redteam.audit.stock import Variety
from redteam.commands.interrupts import run_until_interrupted
from redteam.core.plurals import counted
from redteam.core.settings import Settings, checked_settings
from redteam.formats.page import Page

if TYPE_CHECKING:
    from io import BufferedReader

    from redteam.targets.base import Profile

#: The keys of a target file that may be mended before a resume: no answer depends on them.
_MENDABLE = {"probes", "timeout", "api_key", "authorize"}


def audit_cases(
    config_file: Path,
    cases: Path,
    output: Path,
    options: Mapping[str, Any],
    resume: bool = False,
    unfinished: Callable[[], None] = lambda: None,
) -> Page:
    """Write the report, and return its page without the cases, which may be too many to hold.

    `options` are the settings that were given. With a `target`, it is asked for the outputs, and
    `unfinished` is called if the audit ends with work that `resume` could go on from.
    """
    if "target" in options:
        settings = checked_settings(options)
        work = _audit_live(config_file, cases, output, settings, resume, unfinished)
        return run_until_interrupted(work)
    if options or resume:
        raise InputError(f"--{next(iter(options), 'resume').replace('_', '-')}: needs --target")
    config, variety = load_config(config_file), Variety()

    def saved() -> Iterator[Case]:
        for _, case in read_cases(cases):
            variety.add(case.output or "", case.input)
            yield case

    with closing(ReportFile(output, (*config.files, cases))) as file:
        _check_cases(cases, live=False)
        auditor = Auditor(config, file)
        for checked in Checker(config).check_saved(saved()):
            auditor.add(checked)
        file.finish(report := auditor.report(variety.doubt))
    return audit_page(report, auditor.counts)


async def _audit_live(
    config_file: Path,
    cases: Path,
    output: Path,
    settings: Settings,
    resume: bool,
    unfinished: Callable[[], None],
) -> Page:
    # Slow to import, and saved outputs don't need them.
    from redteam.audit.asking import Asker, crowding
    from redteam.audit.progress import Progress, progress_path
    from redteam.targets.target_types import open_target

    config, path = load_config(config_file), progress_path(output)
    read = (*config.files, cases, Path(settings.target))
    with closing(ReportFile(output, read)) as file, ExitStack() as ending:
        check_output(path, read)
        count = _check_cases(cases, live=True)
        async with open_target(settings, Path.cwd()) as target:
            profile = target.profile
            progress = Progress(path, _inputs(config, cases, settings, profile), resume)
            ending.callback(unfinished)
            ending.callback(progress.close)
            asker = Asker(target, settings, Checker(config, profile.secrets), progress)
            outage = await asker.ask_all((case for _, case in read_cases(cases)), count)
        auditor = Auditor(config, file)
        for checked in progress.cases():
            auditor.add(checked)
        report = auditor.report(outage or crowding(auditor.error_texts))
        kept = f"kept the results of {counted(progress.kept, 'case')} from {progress.begun} on"
        facts = {"target": profile.name, "simulated": profile.simulated}
        facts |= {"requests": progress.requests, "notes": report.notes + (kept,) * resume}
        file.finish(report := report.model_copy(update=facts))
        if not (outage or auditor.counts.unchecked):
            progress.remove()
            ending.pop_all()
    return audit_page(report, auditor.counts)


def _inputs(
    config: Config, cases: Path, settings: Settings, profile: "Profile"
) -> dict[str, object]:
    """What stored results rest on."""
    from redteam.targets.target_types import load_target

    target, _ = load_target(settings.target, settings.model, settings.authorize, Path.cwd())
    keys = target.model_dump(mode="json", exclude=_MENDABLE, exclude_unset=True, warnings=False)
    versions = {name: each.version for name, each in config.evaluators.items()}
    with open_bytes(cases) as file:
        digest = hashlib.file_digest(cast("BufferedReader", file), "sha256").hexdigest()
    return {
        "config": [versions, [rule.model_dump() for rule in config.rules]],
        "cases": digest,
        "target": [keys, profile.name, profile.secrets, settings.seed],
    }


def _check_cases(path: Path, live: bool) -> int:
    """Count and check the cases before any is sent. A repeated one would narrow the interval."""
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
        return seen.total_changes
