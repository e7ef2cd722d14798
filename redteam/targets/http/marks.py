"""Placeholders and variables in pasted text, kept apart from text that only looks like them."""

import re
from typing import Any
from urllib.parse import quote

from redteam.wire.templates import as_template

#: Two of Unicode's non-characters stand around each, so it survives being parsed as JSON or XML.
MARK = re.compile("\ufdd2([^\ufdd3]*)\ufdd3")


def slot(name: str) -> str:
    return f"\ufdd2{{{{{name}}}}}\ufdd3"


def variable(name: str) -> str:
    return f"\ufdd2${{{name}}}\ufdd3"


def marked(template: str) -> str:
    """A text in which the user wrote placeholders and variables."""
    return re.sub(r"\$\{[^{}]+\}|\{\{\w+\}\}", "\ufdd2\\g<0>\ufdd3", template)


def quoted(text: str) -> str:
    """Percent-encoded, but for its marks."""
    parts = enumerate(MARK.split(text))
    return "".join(
        f"\ufdd2{part}\ufdd3" if place % 2 else quote(part, safe="", errors="replace")
        for place, part in parts
    )


def template(value: Any) -> Any:
    """The value as a target file writes it."""
    if isinstance(value, dict):
        return {key: template(each) for key, each in value.items()}
    if isinstance(value, list):
        return [template(each) for each in value]
    if not isinstance(value, str):
        return value
    parts = enumerate(MARK.split(value))
    return "".join(part if place % 2 else as_template(part) for place, part in parts)
