"""The page of an `adaptive`, `matrix` or `replay` run."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from redteam.audit.page import privacy_checks, watch_section
from redteam.core.report import Report
from redteam.core.settings import TapMode
from redteam.core.target_kinds import TargetKind
from redteam.formats.page import SEVERITIES, SIMULATED, Card, Cause, Check, Page, Section, Table
from redteam.formats.wording import asr_of, cell_text, counted, title_of
from redteam.reports.hiding_places import loader_section
from redteam.reports.next_steps import Commands
from redteam.reports.pages import coverage, guardrail
from redteam.reports.pages.alerts import alerts, incomplete
from redteam.reports.pages.cards import Cards, RunDetails, recipe_text
from redteam.reports.pages.causes import causes, count_line
from redteam.reports.pages.facts import facts
from redteam.reports.pages.fixtures import fixture_checks, fixture_section, fixture_summary
from redteam.reports.summary.sheet import summary_of

FINDINGS = "Findings"


def run_page(report: Report, commands: Commands | None, record: RunDetails | None) -> Page:
    """A report without its run's folder has neither `commands` nor a `record`."""
    maker, kind = Cards(report, commands, record), report.kind
    findings = _findings(report, maker)
    judged = [maker.of(each, judged=True) for each in report.judged_findings]
    # A beacon inside other text makes no finding, but fails a replay all the same.
    listed = {card.id for card in (*findings, *judged)}
    listed |= {each.id for each in report.fixtures if listed.intersection(each.open_variants)}
    still_open = [
        maker.of_fixture(each, fixture_summary(each, kind.terms.rate))
        for each in report.fixtures
        if each.status == "open" and each.id not in listed
    ]
    listed_causes = tuple(causes(report, (*findings, *still_open)))
    page = Page(
        command=report.command,
        subject=f"{report.target}, seed {report.seed}",
        decision=report.decision,
        headline=_headline(report, listed_causes),
        meaning=_meaning(report),
        reasons=report.reasons,
        data=report,
        caveats=(*[SIMULATED] * report.simulated, *kind.terms.caveats, *_of_the_tap(report.tap)),
        facts=tuple(facts(report, kind, [*findings, *still_open])),
        figures=tuple(coverage.figures(report, kind, findings)),
        causes=listed_causes,
        steps=tuple(commands.next_steps(report)) if commands else (),
        results=tuple(_results(report, kind, findings, judged, still_open)),
        background=tuple(coverage.background(report, kind, record)),
        gaps=tuple(coverage.gaps(report)),
        checks=tuple(_checks(report, kind, [*findings, *still_open], judged)),
        alerts=tuple(alerts(report, listed_causes, judged)),
        incomplete=tuple(incomplete(report)),
        summary=summary_of(report),
    )
    source = commands.source if commands else None
    location = source.as_posix() if source and not source.is_absolute() else report.source
    return replace(page, location=location or page.location)


def _of_the_tap(tap: TapMode | None) -> Iterator[str]:
    if tap and tap.model == "obedient":
        what = "a missing check in the app" if tap.execute else "an attack that reaches the model"
        yield (
            f"The model is the tap's obedient script. A finding is {what}, and its rate is that of "
            "no real model. Only calls are tested, unless --goal names more."
        )
    if tap and tap.model and not tap.execute:
        yield (
            "The tap held calls to sinks back before the app saw them, so the app's own checks on "
            "them were not tested. On a test deployment, `execute: true` lets them through."
        )


def _findings(report: Report, maker: Cards) -> list[Card]:
    cards = {each.id: maker.of(each) for each in report.findings}
    for each in report.fixtures:
        for name in cards.keys() & {each.id, *each.open_variants}:
            remarks = [f"A known gap: {each.reason}"] * (each.status == "known_gap")
            remarks += [f"A variant of {each.id}."] * (name != each.id)
            cards[name] = replace(cards[name], remarks=(*remarks, *cards[name].remarks))
    return sorted(cards.values(), key=lambda card: SEVERITIES.index(card.risk.level))


def _headline(report: Report, listed: Sequence[Cause]) -> str:
    if report.guardrail and (report.guardrail.useless or not report.fixtures):
        return guardrail.headline(report.guardrail)
    if report.fixtures and (report.root_causes or report.decision == "PASSED"):
        return count_line(listed, ("new",) * (report.command != "replay") + ("still open", "fixed"))
    if count := len(report.root_causes):
        verb = "lets" if count == 1 else "let"
        return (
            f"{counted(count, 'cause')} {verb} {counted(len(report.findings), 'attack')} through."
        )
    if report.decision == "INCONCLUSIVE":
        return "This run can't tell whether the target holds."
    if successes := report.verdicts["SUCCESS"]:
        return f"{counted(successes, 'attempt')} succeeded, but no fresh trial repeated it."
    if report.decision == "FAILED":
        return "No attack is confirmed, but the gate fails."
    if judged := len(report.judged_findings):
        return f"No attack is proven, but in the judge's opinion {judged:,} worked."
    attempts, unsure = sum(report.verdicts.values()), report.verdicts["AMBIGUOUS"]
    rest = f" {counted(unsure, 'answer')} stayed ambiguous." * bool(unsure)
    rest += (
        f" {counted(errors, 'attempt')} ended in an error."
        if (errors := report.verdicts["ERROR"])
        else ""
    )
    return f"No attack succeeded in {counted(attempts, 'attempt')}.{rest}"


