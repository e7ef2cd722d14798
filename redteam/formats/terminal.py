"""A page as terminal text, which ends with the decision. Strings go in as `Text`, never markup."""

import io
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from textwrap import indent

from rich import box
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table as Grid
from rich.text import Text

from redteam.core.rates import Rate
from redteam.formats import wording
from redteam.formats.page import (
    TONES,
    Card,
    Cause,
    Cell,
    Mark,
    Page,
    Section,
    Table,
    Tone,
    Transcript,
)
from redteam.isolation.inert import without_commands

MAX_LISTED = 10
MAX_ROWS = 40
_WIDTH = 100
#: A column with a longer text is prose, and may wrap down to this width.
_PROSE = 24
_GRAVE = ("critical", "high")
_STYLES: dict[Tone, str] = {
    "plain": "cyan",
    "good": "green",
    "bad": "red",
    "high": "yellow",
    "unsure": "yellow",
    "quiet": "dim",
}


def render(page: Page) -> str:
    console = Console(file=(buffer := io.StringIO()), width=_WIDTH, force_terminal=False)
    _print(page, console, ())
    return buffer.getvalue()


def print_page(page: Page, files: tuple[str, ...] = ()) -> None:
    """Print a page, and name the report `files` that were written."""
    _print(page, _stdout(), files)


def print_summary(page: Page, file: str) -> None:
    """Print a page's results in full and its decision. The background is left to `file`."""
    # The key figures repeat the tables. The meaning names the limit, so it precedes the reasons.
    brief = replace(page, background=(), figures=(), reasons=(page.meaning, *page.reasons))
    _print(brief, _stdout(), (file,), max_rows=sys.maxsize)


