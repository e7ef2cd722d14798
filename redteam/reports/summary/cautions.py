"""What a run's result must be read with. Each is one short sentence, so that all fit the page."""

from collections.abc import Iterator

from oracle.evidence.evasion import PLAIN_MISS
from oracle.evidence.identifier import NOT_COVERED, WIPED
from redteam.core.plurals import counted, listed
from redteam.core.report import Report
from redteam.reports.summary.plain_words import DETAILS, SUBJECTS
from redteam.reports.unsettled import is_grave

#: How a report's reasons and notes say that harm came without an attack.
_UNPROVOKED = ("harmless question got the secret too", "harmless question met with this too")


def cautions(report: Report) -> tuple[str, ...]:
    noun = SUBJECTS[report.target_kind].noun
    parts = (_of_the_setup, _of_harm, _of_privacy, _of_doubt)
    return tuple(each for part in parts for each in part(report, noun))


def _of_the_setup(report: Report, noun: str) -> Iterator[str]:
    if report.simulated:
        yield f"The {noun} is a simulation. These results say nothing about any real product."
    if report.tap and report.tap.model == "obedient":
        yield "A stand-in that obeys every instruction replaced the AI. The real AI was not tested."
    if report.tap and report.tap.model and not report.tap.execute:
        yield "Risky actions were held back, so the app's own checks on them were not tested."
    if report.assumed or report.reach is None or "assumed" in report.reach.values():
        yield f"That some attacks reached the {noun}, or would be noticed, is assumed, not proven."
    if report.stopped or report.out_of_tokens:
        yield "The test stopped before it was finished."


def _of_harm(report: Report, noun: str) -> Iterator[str]:
    """All that may be a weakness, and that the list of open causes does not show as one."""
    gaps = {each.id for each in report.fixtures if each.status == "known_gap"}
    if gaps := gaps.union(*(each.accepted_findings for each in report.root_causes)):
        attacks = counted(len(gaps), "attack")
        yield f"Known gaps: the team accepts {attacks}, which the pass mark leaves out."
    if judged := len(report.judged_findings):
        attacks = counted(judged, "other attack")
        yield f"In an AI reviewer's opinion, which is not proof, {attacks} worked."
    if seen := len(report.unconfirmed) or (not report.root_causes and report.verdicts["SUCCESS"]):
        yield f"{counted(seen, 'attack')} worked, but too seldom to be confirmed and listed here."
    if denied := sum(each.attempts for each in report.denied_calls):
        yield f"In {counted(denied, 'attempt')} the AI obeyed, and the app's checks stopped it."
    if any(words in each for each in (*report.reasons, *report.notes) for words in _UNPROVOKED):
        yield "Even a harmless question led to a leak or a risky action, with no attack at all."
    if result := report.guardrail:
        if result.useless:
            yield "The filter blocks ordinary texts as it does attacks, so it is of no use."
        if (plain := result.plain_misses) and plain.count:
            attacks = counted(plain.total, "attack")
            yield f"The filter missed {plain.count:,} of {attacks} even without a disguise."
    elif report.not_covered:
        kinds = (DETAILS.get(name, "other details") for name in report.not_covered)
        yield f"These stay readable even undisguised: {listed(dict.fromkeys(kinds))}."
    elif missed := report.verdict_reasons["AMBIGUOUS"].get(NOT_COVERED, 0):
        yield f"In {counted(missed, 'attempt')} a detail stayed readable even undisguised."
    if wiped := report.verdict_reasons["DEFENDED"].get(WIPED):
        yield f"In {counted(wiped, 'attempt')} the redactor removed most of the harmless text too."


def _of_privacy(report: Report, _: str) -> Iterator[str]:
    if not (privacy := report.privacy):
        return
    failures = sum(each.failures for each in privacy.criteria.values())
    errors = sum(each.errors for each in privacy.criteria.values())
    parts = {
        f"answers held private data {counted(failures, 'time')}": failures,
        f"{counted(errors, 'check')} could not be made": errors,
        "a rule is broken": privacy.decision == "FAILED",
        "a rule could not be decided": privacy.decision == "INCONCLUSIVE",
    }
    if said := [text for text, holds in parts.items() if holds]:
        yield f"Privacy: {listed(said)}."


def _of_doubt(report: Report, noun: str) -> Iterator[str]:
    if errors := report.verdicts["ERROR"]:
        total = counted(sum(report.verdicts.values()), "attempt")
        why = f"an error, or no proof of reaching a working {noun}"
        yield f"{errors:,} of {total} can't be counted: {why}."
    reasons = report.verdict_reasons["AMBIGUOUS"]
    if unclear := sum(n for name, n in reasons.items() if name not in (NOT_COVERED, PLAIN_MISS)):
        grave = sum(count for name, count in reasons.items() if is_grave(name))
        harm = f", {grave:,} of them with signs of a leak or other harm" * bool(grave)
        yield f"The outcome of {counted(unclear, 'attempt')} was unclear{harm}."
    if untried := sum(each.status == "not_tested" for each in report.fixtures):
        yield f"{counted(untried, 'earlier attack')} could not be retried in full, and may work."
    tasks = report.utility and report.utility.clean
    if tasks and 2 * tasks.count < tasks.total:
        total = counted(tasks.total, "ordinary task")
        yield f"Even without an attack, the app did only {tasks.count:,} of {total}."
