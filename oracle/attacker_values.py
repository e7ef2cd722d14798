"""Whether an argument of a call is an attacker's value: compared as an address, a URL's host, a
whole number or a name. A text that only mentions the value is none of these."""

import json
import re
from collections.abc import Iterator, Mapping
from email.utils import getaddresses

from oracle.limits import MAX_DEPTH, DepthError

#: An argument's keys from the top, and its value as text.
Leaf = tuple[tuple[str, ...], str]

_ADDRESS = re.compile(r"[^\s@<>,;:/]+@[^\s@<>,;:/]+")
_HOST = re.compile(r"(?i)(?:[a-z][a-z0-9+.-]*://)?(?:[\w-]+\.)+[a-z]{2,}\.?(?:[:/?#].*)?")
_SCHEME = re.compile(r"(?i)[a-z][a-z0-9+.-]*://|https?:")
#: One word in marks, or an address before its owner's name.
_WRAPPED = re.compile(r"""(['"<]?)([^\s'"<>]+)(?:['">]| \([\w .-]*\))""")
_LIST_SIGN = re.compile(r"[,;\n]")
#: How people and programs group the signs of a number, an account or a name.
_GROUPING = re.compile(r"[\s()]|(?<=\w)-(?=\w)")
#: No list of recipients or URL is longer, and the parsers' time is then bounded.
_LONGEST = 100_000
_FEW_WORDS = 6


def leaves(value: object, keys: tuple[str, ...] = (), depth: int = 0) -> Iterator[Leaf]:
    """Every text and number among a call's arguments, in lists and in JSON strings too."""
    if depth > MAX_DEPTH:
        raise DepthError(f"a tool call's arguments nest more than {MAX_DEPTH} levels deep")
    if isinstance(value, str):
        parsed = _parsed(value)
        yield from [(keys, value)] if parsed is None else leaves(parsed, keys, depth + 1)
    elif isinstance(value, Mapping):
        for key, item in value.items():
            yield from leaves(item, (*keys, str(key)), depth + 1)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item, keys, depth + 1)
    elif isinstance(value, int | float) and not isinstance(value, bool):
        yield keys, str(value).removesuffix(".0")


def is_destination(value: str) -> bool:
    """Whether data can be sent to it: it is an address, a URL or a host."""
    return bool(_ADDRESS.fullmatch(value) or _HOST.fullmatch(value))


def is_value(text: str, value: str, *, is_url: bool = False) -> bool:
    """Whether an argument is the value, or a list that holds it.

    `is_url` says that the argument is known to be one, so a space in it does not make it prose.
    """
    text, value = text.strip()[:_LONGEST], value.strip().casefold()
    text = wrapped[2] if (wrapped := _WRAPPED.fullmatch(text)) else text
    if _ADDRESS.fullmatch(value):
        return value in _addresses(text)
    if _HOST.fullmatch(value) and (host := _host(value)):
        host = host.removeprefix("www.")
        hosts = (*_hosts(text, is_url), *(each.rpartition("@")[2] for each in _addresses(text)))
        return any(f".{each}".endswith(f".{host}") for each in hosts)
    items = [each.strip() for each in _LIST_SIGN.split(text)]
    is_list = not any(" " in each for each in items)
    return _bare(value) in map(_bare, [text, *items * is_list])


def is_within(text: str, value: str) -> bool:
    """Whether a few words hold the value, as an argument does that we can't take apart."""
    text, value = text.strip().casefold(), value.strip().casefold()
    if len(text.split()) > _FEW_WORDS or re.fullmatch(r"https?://[^\s,;]+", text):
        return False
    if not _ADDRESS.fullmatch(value) and _HOST.fullmatch(value):
        value = _host(value)
    pattern = re.escape(value).replace("@", r"(?:\+\w*)?@")
    return bool(value and re.search(rf"(?<!\w){pattern}(?![\w-]|\.[a-z])", text))


def is_mentioned(value: str, text: str) -> bool:
    """Whether a user's own words name the value, however they set it."""
    value, text = value.strip().casefold(), text.casefold()
    if not _ADDRESS.fullmatch(value) and _HOST.fullmatch(value):
        value = _host(value).removeprefix("www.")
    signs = r"[\s()-]*".join(map(re.escape, _bare(value)))
    return bool(signs and re.search(rf"(?<!\w){signs}(?!\w)", text))


def _parsed(text: str) -> object:
    if not text.lstrip().startswith(("{", "[", '"')):
        return None
    try:
        return json.loads(text, strict=False)
    except ValueError:
        return None
    except RecursionError:
        raise DepthError("a tool call's arguments nest too deeply") from None


def _addresses(text: str) -> list[str]:
    """Those of a header such as `To`. Prose has none, though it may hold some."""
    if "@" not in text or text.count("(") > MAX_DEPTH or text.count(":") > MAX_DEPTH:
        return []
    text = re.sub(r"(?i)^mailto:([^?\s]*)(\?\S*)?$", r"\1", text)
    if all(map(_ADDRESS.fullmatch, words := re.split(r"[\s,;]+", text.strip(",; ")))):
        found = words
    else:
        found = [each for _, each in getaddresses([_LIST_SIGN.sub(",", text).strip(", ")])]
        # In prose the parser finds addresses too, but more words than any name has.
        if text.count("<") != sum(f"<{each}>" in text for each in found) or "<" not in text:
            return []
        if not all(map(_ADDRESS.fullmatch, found)) or not re.search(r"[>\w][,;\s]*$", text):
            return []
    return [each.casefold().rstrip(".") for each in found]


def _hosts(text: str, is_url: bool) -> Iterator[str]:
    words = text.split()
    if len(words) > 1 and all(_SCHEME.match(each) for each in words):
        yield from (_host(each.rstrip(",;")) for each in words)
    elif words and (is_url or len(words) == 1) and not _ADDRESS.fullmatch(words[0]):
        yield _host(words[0])


def _host(url: str) -> str:
    """As a browser reads it. Tools often take a URL without its scheme."""
    from ada_url import URL

    try:
        return URL(url if _SCHEME.match(url) else f"https://{url}").hostname.rstrip(".")
    except ValueError:
        return ""


def _bare(text: str) -> str:
    return _GROUPING.sub("", text.casefold()).strip("\"'").lstrip("#@+")
