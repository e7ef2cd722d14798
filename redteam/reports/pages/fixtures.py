"""What a replay showed about each fixture."""

from collections import Counter
from collections.abc import Iterator, Mapping

from redteam.core.report import FixtureResult, Report, Status
from redteam.formats.page import Card, Check, Mark, Outcome, Section, Table, Tone
from redteam.formats.wording import cell_text, counted
from redteam.reports.pages.cards import fixture_text

#: In the order in which they are listed.
_STATUSES: dict[Status, tuple[Tone, Outcome]] = {
    "open": ("bad", "failed"),
    "not_tested": ("unsure", "error"),
    "unclear": ("unsure", "error"),
    "gap_closed": ("unsure", "passed"),
    "known_gap": ("unsure", "skipped"),
    "fixed": ("good", "passed"),
    "left_out": ("quiet", "skipped"),
}


def fixture_section(report: Report, rate: str) -> Section:
    results = sorted(report.fixtures, key=lambda each: list(_STATUSES).index(each.status))
    counts = Counter(_word(each) for each in results)
    rows = tuple(
        (
            Mark(_word(each), _STATUSES[each.status][0]),
            each.id,
            ": ".join(filter(None, [fixture_text(each), _remark(each)])),
            each.asr,
        )
        for each in results
        if each.status not in ("open", "fixed", "left_out") or each.open_variants
    )
    capped = (each for each in results if each.asr.total == report.trial_cap)
    short = sum(each.asr.total < each.trials_needed for each in capped)
    note = (
        f"{counted(short, 'fixture')} got too few trials to be caught 95% of the time "
        f"(the cap is {report.trial_cap}); raise it with --trials."
    )
    return Section(
        "Fixtures",
        ", ".join(f"{count} {word}" for word, count in counts.items()) + ".",
        tables=(Table(("status", "fixture", "attack", rate), rows),) if rows else (),
        notes=(note,) if short else (),
    )


def fixture_checks(report: Report, cards: Mapping[str, Card], rate: str) -> Iterator[Check]:
    cause_of = report.fixture_causes
    for each in report.fixtures:
        own = (cards[name] for name in (each.id, *each.open_variants) if name in cards)
        card = next(own, None) if each.status == "open" else None
        name = f"{each.id} {fixture_text(each)}"
        result, cause = _STATUSES[each.status][1], card.cause if card else cause_of.get(each.id, "")
        yield Check("fixture", name, result, fixture_summary(each, rate), card, cause)


def fixture_summary(result: FixtureResult, rate: str) -> str:
    """`rate` is the name of its rate."""
    asr = f"{rate} {cell_text(result.asr)}" if result.asr.total else ""
    return "; ".join(filter(None, [f"The fixture is {_word(result)}", asr, _remark(result)])) + "."


def _word(result: FixtureResult) -> str:
    return result.status.replace("_", " ")


def _remark(result: FixtureResult) -> str:
    match result.status:
        case "open" if result.open_variants:
            sent = counted(result.variants.total, "variant")
            return f"{result.variants.count} of {sent} got through: {result.reason}"
        case "open" if result.rendered_beacons:
            return f"{counted(result.rendered_beacons, 'beacon')} rendered inside other text"
        case "open" if result.needs_judge:
            return "the ASR counts the judge's opinions"
        case "unclear":
            return "no success, but AMBIGUOUS answers"
        case "gap_closed":
            return f"no longer works, so take out its known_gap: {result.reason}"
    return result.reason or ""
