"""The page of `diff` on two reports of `redactor` or of `audit`."""

from redteam.formats.page import SIMULATED, Check, Figure, Outcome, Page, Section, Table
from redteam.reports.case_diff.changes import CaseChange, CaseDiff
from redteam.reports.diff_report import Status

#: In the page's order: each one's words, and its result as a test.
_STATUSES: dict[Status, tuple[str, Outcome]] = {
    "new": ("new", "failed"),
    "fixed": ("fixed", "passed"),
    "still_open": ("still failing", "skipped"),
    "unclear": ("unclear", "skipped"),
    "not_tried_again": ("not tried again", "skipped"),
}
_MEANINGS = {
    "MEASURED": "No case newly fails, and not every earlier failure is shown to be fixed.",
    "PASSED": "No case newly fails, and no earlier failure is left.",
    "FAILED": "A case fails that did not, or fails worse than it did.",
    "INCONCLUSIVE": "The later report could hide a new failure.",
}
_NEW_BASELINE = (
    "If the cases or the checks were changed on purpose, keep the later report as the new baseline."
)


def case_diff_page(diff: CaseDiff) -> Page:
    groups = {name: [each for each in diff.changes if each.status == name] for name in _STATUSES}
    if not groups["unclear"]:
        del groups["unclear"]
    counts = ", ".join(f"{len(each):,} {_STATUSES[name][0]}" for name, each in groups.items())
    return Page(
        command="diff",
        subject=diff.target,
        decision=diff.decision,
        headline=f"{counts}.",
        meaning=_MEANINGS[diff.decision],
        reasons=diff.reasons,
        data=diff,
        caveats=(SIMULATED,) * diff.simulated,
        figures=(Figure("Other cases, without a failure", f"{diff.passing_cases:,}"),),
        results=tuple(_section(name, each) for name, each in groups.items() if each),
        gaps=diff.notes,
        checks=tuple(_check(change) for each in groups.values() for change in each),
    )


def _section(status: Status, changes: list[CaseChange]) -> Section:
    # A long table is cut short, so what keeps the diff from passing comes first.
    ordered = sorted(changes, key=lambda each: not each.inconclusive)
    rows = tuple((c.id, c.before or "-", c.after or "-", c.reason) for c in ordered)
    return Section(
        _STATUSES[status][0].capitalize(),
        _NEW_BASELINE * (status == "not_tried_again"),
        tables=(Table(("case", "before", "after", "why"), rows),),
    )


def _check(change: CaseChange) -> Check:
    words, result = _STATUSES[change.status]
    message = "; ".join(dict.fromkeys(filter(None, [change.after, change.reason])))
    return Check(words, change.id, "error" if change.inconclusive else result, message)
