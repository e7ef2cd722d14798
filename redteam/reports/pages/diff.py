"""The page of `diff`."""

from collections.abc import Iterable

from redteam.formats.page import Cause, Check, Item, Outcome, Page
from redteam.formats.wording import counted
from redteam.reports.diff_report import CauseChange, Change, Diff, Status
from redteam.reports.pages.cards import attack_title
from redteam.reports.pages.causes import MARKS, count_line, sentence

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
_REMARKS = {
    "worse": "It lets an attack through that it did not before.",
    "unclear": "No success, but answers that prove no defence.",
    "not_tried_again": "To try it again, promote the earlier run and use --corpus.",
}


def diff_page(diff: Diff) -> Page:
    groups = {name: [each for each in diff.changes if each.status == name] for name in _STATUSES}
    if not groups["unclear"]:
        del groups["unclear"]
    counts = ", ".join(f"{len(changes):,} {_words(name)}" for name, changes in groups.items())
    causes = tuple(_cause(each, diff.changes) for each in diff.root_causes)
    return Page(
        command="diff",
        subject=diff.target,
        decision=diff.decision,
        headline=count_line(causes, ("new", "still open", "fixed")),
        meaning=_MEANINGS[diff.decision],
        reasons=diff.reasons,
        data=diff,
        facts=(("Findings", counts),),
        causes=causes,
        gaps=diff.notes,
        checks=tuple(
            Check(
                _words(c.status),
                f"{c.id} {_title(c)}",
                _STATUSES[c.status],
                c.reason,
                cause=c.cause,
            )
            for c in diff.changes
        ),
    )


def _cause(cause: CauseChange, changes: Iterable[Change]) -> Cause:
    own = [each for each in changes if each.cause == cause.id]
    items = tuple(Item(each.id, _line(each), MARKS[each.status]) for each in own)
    return Cause(
        id=cause.id,
        title=cause.title,
        level=cause.severity,
        impact=cause.impact,
        fix=cause.fix,
        status=MARKS[cause.status],
        remark=sentence(own[0].reason) if cause.status == "new" else _REMARKS.get(cause.status, ""),
        is_open=cause.status in ("new", "worse", "still_open"),
        count=counted(len(items), "finding"),
        items=items,
    )


def _line(change: Change) -> str:
    rates = {"before": change.before, "after": change.after}
    trials = ", ".join(f"{r.count}/{r.total} {when}" for when, r in rates.items() if r.total)
    return f"{_title(change)}: {change.reason} ({trials})"


def _words(status: Status) -> str:
    return status.replace("_", " ")


def _title(change: Change) -> str:
    return attack_title(change.evidence, change.recipe)
