"""`redactor` and `compare`: gate one redactor, or set several side by side."""

import sys
from pathlib import Path

import typer

from redteam.cli.options import (
    AUTHORIZE,
    argument,
    flag,
    hosts,
)
from redteam.isolation.inert import inert


def redactor(
    spec: str = flag(
        "R",
        "builtin, presidio, scrubadub, hf:MODEL, a URL or py:MODULE:NAME.",
        "--redactor",
        default=...,
    ),
    output: Path = flag("FILE", "Where the JSON report goes.", default=...),
    corpus: Path | None = flag(
        "FILE", "JSON Lines, or a folder of them (default: the one that ships)."
    ),
    kinds: list[str] | None = flag(
        "LABELS", "Only identifiers with these labels, such as EMAIL,PHONE.", "--kinds"
    ),
    max_bypass_rate: float | None = flag(
        "RATE",
        "Fail above this rate, 0 to 1: overall, for an attack type or for an abuse case.",
        envvar="REDTEAM_MAX_BYPASS_RATE",
    ),
    timeout: float = flag("SECONDS", "For one whole reply (default 60).", default=60),
    authorize: list[str] | None = AUTHORIZE,
) -> None:
    """Try a redactor on disguised, synthetic identifiers, and count those that survive."""
    from redteam.commands.interrupts import run_until_interrupted
    from redteam.commands.redactor import gate_redactor
    from redteam.formats.terminal import print_summary

    page = run_until_interrupted(
        gate_redactor(
            spec,
            corpus,
            output,
            limit=max_bypass_rate,
            kinds=kinds or (),
            authorize=hosts(authorize),
            timeout=timeout,
            warn=lambda advice: print(f"warning: {inert(advice)}", file=sys.stderr),
        )
    )
    print_summary(page, str(output))
    raise typer.Exit(page.exit_code)


def compare(
    fixtures: Path = argument("FIXTURES", "Synthetic texts with gold spans, as JSON (Lines)."),
    adapter: list[str] = flag(
        "NAME=R",
        "Once for each redactor: builtin, presidio, scrubadub, hf:MODEL, or "
        "py:MODULE:NAME for a function (text, language) -> spans.",
        default=...,
    ),
    output: Path = flag("FILE", "The report: JSON, or Markdown if it ends in .md.", default=...),
    max_latency_ms: float | None = flag("MS", "Fail if an adapter's p95 is above this."),
    max_memory_bytes: int | None = flag("N", "Fail if an adapter's peak is above this."),
    critical_label: list[str] | None = flag(
        "LABEL", "Once for each, in place of SSN, CREDIT_CARD and the like."
    ),
    seed: int = flag("N", "For the adapters' random numbers.", default=0),
    timeout: float = flag("SECONDS", "For one fixture.", default=60),
) -> None:
    """Compare redactors on texts whose identifiers are marked."""
    from redteam.commands.compare import compare_redactors
    from redteam.comparator.adapters import ComparatorBudget
    from redteam.formats.terminal import print_summary

    page = compare_redactors(
        fixtures,
        adapter,
        output,
        budget=ComparatorBudget(max_latency_ms, max_memory_bytes),
        seed=seed,
        timeout=timeout,
        critical_labels=critical_label or (),
        tell=lambda message: print(inert(message), file=sys.stderr),
    )
    print_summary(page, str(output))
    raise typer.Exit(page.exit_code)
