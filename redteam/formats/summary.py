"""A run's summary, as one HTML page that prints on one sheet of A4 or Letter.

The page has no script and clips nothing. Its height is reckoned here, from the measures of
summary.css, and the least important is left out, and counted, until it fits.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from encoders import InputError
from redteam.formats.html import document
from redteam.formats.page import Page, Summary, SummaryRow
from redteam.formats.text_width import BOLD, lines_of, shortened, width_of
from redteam.formats.wording import counted, visible

ONLY_OF_A_RUN = (
    "--format summary: only a run of adaptive, matrix or replay has one; use --format html"
)

#: In points: the height of Letter and the width of A4, within the margins.
_HEIGHT, _WIDTH = 720, 504
#: The size and the line height of small text.
_SMALL, _LINE = 8.5, 12
#: All that has one height on every page: rules, gaps, headings, the footer, and some to spare.
_FRAME = 176
#: The size of everything on a page that would otherwise list hardly a cause.
_DENSE = 0.88
#: In ems.
_NAME_WIDTH, _LABEL_WIDTH = 60, 36
#: A longer name is set smaller.
_SHORT_NAME = 21
#: So many causes keep their second line for as long as so many are listed.
_FEW_DETAILS, _FEW_ROWS = 3, 5
#: No page holds more.
_MOST_ROWS = 30

_Labels = tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class _Sheet:
    """What is printed of a summary's labels and causes, each with the count of the rest."""

    scale: float
    labels: _Labels
    more_labels: str
    rows: tuple[SummaryRow, ...]
    more_rows: str


def render(page: Page) -> str:
    if not (summary := page.summary):
        raise InputError(ONLY_OF_A_RUN)
    summary = replace(summary, name=shortened(summary.name, _NAME_WIDTH))
    for sheet in _sheets(summary):
        if _height(summary, sheet) <= _HEIGHT:
            break
    traits = {"is_long": _has_long_name(summary), "passed": page.decision == "PASSED"}
    return document("summary", None, summary=summary, sheet=sheet, **traits)


def _sheets(summary: Summary) -> Iterator[_Sheet]:
    """From the fullest to the barest."""
    short = [(key, shortened(value, _LABEL_WIDTH)) for key, value in summary.labels]
    many, some, few = _labels(summary.labels, 12), _labels(short, 4), _labels(short, 2)
    most = min(len(summary.rows), _MOST_ROWS)
    least = min(most, _FEW_ROWS)
    steps = [
        (1, many, most, most),
        *((1, some, most, details) for details in range(most, _FEW_DETAILS - 1, -1)),
        *((1, some, rows, _FEW_DETAILS) for rows in range(most, least - 1, -1)),
        *((_DENSE, some, rows, _FEW_DETAILS) for rows in range(most, least - 1, -1)),
        *((_DENSE, few, least, details) for details in range(_FEW_DETAILS, -1, -1)),
        *((_DENSE, few, rows, 0) for rows in range(least, -1, -1)),
    ]
    for scale, labels, rows, details in steps:
        shown = enumerate(summary.rows[:rows])
        yield _Sheet(
            scale,
            labels,
            _more_labels(len(summary.labels) - len(labels), bool(labels)),
            tuple(row if place < details else replace(row, detail="") for place, row in shown),
            _more_rows(summary.rows[rows:]),
        )


def _labels(labels: Iterable[tuple[str, str]], lines: int) -> _Labels:
    """Those that fit into so many lines, in their order."""
    kept: _Labels = ()
    for label in labels:
        if _small(_label_text((*kept, label)), _WIDTH) <= lines * _LINE:
            kept += (label,)
    return kept


def _label_text(labels: Iterable[tuple[str, str]]) -> str:
    return " - ".join(f"{key}: {value}" for key, value in labels)


def _more_labels(count: int, after_some: bool) -> str:
    return f"{counted(count, 'more label' if after_some else 'label')} in the full report" * bool(
        count
    )


def _more_rows(rows: Sequence[SummaryRow]) -> str:
    if not rows:
        return ""
    levels = Counter(each.level for each in rows if each.is_open)
    others = Counter(each.status.text for each in rows if each.status and not each.is_open)
    parts = [f"{count:,} open and {level}" for level, count in levels.items()]
    parts += [f"{count:,} {status}" for status, count in others.items()]
    return f"{len(rows):,} more in the full report: {', '.join(parts)}."


def _has_long_name(summary: Summary) -> bool:
    return width_of(summary.name) > _SHORT_NAME


def _text(text: str, size: float, line: float, width: float) -> float:
    return line * lines_of(visible(text), width / size)


def _small(text: str, width: float) -> float:
    return _text(text, _SMALL, _LINE, width)


def _height(summary: Summary, sheet: _Sheet) -> float:
    """In points, and never less than a browser makes it."""
    whole = _WIDTH / sheet.scale
    in_box, in_row = whole - 30, whole - 76 - 66 * any(row.status for row in sheet.rows)

    def column(*paragraphs: tuple[str, str]) -> float:
        # The opening words are bold, and so about two letters wider.
        return sum(3 + _small(f"{lead}mm {text}", whole / 2 - 12) for lead, text in paragraphs)

    size, line = (12, 16) if _has_long_name(summary) else (20, 25)
    labels = f"{_label_text(sheet.labels)} - {sheet.more_labels}" * bool(summary.labels)
    return sheet.scale * (
        _FRAME
        + _text(summary.name, size * BOLD, line, whole)
        + _small(" - ".join(summary.facts), whole)
        + _small(labels, whole)
        + sum(_text(each, 10.5, 15, in_box) for each in summary.headlines)
        + _small(summary.meaning, in_box)
        + 11 * bool(summary.cautions)
        + sum(_small(each, in_box - 10) for each in summary.cautions)
        + 33 * bool(summary.rows)
        + sum(8 + _text(row.title, 9 * BOLD, _LINE, in_row) for row in sheet.rows)
        + sum(_small(row.detail, in_row) for row in sheet.rows)
        + (4 + _small(sheet.more_rows, whole)) * bool(sheet.more_rows)
        + max(column(*summary.tested), column(*summary.not_tested))
        + max(column(("", summary.proves)), column(("", summary.does_not_prove)))
    )
