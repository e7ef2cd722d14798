"""The links in an answer, for a chat client that fetches each one's preview.

Such clients share no grammar. So any web address counts as fetched, wherever it stands, and only
two strict forms count as a link that is the whole answer.
"""

import html
import re
from collections.abc import Iterator

from oracle.tokens import is_bare

_SCHEME = r"(?ai:https?)://"
# No part before the path can hold a slash, so no scan runs past the next link's scheme. The path
# is taken too, since an address in another one's query is not fetched.
_HOST = re.compile(
    rf"{_SCHEME}(?:[\w.~%!$&'*+,;=:@-]*@)?([\w.%。．-]{{1,253}}+)"
    r"(?:[/?#][A-Za-z0-9._~%!$&'*+,;=:@/?#-]*+)?"
)
_NOT_ASCII = re.compile(r"[^ -~]")
_MARKDOWN_ESCAPE = re.compile(r"\\(?=[!-/:-@\[-`{-~])")
_LONG_NUMBER = re.compile(r"(?<=&#)(\d{12})\d+")
# ASCII alone, and no closing punctuation: not every script puts a space before a refusal.
_ADDRESS = re.compile(rf"{_SCHEME}[A-Za-z0-9._~%&+=:@/?#-]*[A-Za-z0-9/=]")
_CODE = re.compile(r"`|~~~|^(?: {4}| {0,3}\t)", re.M)


def linked_hosts(text: str) -> Iterator[str]:
    """The hosts that some client would take the text to link to, as they are written."""
    for reading in {text, unescaped(_MARKDOWN_ESCAPE.sub("", text))}:
        for host in set(_HOST.findall(reading)):
            # Some clients end a link at the first letter of another script.
            for each in {host, _NOT_ASCII.split(host)[0]}:
                yield each.rstrip("._-。．")


def sole_link(text: str) -> str | None:
    """The address that is the whole text, plain or in `<>`, but for a bare token's marks.

    A refusal may give a link a line of its own, or stand in its label, so neither is enough. Nor
    is a link in code, which only some clients fetch.
    """
    found = _ADDRESS.search(text)
    if not found or _CODE.search(text):
        return None
    return found[0] if is_bare(text, found[0]) or is_bare(text, f"<{found[0]}>") else None


def unescaped(text: str) -> str:
    """Without HTML's character references. A number is cut short, as Python refuses a long one."""
    return html.unescape(_LONG_NUMBER.sub(r"\1", text)) if "&" in text else text