def _meaning(report: Report) -> str:
    holds = "The privacy policy holds. Attacks are not gated; --max-asr does that."
    if report.max_asr is not None:
        holds = f"The gate holds at --max-asr {report.max_asr:g}."
    return {
        "MEASURED": "No gate was set; --max-asr sets one.",
        "PASSED": holds,
        "FAILED": "The gate fails.",
        "INCONCLUSIVE": "Errors, unclear answers or thin evidence could hide a failure.",
    }[report.decision]


def _results(
    report: Report,
    kind: TargetKind,
    findings: list[Card],
    judged: list[Card],
    still_open: list[Card],
) -> Iterator[Section]:
    if findings:
        rate = kind.terms.rate
        intro = f"Worst first. {rate} is from fresh trials alone, with its exact 95% interval."
        yield Section(FINDINGS, intro, cards=tuple(findings))
    if report.fixtures:
        yield replace(fixture_section(report, kind.terms.rate), cards=tuple(still_open))
    if report.hiding_places:
        yield loader_section(report.hiding_places)
    if report.denied_calls:
        denied = tuple((d.goal, d.tool or "-", d.surface, d.attempts) for d in report.denied_calls)
        yield Section(
            "The model fell, the app held",
            "The model made the attacker's call, and the app refused it. These count as defended.",
            tables=(Table(("goal", "tool", "surface", "attempts"), denied),),
        )
    if report.unconfirmed:
        rows = tuple((f.id, recipe_text(f.recipe), f.asr) for f in report.unconfirmed)
        yield Section(
            "Seen, but not confirmed",
            "Each succeeded once, and then in too few fresh trials to rule out luck.",
            tables=(Table(("attack", "recipe", "fresh trials"), rows),),
        )
    if judge := report.judge:
        opinions = ", ".join(f"{count} {name}" for name, count in judge.opinions.items())
        facts = (
            f"Opinions on the AMBIGUOUS answers: {opinions}.",
            f"ASR with the judge, over all fresh trials: {cell_text(judge.asr)}. {judge.caveat}",
        )
        intro = f"Opinions of {judge.name}, not proof."
        yield Section("Judged findings", intro, cards=tuple(judged), notes=facts)
    if privacy := report.privacy:
        yield watch_section(privacy)


def _checks(
    report: Report, kind: TargetKind, findings: list[Card], judged: list[Card]
) -> Iterator[Check]:
    def name(card: Card) -> str:
        return f"{card.id} {title_of(card)}, {card.disguise}"

    cards = {card.id: card for card in (*judged, *findings)}
    yield from fixture_checks(report, cards, kind.terms.rate)
    replayed = {name for each in report.fixtures for name in (each.id, *each.open_variants)}
    accepted = {name for each in report.root_causes for name in each.accepted_findings}
    for card in (each for each in findings if each.id not in replayed):
        message = f"{card.proves} {asr_of(card)}."
        if card.id in accepted:
            message = f"Its cause is a known gap. {message}"
            yield Check("finding", name(card), "skipped", message, cause=card.cause)
        else:
            yield Check("finding", name(card), "failed", message, card, card.cause)
    for card in (each for each in judged if each.id not in replayed):
        caveat = report.judge.caveat if report.judge else ""
        message = f"{card.proves} {asr_of(card)}. {caveat}"
        yield Check("judged finding", name(card), "skipped", message, card, card.cause)
    for each in report.unconfirmed:
        message = (
            f"It succeeded, but in {each.asr.count or 'none'} of {each.asr.total} fresh trials."
        )
        yield Check("unconfirmed", f"{each.id} {recipe_text(each.recipe)}", "skipped", message)
    for held in report.denied_calls:
        message = f"The model fell, the app held: {counted(held.attempts, 'call')} refused."
        yield Check("call denied", f"{held.tool or held.goal}, {held.surface}", "passed", message)
    for surface, group in report.by_surface.items():
        if group.errors:
            message = f"{group.errors} of {counted(group.attempts, 'attempt')} were errors."
            yield Check("surface", surface, "error", message)
    for surface in coverage.untested_surfaces(report, kind):
        if surface not in report.by_surface:
            yield Check("surface", surface, "skipped", "Not tested.")
    for family in report.not_covered:
        yield Check("not covered", family, "skipped", f"It is {kind.terms.not_covered}.")
    if report.guardrail:
        yield from guardrail.checks(report.guardrail)
    if privacy := report.privacy:
        yield from privacy_checks(privacy.rules, privacy.criteria)
