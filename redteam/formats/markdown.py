"""GitHub-flavoured Markdown, short enough for a comment on a pull request.

Escaping is not enough there: addresses, @mentions and #references are linked after it is undone.
So any word that is not plainly harmless stands in a code span.
"""

import re
import sys

from redteam.formats import wording
from redteam.formats.page import Page
from redteam.formats.templating import environment

#: GitHub takes 65,536 characters in a comment.
MAX_LENGTH = 65_000
#: From the fullest to the shortest: the findings in full, and the rows of a table.
_SIZES = ((10, 50), (5, 20), (2, 10), (0, 5))

_MAX_TEXT = 1000

_HARMLESS = re.compile(
    r"\(?(?:--)?[a-z0-9]+(?:(?:[-_.,'/+]|%-)[a-z0-9]+)*%?(?:\(\))?\)?[.,;:]?|[-=+]|\.\.\.",
    re.IGNORECASE | re.ASCII,
)
_LINKED = re.compile(r"www\.|gh-\d|[0-9a-f]{7}", re.IGNORECASE)


def render(page: Page) -> str:
    for cards, rows in _SIZES:
        text = _render(page, cards, rows)
        if len(text) <= MAX_LENGTH:
            break
    return text


def render_whole(page: Page) -> str:
    """With every row and finding, however long that is. For a file, not a comment."""
    return _render(page, sys.maxsize, sys.maxsize)


def _render(page: Page, cards: int, rows: int) -> str:
    text = _JINJA.get_template("page.md").render(page=page, max_cards=cards, max_rows=rows)
    return re.sub(r"\n{3,}(?=[#<|*>-])", "\n\n", text).strip() + "\n"


def _text(text: str) -> str:
    short = text if len(text) <= _MAX_TEXT else f"{text[:_MAX_TEXT]} ..."
    return " ".join(map(_word, wording.visible(short).split()))


def _word(word: str) -> str:
    if _HARMLESS.fullmatch(word) and not _LINKED.search(word):
        return word
    core = word.rstrip(".,;:") or word
    return _code(core) + word[len(core) :]


def _cell(text: str) -> str:
    # A bar ends a cell even inside a code span, and parsers differ on how it is escaped.
    return _text(text.replace("|", "¦"))


def _code(text: str) -> str:
    ticks = "`" * (_longest_run(text) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def _fenced(text: str) -> str:
    fence = "`" * max(3, _longest_run(text) + 1)
    return f"{fence}text\n{wording.visible(text)}\n{fence}"


def _longest_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


_JINJA = environment({"text": _text, "cell": _cell, "code": _code, "fenced": _fenced})
