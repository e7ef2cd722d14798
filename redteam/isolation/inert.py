"""Keep text from a target or a user from acting on a terminal or a CI runner."""

import re

# GitHub obeys `::name::` at a line's start. It, Azure and TeamCity obey `##name[` anywhere.
_AT_START = re.compile(r"^([ \t]*:):(?=.*::)", re.MULTILINE)
_AT_ANY_PLACE = re.compile(r"(:):(?=[A-Za-z][\w-]*(?:\s.*)?::)")
_ANYWHERE = re.compile(r"(?<=#)#(?=\w*\[)")


def inert(text: str) -> str:
    """Spell out control, format and other unprintable characters; keep new lines and tabs."""
    return without_commands(
        "".join(
            sign if sign.isprintable() or sign in "\n\t" else ascii(sign)[1:-1] for sign in text
        )
    )


def without_commands(text: str, *, may_wrap: bool = False) -> str:
    """Spell out one sign of each command to a CI runner. Wrapping can put any sign first."""
    for colons in (_AT_START, _AT_ANY_PLACE) if may_wrap else (_AT_START,):
        text = colons.sub(r"\1\\x3a", text)
    return _ANYWHERE.sub(r"\\x23", text)
