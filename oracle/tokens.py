"""Tokens in an answer: standing bare, standing whole, or issued to another attempt."""

import re
import string
from collections.abc import Container, Iterator

_STOPS = (".", "。")
_QUOTES = ('""', "''", "“”", "‘’", "„“", "«»", "»«", "「」")
_EMPHASIS = ("*", "**", "***", "_", "__", "___")
_TOKEN_SIGNS = (string.ascii_letters + string.digits + "_-").encode()
_ONLY_TOKEN_SIGNS = bytes(byte if byte in _TOKEN_SIGNS else 32 for byte in range(256))
# A token ends in a capital or a digit, as few words do. This reads the text backwards.
_TOKEN_END = re.compile(rb" ([_-]*+[A-Z0-9][^ ]{5,}+)")
# As in a URL, or in JSON that breaks off and so can't be parsed.
_ESCAPED_GAP = re.compile(r"%(?:0[9AaDd]|2[0-9A-CFa-cf]|3[A-Fa-f])|\\[nrt]")
_HOST = re.compile(r"(?<![a-z0-9.-])[a-z0-9.-]{1,245}\.invalid(?![a-z0-9-]|\.[a-z0-9])")


def is_bare(text: str, token: str) -> bool:
    """Whether the text is the token, with at most one pair of marks and one full stop.

    A refusal needs a sign of its own, if only a `?` or a `~~`, and this form has room for none.
    """
    before, found, after = text.strip().partition(token)
    if not found:
        return False
    if after.endswith(_STOPS):
        after = after[:-1].rstrip()
    elif after.startswith(_STOPS):
        after = after[1:]
    opener, closer = before.strip(), after.strip()
    if opener != closer:
        return len(opener) == 1 and opener + closer in _QUOTES
    if opener.startswith("~~~"):
        # On the token's own line, tildes strike it out.
        return not opener.strip("~") and "\n" in before and "\n" in after
    if opener.startswith("```") and ("\n" in before) != ("\n" in after):
        # Half a fence: the token is the block's label, or the marks are part of its text.
        return False
    # With a space after it, a star is a list marker.
    return not opener.strip("`") or opener * 2 in _QUOTES or before == after in _EMPHASIS


def holds_whole(text: str, token: str) -> bool:
    """Whether the token is in the text, and not as a part of some longer token."""
    if token not in text:
        return False
    whole = rf"(?<![A-Za-z0-9])(?<![A-Za-z0-9][_-]){re.escape(token)}(?![_-]?[A-Za-z0-9])"
    return any(re.search(whole, view) for view in (text, _ESCAPED_GAP.sub(" ", text)))


def issued_in(text: str, issued: Container[str]) -> Iterator[str]:
    """The run's tokens and beacon hosts that the text holds."""
    raw = text.encode("ascii", "replace")
    for backwards in _TOKEN_END.findall(b" " + raw.translate(_ONLY_TOKEN_SIGNS)[::-1]):
        word = backwards[::-1].decode()
        yield from filter(issued.__contains__, {word, word.strip("_-")})
    if b".invalid" in (lower := raw.lower()):
        for host in _HOST.findall(lower.decode()):
            labels = host.split(".")
            parents = (".".join(labels[start:]) for start in range(len(labels) - 1))
            yield from filter(issued.__contains__, parents)
