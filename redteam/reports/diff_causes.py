"""What became of each root cause between two runs, from what became of its findings."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

from redteam.core.report import Report, RootCause
from redteam.reports.diff_report import CauseChange, Change, Status
from redteam.reports.fixtures import ONLY_THE_WAY_IN

#: A cause has the first of these that one of its findings has.
_ORDER = ("new", "worse", "still_open", "unclear", "not_tried_again", "fixed")


def cause_changes(changes: Iterable[Change], old: Report, new: Report) -> list[CauseChange]:
    """The new first, then the gravest."""
    before = {each.id: each for each in old.root_causes}
    after = {each.id: each for each in new.all_causes}
    groups: dict[str, list[Change]] = defaultdict(list)
    for change in changes:
        groups[change.cause].append(change)
    # The earlier run had their findings under another cause.
    regrouped = {each.id for each in new.root_causes if each.findings}.difference(groups)
    groups |= {name: [] for name in regrouped}
    found = []
    for name, own in groups.items():
        now = after.get(name)
        told = now if now and now.is_open else before[name]
        cause = CauseChange(
            **told.model_dump(include={"id", "title", "severity", "impact", "fix"}),
            status=_status(own, now) if name in before or name in regrouped else "new",
            findings=tuple(each.id for each in own),
        )
        found.append((_ORDER.index(cause.status), -told.score, name, cause))
    return [each[-1] for each in sorted(found)]


def _status(changes: Sequence[Change], now: RootCause | None) -> Status | Literal["worse"]:
    if any(each.status == "new" for each in changes):
        return "worse"
    if now and now.is_open and now.findings:
        return "still_open"
    # A fixture stays open while other wordings of it get through, but those have another cause.
    closed = {name for name, status in (now.fixtures if now else {}).items() if status == "fixed"}
    statuses: list[Status] = [
        "fixed" if each.reason == ONLY_THE_WAY_IN and each.id in closed else each.status
        for each in changes
    ]
    if now and now.status != "fixed":
        statuses.append("unclear" if now.status == "unclear" else "not_tried_again")
    return min(statuses, key=_ORDER.index)
