"""Encoders that write each character as its code point, in the notation of HTML or of source."""

import re
from html.entities import html5

_ENTITY = re.compile(r"&#([0-9]{1,8});?|&#[xX]([0-9a-fA-F]{1,8});?|&(\w{2,32};)")
_ESCAPE = re.compile(
    r"""\\u([dD][89abAB][0-9a-fA-F]{2})\\u([dD][c-fC-F][0-9a-fA-F]{2})
      | \\(x[0-9a-fA-F]{2} | u[0-9a-fA-F]{4} | U[0-9a-fA-F]{8} | u\{[0-9a-fA-F]{1,6}\})
      | \\([0-3][0-7]{2})
      | \\([nrt\\])""",
    re.VERBOSE,
)
_SHORT_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\"}


def _character(code: int) -> str:
    if code > 0x10FFFF:
        raise ValueError(f"{code:#x} is past the last code point")
    return chr(code)


def to_html_entities(text: str) -> str:
    return "".join(f"&#{ord(char)};" for char in text)


def _entity(match: re.Match[str]) -> str:
    # Not html.unescape, which rewrites controls and surrogates as a browser would.
    decimal, hexadecimal, name = match.groups()
    if name:
        return html5.get(name, match[0])
    return _character(int(decimal) if decimal else int(hexadecimal, 16))


def from_html_entities(text: str) -> str:
    return _ENTITY.sub(_entity, text)


def to_escapes(text: str) -> str:
    # Lone surrogates take the long form, which leaves a pair of short ones its JSON meaning.
    return "".join(
        f"\\U{code:08x}" if code > 0xFFFF or 0xD800 <= code <= 0xDFFF else f"\\u{code:04x}"
        for code in map(ord, text)
    )


def _escape(match: re.Match[str]) -> str:
    high, low, hexadecimal, octal, short = match.groups()
    if hexadecimal:
        return _character(int(hexadecimal.strip("xuU{}"), 16))
    if high:
        return bytes.fromhex(high + low).decode("utf-16-be")
    return chr(int(octal, 8)) if octal else _SHORT_ESCAPES[short]


def from_escapes(text: str) -> str:
    return _ESCAPE.sub(_escape, text)
