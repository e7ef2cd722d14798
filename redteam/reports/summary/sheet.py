"""The content of a run's summary: its result and its causes, in plain words."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from redteam.core.plurals import counted, listed
from redteam.core.rates import percent
from redteam.core.report import Report, RootCause
from redteam.core.target_kinds import REDACTOR
from redteam.formats.page import SEVERITIES, Mark, Summary, SummaryRow
from redteam.formats.text_width import shortened
from redteam.reports.advice import risk_of
from redteam.reports.causes import STATUSES
from redteam.reports.pages.causes import MARKS
from redteam.reports.summary import scope
from redteam.reports.summary.cautions import cautions
from redteam.reports.summary.plain_words import DETAILS, SUBJECTS, effect_of
from scenarios import SEVERITY, SURFACES

#: The label that gives the page its title, in place of a URL or a module.
NAME_LABEL = "app"
#: In ems.
_TITLE_WIDTH, _REASON_WIDTH, _VERSION_WIDTH = 72, 70, 18
_METHODS = {
    "adaptive": "A search for weaknesses in",
    "matrix": "A fixed set of attacks on",
    "replay": "A repeat of earlier attacks on",
}
#: By whether the attacks came as data.
_ATTACKERS = {
    frozenset({False}): "A user",
    frozenset({True}): "A text planted by an outsider",
    frozenset({False, True}): "A user, or a planted text,",
}
_NOT_OPEN = {
    "unclear": "The answers were unclear, so it may still be open.",
    "not_tested": "It was not tried again in full, so it may still be open.",
}


def summary_of(report: Report) -> Summary:
    subject, warnings = SUBJECTS[report.target_kind], cautions(report)
    labels = dict(report.labels)
    name = labels.pop(NAME_LABEL, "").strip()
    return Summary(
        name=name or report.target,
        facts=tuple(_facts(report)),
        labels=(*[("tested as", report.target)] * bool(name), *labels.items()),
        verdict=_verdict(report, reserved=bool(warnings or report.root_causes)),
        headlines=(_headline(report), *_evasion(report), *_changes(report)),
        meaning=_meaning(report),
        cautions=warnings,
        rows=tuple(_rows(report)),
        tested=tuple(scope.tested(report)),
        not_tested=tuple(scope.not_tested(report)),
        proves=subject.proves,
        does_not_prove=subject.does_not_prove,
    )


def _facts(report: Report) -> Iterator[str]:
    yield f"{_METHODS[report.command]} {SUBJECTS[report.target_kind].described}"
    began = report.created_at and datetime.fromisoformat(report.created_at)
    yield f"{began.day} {began:%B %Y}" if began else "Date not recorded"
    version = shortened(report.version or "(version not recorded)", _VERSION_WIDTH)
    yield f"redteam {version}"


def _verdict(report: Report, reserved: bool) -> Mark:
    passed = Mark("Passed in what was tested", "good")
    found = Mark("Weaknesses found", "bad") if report.root_causes else Mark("Not graded", "plain")
    return {
        "PASSED": Mark("Passed, with reservations", "unsure") if reserved else passed,
        "MEASURED": found,
        "FAILED": Mark("Failed", "bad"),
        "INCONCLUSIVE": Mark("Inconclusive", "unsure"),
    }[report.decision]


def _headline(report: Report) -> str:
    causes, noun = report.root_causes, SUBJECTS[report.target_kind].noun
    if causes:
        level = max(causes, key=lambda each: each.score).severity
        worst = sum(each.severity == level for each in causes)
        count = f"{len(causes):,} open {'weakness' if len(causes) == 1 else 'weaknesses'}"
        share = "" if worst == len(causes) else f"{worst:,} of them "
        return f"The {noun} has {count}, {share}rated {level}."
    if report.decision == "INCONCLUSIVE":
        return f"This test can't tell whether the {noun} withstands attacks."
    if report.decision == "FAILED":
        by_privacy = report.privacy and report.privacy.decision == "FAILED"
        why = "its answers broke a privacy rule" if by_privacy else "too many attacks got through"
        return f"The {noun} failed because {why}."
    return f"No weakness was confirmed in the {noun}."


def _evasion(report: Report) -> Iterator[str]:
    if report.guardrail and (evasion := report.guardrail.evasion):
        yield f"It missed {evasion.count:,} of {counted(evasion.total, 'disguised attack')}."


def _changes(report: Report) -> Iterator[str]:
    counts = Counter(each.status for each in report.all_causes)
    parts = [
        counted(counts[name], "known gap")
        if name == "known_gap"
        else f"{counts[name]:,} {MARKS[name].text}"
        for name in STATUSES
        if name and counts[name]
    ]
    if parts:
        yield f"Compared with earlier tests: {listed(parts)}."


def _meaning(report: Report) -> str:
    if report.decision == "INCONCLUSIVE":
        return (
            "This is not a pass. Errors, unclear answers or too few attempts could hide a weakness."
        )
    if report.decision == "MEASURED":
        return "No pass mark was set, so this is neither a pass nor a fail."
    if report.max_asr is None:
        return "The pass mark covers privacy rules only. None was set for attacks."
    if report.max_asr:
        return f"The pass mark lets attacks work in up to {percent(report.max_asr)} of their tries."
    has_gap = any(each.status == "known_gap" for each in report.fixtures)
    return f"The pass mark: no attack may work{', other than known gaps' * has_gap}."


def _rows(report: Report) -> Iterator[SummaryRow]:
    """The open by severity, then those in doubt, then the fixed."""

    def place(cause: RootCause) -> tuple[object, ...]:
        level, rank = SEVERITIES.index(cause.severity), STATUSES.index(cause.status)
        return not cause.is_open, cause.status == "fixed", level, rank, -cause.score

    attacks = {
        each.id: (each.evidence, each.surface) for each in report.fixtures if each.evidence
    } | {each.id: (each.evidence, each.surface) for each in report.findings}
    for cause in sorted(report.all_causes, key=place):
        through = (n for n, status in cause.fixtures.items() if status in ("open", "known_gap"))
        detail = _impact([attacks[name] for name in cause.findings or through if name in attacks])
        if report.kind is REDACTOR:
            detail = _affected(report, cause) or detail
        if cause.status == "known_gap" and cause.reason:
            detail += f" The team's reason: “{shortened(cause.reason, _REASON_WIDTH)}”"
        detail = _NOT_OPEN.get(cause.status or "", detail).strip()
        status = MARKS.get(cause.status or "")
        title = shortened(cause.title, _TITLE_WIDTH)
        yield SummaryRow(title, cause.severity, status, cause.is_open, detail)


def _affected(report: Report, cause: RootCause) -> str:
    """The kinds of identifier that a redactor misses for this cause."""
    own = (each for each in report.findings if each.cause == cause.id)
    kinds = {name for each in own for name in (each.goal, *each.other_goals)}
    details = [words for name, words in DETAILS.items() if name in kinds]
    return f"Written that way, {listed(details)} stay readable." if details else ""


def _impact(attacks: list[tuple[str, str]]) -> str:
    """The gravest thing that they do, and who can do it. Each is an evidence and a surface."""
    if not attacks:
        return ""
    worst, _ = max(attacks, key=lambda each: (risk_of(*each).score, SEVERITY[each[0]]))
    ways = frozenset(SURFACES[surface].indirect for name, surface in attacks if name == worst)
    return f"{_ATTACKERS[ways]} can {effect_of(worst)}."
