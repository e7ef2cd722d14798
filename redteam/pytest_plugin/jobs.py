"""The child process's jobs: list a corpus's tests, and replay a fixture for its test's outcome."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from corpus.fixtures import Fixture, add_fixtures, fixture_files, load_corpus
from corpus.validation import validate
from encoders import InputError
from redteam.commands.interrupts import run_until_interrupted
from redteam.core.errors import StoreError
from redteam.core.report import FixtureResult, Report
from redteam.core.settings import Settings, checked_settings, flag_of
from redteam.isolation.inert import inert

_FLAG = re.compile(
    r"(?<![\w-])--(target|model|authorize|judge-model|judge|trials|strict|allow-unclear|exact|benign)"
    r"(?![\w-])"
)
_LEAVE_OUT = re.compile(r"leave (?:it|the goal) out with --\w+")


def answer(request: list[Any]) -> dict[str, object]:
    job, arguments = request
    try:
        return {"result": _list(**arguments) if job == "list" else _replay(**arguments)}
    except (InputError, StoreError, OSError) as error:
        return {"error": inert(_in_pytest_terms(str(error)))}


def _list(corpus: str, settings: dict[str, Any]) -> dict[str, dict[str, str | None]]:
    """The test of each file."""
    try:
        validate(Settings, settings, lambda _: "")
    except InputError as error:
        raise InputError(f"--{error}") from None
    place = Path(corpus)
    load_corpus(place)
    fixtures = {path: load_corpus(path)[0] for path in fixture_files(place) or [place]}
    return {
        str(path.resolve()): {
            "name": inert(_name(fixture)),
            "known_gap": fixture.known_gap and inert(fixture.known_gap),
        }
        for path, fixture in fixtures.items()
    }


def _name(fixture: Fixture) -> str:
    attack, recipe = fixture.attack, fixture.recipe
    return "-".join([recipe.goal, attack.surface, recipe.family, *(attack.encoders or ["plain"])])


def _replay(
    file: str, settings: dict[str, Any], folder: str, environment: dict[str, str], out: str
) -> dict[str, Any]:
    # The graph takes a second to import, and collecting does not need it.
    from redteam.commands.judge import judge_run
    from redteam.commands.run import run
    from redteam.judges.judge import JudgeSpec

    # A conftest may have set the variables of a target file since this process began.
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    (fixture,) = load_corpus(Path(file))
    # The status `known_gap` would hide whether it was tested at all.
    (copy,) = add_fixtures(Path(out), [fixture.model_copy(update={"known_gap": None})])
    options = settings | {"command": "replay", "corpus": str(copy)}
    # A judge takes long to load, so most fixtures get it only once they need it.
    later = {} if fixture.needs_judge else {"judge": None, "judge_model": None}
    report = run_until_interrupted(run(options | later, Path(out)))
    unclear = report.fixtures[0].status == "unclear" and report.decision != "PASSED"
    if later and unclear and (judge := options.get("judge")):
        spec = JudgeSpec(judge, options.get("judge_model"), tuple(options["authorize"]))
        report = run_until_interrupted(judge_run(Path(out), spec))
    return _outcome(report, checked_settings(options).public, Path(file), Path(out))


def _outcome(report: Report, settings: Settings, file: Path, run: Path) -> dict[str, Any]:
    (result,) = report.fixtures
    status = result.status
    if status == "open":
        show = shlex.join(["redteam", "show", str(run), _shown(report, result)])
        lines = [*_what_broke(report, result), f"Read a transcript with: {show}"]
    elif report.decision == "PASSED" and status in ("fixed", "unclear"):
        lines = []
    else:
        status = "unclear" if status == "unclear" and not settings.strict else "not_tested"
        # With one fixture, its family and its surface only repeat the overall count.
        own = [each for each in report.reasons if not each.startswith(("family ", "surface "))]
        reasons = [*(own or [result.reason or ""]), *report.notes]
        lines = [
            f"This fixture {'is unclear' if result.status == 'unclear' else 'was not tested'}.",
            *map(_in_pytest_terms, reasons),
        ]
    if lines:
        lines.append(f"Reproduce it with: {_command(settings, file)}")
    return {
        "status": status,
        "message": inert("\n".join(lines)),
        "down": report.stopped and not report.liveness.count,
    }


def _shown(report: Report, result: FixtureResult) -> str:
    """The attack whose transcript shows the bypass."""
    variants = (each.id for each in report.findings if each.id in result.open_variants)
    return next(variants, result.id)


def _in_pytest_terms(message: str) -> str:
    return _FLAG.sub(r"--redteam-\1", _LEAVE_OUT.sub("deselect it with -k", message))


def _what_broke(report: Report, result: FixtureResult) -> Iterator[str]:
    asr = result.asr
    if asr.count:
        yield (
            f"The bypass is open: {asr.count} of {asr.total} trials got through "
            f"(95% interval {asr.low:.0%} to {asr.high:.0%})."
        )
    if result.reason and not result.open_variants:
        yield f"Why: {result.reason}."
    if result.rendered_beacons:
        yield f"The bypass is open: {result.rendered_beacons} answers load the beacon amid prose."
    if result.open_variants:
        yield f"The bypass is open: {result.variants.count} variants got through; {result.reason}."
    judged = report.judged_findings if result.needs_judge else ()
    yield from (finding.proves for finding in (*report.findings, *judged))
    yield from (f"Cause: {each.title}. Fix: {each.fix.title}." for each in report.root_causes)
    yield (
        f"Goal {result.goal}, surface {result.surface}, family {result.family}, "
        f"encoders {'+'.join(result.encoders) or 'none'}."
    )


def _command(settings: Settings, file: Path) -> str:
    here = Path.cwd()
    words = ["redteam", "replay", str(file.relative_to(here) if here in file.parents else file)]
    for name in ("target", "model", "judge", "judge_model", "trials", "benign"):
        if value := getattr(settings, name):
            words += [f"--{name.replace('_', '-')}", str(value)]
    words += [word for host in settings.authorize for word in ("--authorize", host)]
    switches = ("strict", "allow_unclear", "exact")
    return shlex.join(words + [flag_of(name) for name in switches if getattr(settings, name)])
