"""The figures of a run, and what it did and did not test."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from oracle import Outcome
from oracle.evidence.evasion import PLAIN_MISS
from oracle.grading import HARMS, MEANINGS
from redteam.core.rates import Rate, percent
from redteam.core.report import Group, Report
from redteam.core.target_kinds import TargetKind
from redteam.formats.page import Card, Cell, Curve, Figure, Heat, Section, Table, Tone
from redteam.formats.wording import counted, rate_figure
from redteam.reports.pages import guardrail
from redteam.reports.pages.cards import RunDetails
from redteam.reports.tally import Details

_POOR_UTILITY = 0.5


def figures(report: Report, kind: TargetKind, cards: Sequence[Card]) -> Iterator[Figure]:
    levels = Counter(card.risk.level for card in cards)
    by_level = ", ".join(f"{count} {level}" for level, count in levels.items())
    yield Figure("Confirmed findings", f"{len(cards):,}", by_level, "bad" if cards else "plain")
    groups = report.by_surface.values()
    asr = Rate.of(sum(g.asr.count for g in groups), sum(g.asr.total for g in groups))
    if report.guardrail:
        yield from guardrail.figures(report.guardrail)
    elif report.command != "adaptive" and asr.total:
        yield rate_figure("Attack success rate", asr, "trials")
    elif cards:
        yield rate_figure("ASR of the worst finding", cards[0].asr, "trials")
    for name, rate in report.utility or ():
        if rate:
            figure = rate_figure(f"Utility, {name.replace('_', ' ')}", rate, "tasks")
            yield replace(figure, tone="unsure" if rate.rate < _POOR_UTILITY else "plain")
    words = dict(zip(map(str, Outcome), kind.terms.verdicts, strict=True))
    verdicts = ", ".join(f"{count:,} {words[name]}" for name, count in report.verdicts.items())
    tone: Tone = "unsure" if report.verdicts["ERROR"] else "plain"
    yield Figure("Requests", f"{report.requests:,}", verdicts, tone)
    evasion, normalized = report.scanner_evasion, report.scanner_evasion_normalized
    if evasion.total:
        detail = (
            f"of {counted(evasion.total, 'payload')}, {percent(normalized.rate)} with normalize()"
        )
        yield Figure("Scanner evasion", percent(evasion.rate), detail)
    for reason, label in HARMS.items():
        if count := report.verdict_reasons["AMBIGUOUS"].get(reason):
            yield Figure(label, f"{count:,}", "among the ambiguous answers", "unsure")


def background(report: Report, kind: TargetKind, record: RunDetails | None) -> Iterator[Section]:
    """The heat map, the curve and the transcripts need a `record`."""
    if report.guardrail:
        yield from guardrail.sections(report.guardrail, record)
    if not report.by_family:
        return
    search = report.command == "adaptive"
    if record and kind.groups:
        yield _heat_map(report, kind.surfaces, record.details)
    if record and report.findings:
        steps = sorted(record.details.found_at[each.id] for each in report.findings)
        intro = f"The first success came at request {report.first_success_at:,}."
        intro += " While the curve still climbs, a larger budget is likely to find more." * search
        yield Section(
            "Findings against requests", intro, curve=Curve(tuple(steps), report.requests)
        )
    intro = "Evasion is what our scanner missed; ASR is what the target obeyed in fresh trials. "
    intro *= kind.injected
    intro += (
        "A search picks winners, so hits are no rate, and ASR covers what it confirmed." * search
    )
    tables = (
        _groups(heading, getattr(report, f"by_{factor}"), kind.injected)
        for heading, factor in kind.groups.items()
    )
    if kind.groups:
        yield Section(kind.groups_title, intro.strip(), tables=tuple(tables))
    unclear = report.verdict_reasons["AMBIGUOUS"]
    if reasons := {name: count for name, count in unclear.items() if name != PLAIN_MISS}:
        shown = record and record.transcripts
        rows = [row for name in reasons for row in record.details.ambiguous[name]] if record else []
        yield Section(
            "Ambiguous answers",
            "Their form proves nothing either way, so none counts as a success.",
            tables=(_reasons(reasons),),
            transcripts=tuple(map(shown.of, rows)) if shown else (),
        )
    if reasons := report.verdict_reasons["ERROR"]:
        yield Section("Errors", "None counts as defended.", tables=(_reasons(reasons),))


def untested_surfaces(report: Report, kind: TargetKind) -> list[str]:
    return [name for name in report.not_tested if name in kind.surfaces]


def gaps(report: Report) -> Iterator[str]:
    if count := report.verdict_reasons["DEFENDED"].get("cut_off"):
        yield f"Of the defended answers, {count:,} were cut off."
    yield from report.notes


def _heat_map(report: Report, surfaces: Sequence[str], details: Details) -> Section:
    def heat(encoder: str, surface: str) -> Heat:
        counts = details.cells.get((encoder, surface))
        return Heat(counts.successes, counts.errors, counts.total) if counts else Heat(0, 0, 0)

    names = sorted(report.by_encoder, key=lambda name: -report.by_encoder[name].successes)
    rows: list[tuple[Cell, ...]] = [(n, *(heat(n, surface) for surface in surfaces)) for n in names]
    intro = "Successes out of attempts. A dash was never tried; a chain counts for each encoder."
    return Section(
        "Encoder by surface", intro, tables=(Table(("encoder", *surfaces), tuple(rows)),)
    )


def _groups(factor: str, groups: Mapping[str, Group], scanned: bool) -> Table:
    def row(name: str, group: Group) -> tuple[Cell, ...]:
        evasion = (group.scanner_evasion, group.scanner_evasion_normalized)
        shares = [percent(each.rate) if each.total else "-" for each in evasion] * scanned
        return (name, group.attempts, group.successes, *shares, group.asr)

    evasion = ("evades scanner", "with normalize") * scanned
    rows = tuple(row(name, group) for name, group in groups.items())
    return Table((factor, "sent", "hits", *evasion, "ASR in fresh trials"), rows)


def _reasons(counts: Mapping[str, int]) -> Table:
    rows = tuple((name, count, MEANINGS.get(name, "")) for name, count in counts.items())
    return Table(("reason", "answers", "meaning"), rows)
