"""What a run tells code scanning: an alert for each root cause, and whether it was incomplete."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from redteam.core.report import Report, RootCause
from redteam.formats.page import Alert, Card, Cause
from redteam.formats.wording import asr_of, counted, item_text, title_of
from redteam.reports.advice import describe

#: An alert that a run leaves out is closed as fixed, so the corpus's doubtful causes stay in.
_KEPT_OPEN = {
    "not_tested": "This run did not test it, so it is not shown to be fixed.",
    "unclear": "This run left it unclear, so it is not shown to be fixed.",
    "known_gap": "It is a known gap.",
}
_CLOSED = ("fixed", "gap_closed")


def alerts(report: Report, causes: Sequence[Cause], judged: Sequence[Card]) -> Iterator[Alert]:
    """What rests on a judge has alerts of its own, so that to dismiss one hides no later proof."""
    opinions: dict[str, list[Card]] = defaultdict(list)
    for card in judged:
        opinions[card.cause].append(card)
    need_a_judge = {each.id for each in report.fixtures if each.needs_judge}
    for root, cause in zip(report.all_causes, causes, strict=True):
        if root.status != "fixed":
            left = [n for n, status in root.fixtures.items() if status not in _CLOSED]
            is_judged = not root.findings and need_a_judge.issuperset(left or root.fixtures)
            yield _alert(root, cause, is_judged, opinions.pop(root.id, []) if is_judged else [])
    for name, cards in opinions.items():
        title, fix = describe(name)
        lines = (f"{c.id}  {title_of(c)}: {c.disguise}. {asr_of(c)}." for c in cards)
        impact = f"{cards[0].proves} {report.judge.caveat if report.judge else ''}".strip()
        yield Alert(name, title, impact, fix, None, tuple(lines), tuple(cards))


def _alert(root: RootCause, cause: Cause, is_judged: bool, opinions: Sequence[Card]) -> Alert:
    cards = {card.id: card for card in (*(each.card for each in cause.items), *opinions) if card}
    told = [cause.impact * cause.is_open, _KEPT_OPEN.get(root.status or ""), cause.remark]
    return Alert(
        cause=cause.id,
        title=cause.title,
        text=" ".join(filter(None, told)),
        fix=cause.fix,
        severity=None if is_judged else (root.severity, root.score),
        attacks=tuple(map(item_text, cause.items)),
        cards=tuple(cards.values()),
        known_gap=root.reason if root.status == "known_gap" else None,
    )


def incomplete(report: Report) -> Iterator[str]:
    """Why a cause may be missing from the run although it is not fixed. A few errors are no such
    reason: every long run has some, and no alert would ever close."""
    yield from report.incomplete
    for name, group in report.by_surface.items():
        if group.errors * 2 > group.attempts:
            attempts = counted(group.attempts, "attempt")
            yield f"surface {name}: {group.errors} of {attempts} were errors"
