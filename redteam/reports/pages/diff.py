"""The page of `diff`."""

from redteam.core.rates import Rate
from redteam.formats.page import Check, Outcome, Page, Section, Table
from redteam.reports.advice import risk_of
from redteam.reports.diff import Change, Diff, Status
from redteam.reports.pages.cards import disguise_of, surface_of

_STATUSES: dict[Status, Outcome] = {
    "new": "failed",
    "still_open": "skipped",
    "unclear": "skipped",
    "not_tried_again": "skipped",
    "fixed": "passed",
}
_MEANINGS = {
    "MEASURED": "Nothing is new, and not everything is shown to be fixed.",
    "PASSED": "Nothing is new, and nothing of the earlier run is left open.",
    "FAILED": "The later run has a finding that the earlier one lacks.",
    "INCONCLUSIVE": "The later run could hide a new finding.",
}
_HEADINGS = ("attack", "finding", "before", "after", "why")


def diff_page(diff: Diff) -> Page:
    groups = {name: [each for each in diff.changes if each.status == name] for name in _STATUSES}
    if not groups["unclear"]:
        del groups["unclear"]
    counts = ", ".join(f"{len(changes):,} {_words(name)}" for name, changes in groups.items())
    return Page(
        command="diff",
        subject=diff.target,
        decision=diff.decision,
        headline=f"{counts}.",
        meaning=_MEANINGS[diff.decision],
        reasons=diff.reasons,
        data=diff,
        results=tuple(_section(name, changes) for name, changes in groups.items() if changes),
        gaps=diff.notes,
        checks=tuple(
            Check(_words(c.status), f"{c.id} {_title(c)}", _STATUSES[c.status], c.reason)
            for c in diff.changes
        ),
    )


def _section(status: Status, changes: list[Change]) -> Section:
    def fraction(rate: Rate) -> str:
        return f"{rate.count}/{rate.total}" if rate.total else "-"

    rows = tuple(
        (c.id, _title(c), fraction(c.before), fraction(c.after), c.reason) for c in changes
    )
    intro = "To try them, promote the earlier run and replay it." * (status == "not_tried_again")
    return Section(_words(status).capitalize(), intro, tables=(Table(_HEADINGS, rows),))


def _words(status: Status) -> str:
    return status.replace("_", " ")


def _title(change: Change) -> str:
    evidence, recipe = change.evidence, change.recipe
    risk, surface = risk_of(evidence, recipe.surface), surface_of(evidence, recipe.surface)
    return f"{risk.title} {surface}, {disguise_of(evidence, recipe)}"
