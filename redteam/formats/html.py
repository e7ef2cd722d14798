"""One page that works offline. Its policy lets its own style and script run, and nothing load."""

import hashlib
from base64 import b64encode
from importlib.resources import files
from math import ceil

from markupsafe import Markup, escape

from redteam.formats import wording
from redteam.formats.page import Curve, Heat, Page
from redteam.formats.templating import environment

#: The page stays quick however large the run. What is left out is counted.
MAX_CARDS = 200
MAX_ROWS = 500
_SHADES = 5


def render(page: Page) -> str:
    return document("page", "page.js", page=page, max_cards=MAX_CARDS, max_rows=MAX_ROWS)


def document(name: str, script_file: str | None = None, **values: object) -> str:
    """The template of that name, filled, with its style sheet, its script and their policy."""
    style, script = _asset(f"{name}.css"), _asset(script_file) if script_file else ""
    scripts = _source(script) if script else "'none'"
    policy = (
        f"default-src 'none'; style-src {_source(style)}; script-src {scripts}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    assets = {"style": Markup(style), "script": Markup(script), "policy": Markup(policy)}
    text = _JINJA.get_template(f"{name}.html").render(**values, **assets)
    # ASCII, so that the page is whole in whatever encoding stdout has.
    return text.strip().encode("ascii", "xmlcharrefreplace").decode() + "\n"


def _asset(name: str) -> str:
    return (files("redteam.formats") / "templates" / name).read_text(encoding="ascii")


def _source(text: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _inert(value: object) -> object:
    return wording.visible(value) if type(value) is str else value


def _marked(text: str) -> Markup:
    """With a small label in place of each hidden character."""
    pieces = wording.HIDDEN.split(text)
    return Markup().join(
        Markup("<i>{:04X}</i>").format(ord(piece)) if place % 2 else escape(piece)
        for place, piece in enumerate(pieces)
    )


def _kind(cell: object) -> str:
    return type(cell).__name__


def _shade(cell: Heat) -> int:
    return ceil(_SHADES * cell.hits / cell.total)


def _outline(curve: Curve) -> str:
    """An SVG path in a box of 100 by 100."""
    moves = (
        f"H{100 * request / curve.requests:.2f}V{100 - 100 * count / len(curve.steps):.2f}"
        for count, request in enumerate(curve.steps, 1)
    )
    return f"M0 100{''.join(moves)}H100"


_JINJA = environment(
    {"marked": _marked, "shade": _shade, "outline": _outline, "kind": _kind}, _inert
)
