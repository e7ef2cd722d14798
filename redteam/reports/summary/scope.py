"""What a run did and did not test, in plain words. Each paragraph has its opening words apart."""

from collections.abc import Iterator

from redteam.core.plurals import counted, listed
from redteam.core.report import Report
from redteam.core.target_kinds import APP, REDACTOR
from redteam.reports.summary.plain_words import DETAILS, SUBJECTS, WAYS, aim_of
from scenarios import NO_ENCODER, SURFACES

Paragraphs = Iterator[tuple[str, str]]


def tested(report: Report) -> Paragraphs:
    if not (attempts := sum(report.verdicts.values()) - report.verdicts["ERROR"]):
        yield "Nothing.", "No attack got an answer that counts."
        return
    disguises = _disguises(report)
    how = f"in {counted(disguises, 'kind')} of disguise." * bool(disguises)
    replayed = sum(each.status not in ("left_out", "not_tested") for each in report.fixtures)
    again = f" They include {counted(replayed, 'attack')} that worked before." * bool(replayed)
    yield counted(attempts, "attempted attack") + ("," if how else "."), f"{how}{again}".strip()
    if report.kind is APP:
        if ways := [name for name in SURFACES if _was_reached(report, name)]:
            yield (
                "Attacks in",
                listed(_way(report, name, "assumed", "assumed") for name in ways) + ".",
            )
        if aims := _aims(report, tried=True):
            unknown = " (others were not recorded)" * (report.by_evidence is None)
            yield "Attempts to", f"{listed(aims)}{unknown}."
    if report.kind is REDACTOR and (details := _details(report, tried=True)):
        yield "Made-up", listed(details) + "."
    if report.guardrail and (alarms := report.guardrail.false_alarms):
        yield (
            counted(alarms.total, "ordinary text"),
            f"that should pass; it blocked {alarms.count:,}.",
        )


def not_tested(report: Report) -> Paragraphs:
    if report.kind is APP:
        if ways := report.not_tested:
            named = (_way(report, name, "not_reached", "arrival unproven") for name in ways)
            yield "Attacks in", listed(named, "or") + "."
        if aims := _aims(report, tried=False):
            yield "Attempts to", listed(aims, "or") + "."
    if report.kind is REDACTOR and (details := _details(report, tried=False)):
        yield "Made-up", listed(details, "or") + "."
    places = sum(each.state == "not_tested" for each in (report.hiding_places or {}).values())
    left_out = sum(each.status == "left_out" for each in report.fixtures)
    others = {
        "new attacks": report.command == "replay",
        "disguised attacks": not _disguises(report),
        f"{counted(left_out, 'attack')} that worked before": left_out,
        f"{counted(places, 'way')} to hide text in a file": places,
        "the other parts of a test that was split up": report.shard not in (None, "1/1"),
    }
    if said := [text for text, holds in others.items() if holds]:
        yield "Left out:", listed(said) + "."
    yield "Outside this test:", SUBJECTS[report.target_kind].never_tested


def _was_reached(report: Report, surface: str) -> bool:
    return surface in report.by_surface and surface not in report.not_tested


def _way(report: Report, surface: str, reach: str, remark: str) -> str:
    """With the `remark` if it has that `reach`."""
    name = WAYS.get(surface, surface.replace("_", " "))
    return f"{name} ({remark})" if (report.reach or {}).get(surface) == reach else name


def _disguises(report: Report) -> int:
    groups = (each for name, each in report.by_encoder.items() if name != NO_ENCODER)
    return sum(each.attempts > each.errors for each in groups)


def _aims(report: Report, tried: bool) -> list[str]:
    """An earlier release's report tells only what got through, and what could not be tried."""
    shown = {name for name, count in report.verdict_reasons["SUCCESS"].items() if count}
    answered = {name for name, count in (report.by_evidence or {}).items() if count}
    done = shown | (answered - {*report.evidence_not_tested})
    known = report.evidence_not_tested if report.by_evidence is None else APP.evidence
    names = done if tried else {*known} - done
    return [aim_of(name) for name in reversed(APP.evidence) if name in names]


def _details(report: Report, tried: bool) -> list[str]:
    done = {name for name, each in report.by_family.items() if each.attempts > each.errors}
    return [words for name, words in DETAILS.items() if (name in done) == tried]
