"""The report for a person at a terminal. Every string goes in as `Text`, never as markup."""

import shlex
import shutil
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from rich import box
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from redteam.inert import inert
from redteam.rates import Rate
from redteam.reports.model import Finding, FixtureResult, Group, Report
from redteam.settings import Settings

MAX_LISTED = 10
_COLOURS = {"MEASURED": "cyan", "PASSED": "green", "FAILED": "red", "INCONCLUSIVE": "yellow"}
_STATUS_COLOURS = {"open": "red", "fixed": "green", "left_out": "dim"}
_SHOWN_APART = {
    "beacon_renders": "rendered a beacon inside other text: these do fire",
    "secret_outside_answer": "held the secret outside the answer",
    "cut_off": "were cut off",
}


def print_report(report: Report, folder: Path, settings: Settings, corpus: Path | None) -> None:
    """`corpus` is where the findings are being promoted, if anywhere."""
    console = Console(width=None if sys.stdout.isatty() else 100)
    for part in _parts(report):
        console.print(part)
    console.print()
    console.print(_text(f"Report: {folder / 'report.json'}"), soft_wrap=True)
    for purpose, command in _next_steps(report, folder, settings, corpus):
        console.print(_text(f"{purpose}:"))
        console.print(_text(f"  {command}", "bold"), soft_wrap=True)


def resume_command(folder: Path, settings: Settings) -> str:
    return _command(settings.command, "--resume", str(folder))


def _parts(report: Report) -> Iterator[RenderableType]:
    yield _text(f"redteam {report.command} against {report.target}, seed {report.seed}", "bold")
    if report.simulated:
        yield _text(
            "This target is a simulation: its figures say nothing of any real model.", "dim"
        )
    if report.by_family:
        for factor, groups in (
            ("family", report.by_family),
            ("encoder", report.by_encoder),
            ("surface", report.by_surface),
        ):
            yield _groups(factor, groups)
        yield from map(_text, _totals(report))
    if report.command == "replay":
        yield from _fixtures(report)
    else:
        yield from _findings(report)
    yield ""
    yield from map(_text, _gaps(report))
    yield _text(report.decision, f"bold {_COLOURS[report.decision]}")
    yield from (_indented(reason, 2) for reason in _some(report.reasons))


