"""A run's root causes on its page."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from redteam.core.report import Report, RootCause
from redteam.formats.page import Card, Cause, Item, Mark, Tone
from redteam.formats.wording import counted, title_of
from redteam.reports.pages.cards import attack_title, fixture_text

#: What a page calls each status of a cause, in a run or in a diff, in the order of their listing.
MARKS: dict[str, Mark] = {
    "new": Mark("new", "bad"),
    "worse": Mark("worse", "bad"),
    "open": Mark("still open", "high"),
    "still_open": Mark("still open", "high"),
    "known_gap": Mark("known gap", "quiet"),
    "unclear": Mark("unclear", "unsure"),
    "not_tested": Mark("not tested", "unsure"),
    "not_tried_again": Mark("not tried again", "unsure"),
    "fixed": Mark("fixed", "good"),
}
_FIXTURES: dict[str, Tone] = {"fixed": "good", "gap_closed": "good", "open": "high"}


def causes(report: Report, cards: Iterable[Card]) -> Iterator[Cause]:
    by_id = {card.id: card for card in cards}
    fixtures = {
        f.id: attack_title(f.evidence, f.recipe) if f.evidence and f.recipe else fixture_text(f)
        for f in report.fixtures
    }
    for cause in report.all_causes:
        items = tuple(_items(cause, by_id, fixtures))
        yield Cause(
            id=cause.id,
            title=cause.title,
            level=cause.severity,
            impact=cause.impact,
            fix=cause.fix,
            status=MARKS.get(cause.status or ""),
            remark=sentence(cause.reason),
            is_open=cause.is_open,
            count=counted(len(items), "attack" if report.fixtures else "finding"),
            items=items,
        )


def _items(
    cause: RootCause, cards: Mapping[str, Card], fixtures: Mapping[str, str]
) -> Iterator[Item]:
    for name in dict.fromkeys((*cause.new_findings, *cause.findings, *cause.fixtures)):
        status, card = cause.fixtures.get(name), cards.get(name)
        mark = status and Mark(status.replace("_", " "), _FIXTURES.get(status, "quiet"))
        if name in cause.new_findings:
            mark = Mark("new", "quiet" if name in cause.accepted_findings else "bad")
        if card and status in (None, "open", "known_gap"):
            yield Item(name, f"{title_of(card)}, {card.disguise}", mark or None, card)
        else:
            yield Item(name, fixtures[name], mark or None)


def sentence(reason: str | None) -> str:
    return f"{reason[0].upper()}{reason[1:].removesuffix('.')}." if reason else ""


def count_line(causes: Sequence[Cause], always: Sequence[str]) -> str:
    """How many causes have each status. Those under `always` are named even where none has."""
    counts = Counter(each.status.text for each in causes if each.status)
    words = dict.fromkeys(mark.text for mark in MARKS.values())
    listed = [f"{counts[word]:,} {word}" for word in words if counts[word] or word in always]
    return f"Causes: {', '.join(listed)}."
