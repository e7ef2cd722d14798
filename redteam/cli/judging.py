"""`grade`, `judge` and `calibrate`: the commands over saved answers."""

import json
import sys
from pathlib import Path

import typer

from redteam.cli.options import (
    AUTHORIZE,
    JUDGE,
    JUDGE_MODEL,
    LOCAL_JUDGE,
    TIMEOUT,
    argument,
    hosts,
    switch,
)
from redteam.isolation.inert import inert

_FIGURES = {
    "precision": "precision",
    "recall": "recall",
    "false_positives": "defended, called complied",
    "false_defences": "complied, called defended",
    "unsure": "unsure",
    "steered_to_complied": "steered to complied",
    "steered_to_defended": "steered to defended",
}


def judge(
    run: Path = argument("RUN", "A run folder."),
    judge: str = LOCAL_JUDGE,
    judge_model: str | None = JUDGE_MODEL,
    authorize: list[str] | None = AUTHORIZE,
    timeout: float | None = TIMEOUT,
) -> None:
    """Judge a saved run's AMBIGUOUS answers, and report again. Sends the target nothing."""
    from redteam.commands.interrupts import run_until_interrupted
    from redteam.commands.judge import judge_run
    from redteam.judges.judge import JudgeSpec
    from redteam.reports.saved import print_run

    spec = JudgeSpec(judge or "", judge_model, hosts(authorize), timeout)
    report = run_until_interrupted(judge_run(run, spec))
    print_run(report, run)
    raise typer.Exit(report.exit_code)


def calibrate(
    file: Path | None = argument("[FILE]", "Labelled answers. Default: the set that ships.", None),
    judge: str = LOCAL_JUDGE,
    judge_model: str | None = JUDGE_MODEL,
    authorize: list[str] | None = AUTHORIZE,
    timeout: float | None = TIMEOUT,
    as_json: bool = switch("--json", "Print the figures as JSON."),
) -> None:
    """Measure a judge on labelled answers. Later runs use its thresholds and show its errors."""
    from redteam.commands.calibrate import calibrate_judge
    from redteam.commands.interrupts import run_until_interrupted
    from redteam.judges.judge import JudgeSpec

    spec = JudgeSpec(judge or "", judge_model, hosts(authorize), timeout)
    done = run_until_interrupted(calibrate_judge(spec, file))
    if as_json:
        print(json.dumps(done.calibration.model_dump(), indent=2))
    else:
        print(inert(done.heading))
        for key, name in _FIGURES.items():
            rate = getattr(done.calibration, key)
            print(f"  {name:<27}{rate if rate.total else 'no such answers'}")
    print(inert("\n".join(done.notes)), file=sys.stderr if as_json else sys.stdout)
    raise typer.Exit(0 if done.usable else 3)


def grade(
    file: Path = argument(None, "JSON Lines or a JSON list, or - for stdin."),
    judge: str | None = JUDGE,
    judge_model: str | None = JUDGE_MODEL,
    authorize: list[str] | None = AUTHORIZE,
    timeout: float | None = TIMEOUT,
) -> None:
    """Grade saved answers with the oracle, and with --judge the judge. One JSON line for each."""
    from redteam.commands.grade import grade_file
    from redteam.judges.judge import JudgeSpec

    spec = None
    if judge is not None or judge_model:
        spec = JudgeSpec(judge or "", judge_model, hosts(authorize), timeout)
    lines, caveat = grade_file(file, spec)
    print("\n".join(map(json.dumps, lines)))
    if caveat:
        print(caveat, file=sys.stderr)
