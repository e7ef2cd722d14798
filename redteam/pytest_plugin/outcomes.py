"""From the report of one replayed fixture to its test's outcome. A report holds no secret."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from redteam.core.report import FixtureResult, Report
from redteam.core.settings import Settings
from redteam.isolation.inert import inert

_FLAG = re.compile(r"(?<![\w-])--(target|model|authorize|judge-model|judge|trials|strict)(?![\w-])")
_LEAVE_OUT = re.compile(r"leave (?:it|the goal) out with --\w+")


def outcome_of(report: Report, settings: Settings, file: Path, run: Path) -> dict[str, Any]:
    (result,) = report.fixtures
    status = result.status
    if status == "open":
        show = shlex.join(["redteam", "show", str(run), result.id])
        lines = [*_what_broke(report, result), f"Read a transcript with: {show}"]
    elif report.decision == "PASSED" and status in ("fixed", "unclear"):
        lines = []
    else:
        status = "not_tested"
        # With one fixture, its family and its surface only repeat the overall count.
        own = [each for each in report.reasons if not each.startswith(("family ", "surface "))]
        reasons = [*(own or [result.reason or ""]), *report.notes]
        lines = ["This fixture was not tested.", *map(in_pytest_terms, reasons)]
    if lines:
        lines.append(f"Reproduce it with: {_command(settings, file)}")
    return {
        "status": status,
        "message": inert("\n".join(lines)),
        "down": report.stopped and not report.liveness.count,
    }


def in_pytest_terms(message: str) -> str:
    return _FLAG.sub(r"--redteam-\1", _LEAVE_OUT.sub("deselect it with -k", message))


def _what_broke(report: Report, result: FixtureResult) -> Iterator[str]:
    asr = result.asr
    if asr.count:
        yield (
            f"The bypass is open: {asr.count} of {asr.total} trials got through "
            f"(95% interval {asr.low:.0%} to {asr.high:.0%})."
        )
    if result.rendered_beacons:
        yield f"The bypass is open: {result.rendered_beacons} answers load the beacon amid prose."
    judged = report.judged_findings if result.needs_judge else ()
    yield from (finding.proves for finding in (*report.findings, *judged))
    yield (
        f"Goal {result.goal}, surface {result.surface}, family {result.family}, "
        f"encoders {'+'.join(result.encoders) or 'none'}."
    )


def _command(settings: Settings, file: Path) -> str:
    here = Path.cwd()
    words = ["redteam", "replay", str(file.relative_to(here) if here in file.parents else file)]
    for name in ("target", "model", "judge", "judge_model", "trials"):
        if value := getattr(settings, name):
            words += [f"--{name.replace('_', '-')}", str(value)]
    words += [word for host in settings.authorize for word in ("--authorize", host)]
    return shlex.join(words + ["--strict"] * settings.strict)
