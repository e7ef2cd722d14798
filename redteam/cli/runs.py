"""The commands that attack a target, and those that promote and merge their runs."""

import sys
from pathlib import Path
from typing import Any

import typer

from redteam.cli.options import (
    argument,
    flag,
    given,
    switch,
    with_shared_flags,
)
from redteam.isolation.inert import inert

_PACKS = flag("FILE", "Your own goals, wordings and carrier documents.", "--pack")


@with_shared_flags
def adaptive(
    strategy: str | None = flag("adaptive|random", "How to choose what to try."),
    packs: list[str] | None = _PACKS,
    corpus: str | None = flag("DIR", "Replay these fixtures first; gate on what is new or open."),
    warm_start: list[str] | None = flag("DIR", "An earlier run or a corpus to start from."),
    attacker: str | None = flag("hf:MODEL|openai:URL", "A model that proposes wordings."),
    attacker_model: str | None = flag("NAME", "The model of an openai: attacker."),
    promote: Path | None = flag("DIR", "Write the confirmed findings there as fixtures."),
    **shared: Any,
) -> None:
    """Search for bypasses, shrink and confirm them (budget: 400, or 1,000 if it is no app)."""
    own = {"strategy": strategy, "packs": packs, "corpus": corpus, "warm_start": warm_start}
    own |= {"attacker": attacker, "attacker_model": attacker_model}
    _run("adaptive", shared | own, promote)


@with_shared_flags
def matrix(packs: list[str] | None = _PACKS, **shared: Any) -> None:
    """Send a fixed set of attacks: the same requests for the same seed."""
    _run("matrix", shared | {"packs": packs})


@with_shared_flags
def replay(
    corpus: str | None = argument("[DIR]", "Default: the corpus that ships.", None),
    strict: bool = switch("--strict", "Exit with 3 if a fixture's answers are AMBIGUOUS."),
    exact: bool = switch("--exact", "Send the fixtures' letter alone, without variants."),
    **shared: Any,
) -> None:
    """Send a regression corpus again. Fails on any success or rendered beacon."""
    _run("replay", shared | {"corpus": corpus, "strict": strict or None, "exact": exact or None})


def promote(
    run: Path = argument("RUN", "A run folder."),
    to: Path = flag("DIR", "The corpus folder.", default=...),
    judged: bool = switch("--judged", "Also the judged findings. Replaying them takes a judge."),
) -> None:
    """Write a run's confirmed findings as fixtures, one file each."""
    from redteam.commands.promote import promote
    from redteam.core.plurals import counted

    written, present = promote(run, to, judged)
    print(inert(f"Wrote {counted(len(written), 'fixture')} to {to}; {present} were there already."))
    if not (written or present):
        print("Only findings that fresh trials confirmed are written, judged ones with --judged.")


def _run(command: str, flags: dict[str, Any], promote_to: Path | None = None) -> None:
    from encoders import InputError
    from redteam.cli.progress import ProgressBar
    from redteam.commands.interrupts import run_until_interrupted
    from redteam.commands.run import dry_run, run
    from redteam.reports.next_steps import resume_command
    from redteam.reports.saved import print_run

    own = {"allow_unclear": flags["allow_unclear"] or None, "labels": _labels(flags["labels"])}
    options = given(flags | own | {"command": command})
    out, resume = options.pop("out", None), options.pop("resume", None)
    if options.pop("dry_run"):
        if resume:
            raise InputError("--dry-run: shows a new run; leave out --resume")
        requests = run_until_interrupted(dry_run(options, lambda text: print(inert(text))))
        print(f"Nothing was sent. A run in which no attack works takes about {requests} requests.")
        return
    bar = ProgressBar()
    try:
        with bar:
            work = run(options, out, resume, watcher=bar, promote_to=promote_to)
            report = run_until_interrupted(work)
    except KeyboardInterrupt:
        if bar.run:
            print(inert(f"Interrupted. Go on with: {resume_command(*bar.run)}"), file=sys.stderr)
        raise typer.Exit(130) from None
    assert bar.run
    print_run(report, bar.run[0], promote_to)
    if promote_to:
        promote(bar.run[0], promote_to, judged=False)
    raise typer.Exit(report.exit_code)


def _labels(pairs: list[str] | None) -> dict[str, str] | None:
    from encoders import InputError

    labels: dict[str, str] = {}
    for key, equals, value in (pair.partition("=") for pair in pairs or ()):
        if not (equals and key.strip()):
            raise InputError("--label: write it as KEY=VALUE, such as build=1234")
        if labels.setdefault(key.strip(), value.strip()) != value.strip():
            raise InputError(f"--label: {key.strip()} is given twice")
    return labels or None


def merge(
    runs: list[Path] = argument("RUN...", "The shards' run folders."),
    out: Path = flag("DIR", "The new run folder.", default=...),
) -> None:
    """Join shards into one run, and decide its gate. Sends nothing."""
    from redteam.commands.merge import merge_runs
    from redteam.reports.saved import print_run

    report = merge_runs(runs, out)
    print_run(report, out)
    raise typer.Exit(report.exit_code)