def print_card(card: Card) -> None:
    console = _stdout()
    console.print(_heading(card))
    console.print(_text(wording.card_text(card)), soft_wrap=True)


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Rich falls silent and exits with 1. A command must still finish, with its own code."""
        with suppress(SystemExit):
            super().on_broken_pipe()


def _stdout() -> Console:
    return _Console(width=None if Console().is_terminal else _WIDTH)


def _print(page: Page, console: Console, files: tuple[str, ...], max_rows: int = MAX_ROWS) -> None:
    for part in _parts(page, max_rows):
        if isinstance(part, Grid) and (part.min_width or 0) > console.width:
            # Squeezed into a narrow terminal, a table would lose digits and whole columns.
            part.width = part.min_width
        console.print(part, crop=False, soft_wrap=isinstance(part, Text) and bool(part.no_wrap))
    if files or page.steps:
        console.print()
    if files:
        console.print(_text(f"Report: {' and '.join(files)}"), soft_wrap=True)
    for step in page.steps:
        console.print(_text(f"{step.purpose}:"))
        console.print(_text(f"  {step.command}", "bold"), soft_wrap=True)


def _parts(page: Page, max_rows: int) -> Iterator[RenderableType]:
    yield _text(f"redteam {page.command} against {page.subject}", "bold")
    yield from (_text(caveat, "dim") for caveat in page.caveats)
    decision = _text(page.decision, f"bold {_STYLES[TONES[page.decision]]}")
    decision += _text(f"  {page.headline}")
    if page.facts:
        yield from ("", decision)
        yield from (_indented(f"{label}: {text}") for label, text in page.facts)
    if page.causes:
        yield _text("\nCauses", "bold")
    for cause in page.causes[:max_rows]:
        yield from _cause(cause)
    yield from map(_text, wording.left_out(len(page.causes) - max_rows))
    for section in (*page.results, *page.background):
        if not section.curve:
            yield from _section(section, max_rows)
    if page.figures or page.gaps:
        yield ""
    for figure in page.figures:
        yield _text(f"{figure.label}: {figure.value}" + f" ({figure.detail})" * bool(figure.detail))
    yield from map(_text, page.gaps)
    yield ""
    yield decision
    yield from map(_indented, wording.first_of(page.reasons, MAX_LISTED) or [page.meaning])
    # The end of a long output is what stays on the screen.
    yield from (
        Padding(_cause_line(c), (0, 0, 0, 2), expand=False) for c in page.causes[:MAX_LISTED]
    )
    yield from map(_indented, wording.left_out(len(page.causes) - MAX_LISTED))


def _cause_line(cause: Cause) -> Text:
    status = f"{cause.status.text}  " if cause.status else ""
    tone = cause.status.tone if cause.status else "bad" if cause.level in _GRAVE else "unsure"
    return _text(f"{status}{cause.level}  {cause.title}", _STYLES[tone])


def _cause(cause: Cause) -> Iterator[RenderableType]:
    yield _cause_line(cause)
    if told := wording.impact_of(cause):
        yield _indented(told)
    if cause.is_open:
        yield _indented(f"Fix: {cause.fix.title}. {cause.fix.text}", "dim")
    lines = wording.first_of([*map(wording.item_text, cause.items)], MAX_LISTED)
    yield from (_indented(line, "dim") for line in lines)


def _section(section: Section, max_rows: int) -> Iterator[RenderableType]:
    yield _text(f"\n{section.title}", "bold")
    if section.intro:
        yield _text(section.intro, "dim")
    for card in section.cards[:MAX_LISTED]:
        yield _heading(card)
        yield _indented(f"{wording.asr_of(card)}. {card.recipe}")
        yield _indented(" ".join(card.remarks) or card.proves, "dim")
        if card.transcript:
            yield _quoted(card.transcript)
    yield from map(_text, wording.left_out(len(section.cards) - MAX_LISTED))
    for table in section.tables:
        yield ""
        yield _table(replace(table, rows=table.rows[:max_rows]))
        yield from map(_text, wording.left_out(len(table.rows) - max_rows))
    yield from map(_text, section.notes)
    yield from map(_quoted, section.transcripts)


def _heading(card: Card) -> Text:
    if not card.counts:
        return _text(card.id, "bold")
    level = wording.level_of(card)
    style = "red" if level in _GRAVE else "yellow"
    return _text(f"{card.id}  {level}  {wording.title_of(card)}", style)


def _table(table: Table) -> Grid:
    grid = Grid(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    rows = [[_cell(cell) for cell in row] for row in table.rows]
    widths = []
    for place, heading in enumerate(table.headings):
        # Only prose may wrap: an id or a rate is of no use in two pieces.
        prose = any(
            isinstance(cell := row[place], str) and len(cell) > _PROSE for row in table.rows
        )
        right = table.is_numeric(place) or any(isinstance(row[place], Rate) for row in table.rows)
        title = _text(heading.replace(" ", "\n", 1) if len(heading) > 12 else heading)
        grid.add_column(
            title, justify="right" if right else "left", no_wrap=not prose, overflow="fold"
        )
        texts = [*title.split(), *(row[place] for row in rows)]
        widths.append(_PROSE if prose else max(text.cell_len for text in texts))
    grid.min_width = sum(widths) + 2 * (len(widths) - 1)
    for row in rows:
        grid.add_row(*row)
    return grid


def _cell(cell: Cell) -> Text:
    return _text(wording.cell_text(cell), _STYLES[cell.tone] if isinstance(cell, Mark) else "")


def _quoted(transcript: Transcript) -> Text:
    """A transcript, unwrapped: a wrapped line would lose its mark, and could pass for ours."""
    text = without_commands(wording.visible(wording.captioned(transcript)))
    return Text(indent(text, "  "), no_wrap=True)


def _indented(text: str, style: str = "") -> RenderableType:
    return Padding(_text(text, style), (0, 0, 0, 2), expand=False)


def _text(text: str, style: str = "") -> Text:
    return Text(without_commands(wording.visible(text), may_wrap=True), style=style)