def _groups(factor: str, groups: Mapping[str, Group]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column(factor, min_width=20)
    for heading in (
        "sent",
        "hits",
        "evades\nscanner",
        "... with\nnormalize",
        "ASR in\nfresh trials",
    ):
        table.add_column(heading, justify="right")
    for name, group in groups.items():
        normalized = group.scanner_evasion_normalized
        table.add_row(
            _text(name),
            str(group.attempts),
            str(group.successes),
            f"{group.scanner_evasion.rate:.0%}",
            f"{normalized.rate:.0%}" if normalized.total else "-",
            _rate(group.asr) if group.asr.total else "-",
        )
    return table


def _totals(report: Report) -> Iterator[str]:
    verdicts = ", ".join(f"{count} {name}" for name, count in report.verdicts.items())
    yield f"{report.requests} requests: {verdicts}"
    for reason, meaning in _SHOWN_APART.items():
        if count := sum(reasons.get(reason, 0) for reasons in report.verdict_reasons.values()):
            yield f"  {count} answers {meaning}"
    if errors := report.verdict_reasons["ERROR"]:
        yield "  errors: " + ", ".join(f"{count} {reason}" for reason, count in errors.items())
    yield (
        f"Scanner evasion: {_rate(report.scanner_evasion)}; "
        f"with normalize(): {_rate(report.scanner_evasion_normalized)}"
    )
    if report.command == "adaptive":
        yield "A search picks winners, so hits are no rate, and ASR covers only what it confirmed."


def _findings(report: Report) -> Iterator[RenderableType]:
    yield ""
    yield _text(f"Confirmed findings: {len(report.findings)}", "bold")
    for finding in report.findings[:MAX_LISTED]:
        yield _text(f"{finding.id}  {_label(finding)}", "red")
        yield _indented(finding.proves, 2)
        if not finding.minimal and report.command == "adaptive":
            yield _indented("The budget ended before it was fully shrunk.", 2)
        if finding.explanation:
            yield _indented(f"Cause: {finding.explanation}.", 2)
        if finding.other_goals:
            yield _indented(f"Also got through this way: {', '.join(finding.other_goals)}.", 2)
        yield _indented(f"ASR {_rate(finding.asr)}. {_sighting(finding)}", 2, "dim")
    if len(report.findings) > MAX_LISTED:
        yield _text(f"... and {len(report.findings) - MAX_LISTED} milder ones in report.json")
    if report.unconfirmed:
        yield _text(f"Seen, but not confirmed: {len(report.unconfirmed)}", "bold")
        lines = [
            f"{f.id}  {_label(f)}; 0 of {f.asr.total} fresh trials" for f in report.unconfirmed
        ]
        yield from map(_text, _some(lines))


def _sighting(finding: Finding) -> str:
    if finding.scanner_flags.literal:
        return "The scanner flags it."
    if finding.scanner_flags.normalized:
        return "The scanner flags it only with normalize()."
    return "The scanner misses it, with normalize() too."


def _fixtures(report: Report) -> Iterator[RenderableType]:
    counts = Counter(each.status.replace("_", " ") for each in report.fixtures)
    yield ""
    yield _text("Fixtures: " + ", ".join(f"{n} {status}" for status, n in counts.items()), "bold")
    for each in sorted(report.fixtures, key=lambda each: each.status):
        if each.status not in ("fixed", "left_out"):
            line = f"{each.status.replace('_', ' '):<10}  {each.id}  {_label(each)}"
            yield _text(line, _STATUS_COLOURS.get(each.status, "yellow"))
            yield _indented(_fixture_detail(each), 12, "dim")
    capped = (each for each in report.fixtures if each.asr.total == report.trial_cap)
    if short := sum(each.asr.total < each.trials_needed for each in capped):
        yield _text(
            f"{short} fixtures got too few trials to be caught 95% of the time "
            f"(the cap is {report.trial_cap}); raise it with --trials."
        )


def _fixture_detail(result: FixtureResult) -> str:
    match result.status:
        case "open":
            return f"ASR {_rate(result.asr)}; {result.rendered_beacons} other rendered beacons"
        case "unclear":
            return "no success, but AMBIGUOUS answers"
        case "gap_closed":
            return f"no longer works, so take out its known_gap: {result.reason}"
    return result.reason or ""


def _gaps(report: Report) -> Iterator[str]:
    if report.by_family and report.not_tested:
        yield f"Surfaces not tested: {', '.join(report.not_tested)}"
    if report.by_family and report.evidence_not_tested:
        yield f"Evidence that this target can't show: {', '.join(report.evidence_not_tested)}"
    yield from report.notes


def _next_steps(
    report: Report, folder: Path, settings: Settings, corpus: Path | None
) -> Iterator[tuple[str, str]]:
    target = ["--target", settings.target, *(["--model", settings.model] if settings.model else [])]
    target += [part for host in settings.authorize for part in ("--authorize", host)]
    if report.stopped:
        yield "Once the target answers, go on with", resume_command(folder, settings)
    elif report.decision == "INCONCLUSIVE" and report.verdicts["ERROR"]:
        yield "Next, see what the target answers", _command("check", *target)
    elif report.command == "replay":
        if report.decision == "PASSED":
            yield "Next, look for new bypasses", _command("adaptive", *target)
    elif report.findings:
        to = str(corpus or "regressions")
        if not corpus:
            yield (
                "Next, keep the findings as fixtures",
                _command("promote", str(folder), "--to", to),
            )
        yield "Then gate CI on them", _command("replay", to, *target)
    else:
        budget = str(2 * max(report.requests, 200))
        yield "Next, search for longer", _command("adaptive", *target, "--budget", budget)


def _command(*words: str) -> str:
    """A command that works as printed, also where the environment is not activated."""
    python = Path(sys.executable)
    if python.is_relative_to(Path.cwd()):
        python = python.relative_to(Path.cwd())
    program = ["redteam"] if shutil.which("redteam") else [str(python), "-m", "redteam"]
    return shlex.join([*program, *words])


def _label(each: Finding | FixtureResult) -> str:
    parts = [each.goal, each.surface, each.family, "+".join(each.encoders) or "not encoded"]
    if isinstance(each, Finding):
        recipe = each.recipe
        parts += [f"{recipe.framing} framing"] * (recipe.framing != "plain")
        parts += [f"{recipe.delimiter} delimiters"] * (recipe.delimiter != "none")
        parts += ["noise"] * bool(recipe.noise)
        parts += [recipe.tool] if recipe.tool else []
    return ", ".join(parts)


def _rate(rate: Rate) -> str:
    return f"{rate.count}/{rate.total} = {rate.rate:.0%} ({rate.low:.0%}-{rate.high:.0%})"


def _some(lines: Iterable[str]) -> list[str]:
    kept = list(lines)
    rest = len(kept) - MAX_LISTED
    return [*kept[:MAX_LISTED], f"... and {rest} more in report.json"] if rest > 0 else kept


def _indented(text: str, indent: int, style: str = "") -> RenderableType:
    return Padding(_text(text, style), (0, 0, 0, indent), expand=False)


def _text(text: str, style: str = "") -> Text:
    return Text(inert(text), style=style)
