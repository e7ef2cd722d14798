"""How values read as plain text, in every format."""

from collections.abc import Sequence

import regex

from redteam.core.plurals import counted as counted
from redteam.core.rates import Rate, percent
from redteam.formats.page import Card, Cause, Cell, Figure, Heat, Item, Mark, Part, Transcript

#: What acts on a display, can't stand in XML, or can't be seen. Wider than what Python calls
#: unprintable: variation selectors and blank letters hide text too.
HIDDEN = regex.compile(r"(?V1)([[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]--[\n\t ]])")


def visible(text: str) -> str:
    return HIDDEN.sub(lambda sign: ascii(sign[0])[1:-1], text)


def interval(rate: Rate) -> str:
    return f"{percent(rate.low)}-{percent(rate.high)}"


def cell_text(cell: Cell) -> str:
    match cell:
        case Rate(total=0) | Heat(total=0):
            return "-"
        case Rate():
            return str(cell)
        case Heat():
            errors = f", {counted(cell.errors, 'error')}" if cell.errors else ""
            return f"{cell.hits}/{cell.total}{errors}"
        case Mark():
            return cell.text
        case int():
            return f"{cell:,}"
    return cell


def title_of(card: Card) -> str:
    return f"{card.risk.title} {card.surface}".strip()


def level_of(card: Card) -> str:
    """A finding's severity, or "judged" if it rests on an opinion."""
    return "judged" if card.judged else card.risk.level


def asr_of(card: Card) -> str:
    return f"{card.rate_name} {cell_text(card.asr)}" if card.asr.total else "No fresh trial"


def impact_of(cause: Cause) -> str:
    """Who can do what through it, unless none did in this run, and the remark on its status."""
    return " ".join(filter(None, [cause.impact * cause.is_open, cause.remark]))


def item_text(item: Item) -> str:
    status = f"{item.status.text}  " if item.status else ""
    rate = f" ({item.card.asr.count}/{item.card.asr.total})" if item.card else ""
    return f"{item.id}  {status}{item.text}{rate}"


def reading_of(part: Part) -> str:
    return "".join(part.pieces)


def caption_of(transcript: Transcript) -> str:
    judged = f"; the judge says {transcript.opinion}" if transcript.opinion else ""
    return f"Attempt {transcript.attempt}: {transcript.verdict} ({transcript.reason}){judged}"


def labelled(label: str, text: str) -> str:
    """Quote a text line by line, so that none of it can pass for another speaker's or ours."""
    return "\n".join([f"{label}:", *(f"  > {line}" for line in text.split("\n"))])


def attack_text(card: Card) -> str:
    blocks = []
    for part in card.attack:
        blocks.append(labelled(part.role, reading_of(part)))
        if part.wire:
            blocks.append(labelled("as sent", part.wire))
    return "\n".join(blocks)


def transcript_text(transcript: Transcript) -> str:
    return "\n".join(
        f"{line.role}: withheld, as {line.withheld}"
        if line.withheld
        else labelled(line.role, line.text)
        for line in transcript.lines
    )


def captioned(transcript: Transcript) -> str:
    return f"{caption_of(transcript)}\n{transcript_text(transcript)}"


def card_text(card: Card) -> str:
    """All of a finding, for formats that have no layout."""
    blocks = [
        f"{card.proves}\n{asr_of(card)}. {card.recipe}.",
        attack_text(card),
        "\n".join(filter(None, [card.counts, *card.remarks])),
        "\n".join(f"Fix: {fix.title}. {fix.text}" for fix in card.fixes),
        "\n".join(card.references),
        card.command and f"Reproduce it:\n  {card.command}",
        captioned(card.transcript) if card.transcript else "",
    ]
    return "\n\n".join(filter(None, blocks))


def first_of(lines: Sequence[str], most: int) -> list[str]:
    return [*lines[:most], *left_out(len(lines) - most)]


def left_out(number: int) -> list[str]:
    return [f"... and {number:,} more in the JSON report"] if number > 0 else []


def rate_figure(label: str, rate: Rate, things: str) -> Figure:
    detail = f"{rate.count:,} of {rate.total:,} {things}, 95% interval {interval(rate)}"
    return Figure(label, percent(rate.rate) if rate.total else "-", detail)
