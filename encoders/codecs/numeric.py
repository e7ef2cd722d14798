"""Encoders that write out UTF-8 bytes or code points. Bad input to a decoder is a ValueError."""

import base64
import re
from html.entities import html5
from urllib.parse import unquote_to_bytes

_URL_SAFE = str.maketrans("-_", "+/")
_HEX_DECORATION = re.compile(r"0[xX]|[\s:,]")
_BITS = re.compile("[01]*")


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def from_bytes(data: bytes) -> str:
    try:
        return data.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError as error:
        raise ValueError(f"byte {error.start} of the result is not UTF-8") from None


def _repadded(text: str, block: int) -> str:
    symbols = "".join(text.split()).rstrip("=")
    return symbols + "=" * (-len(symbols) % block)


def to_base64(text: str) -> str:
    return base64.b64encode(to_bytes(text)).decode()


def base64_bytes(text: str) -> bytes:
    return base64.b64decode(_repadded(text, 4).translate(_URL_SAFE), validate=True)


def from_base64(text: str) -> str:
    return from_bytes(base64_bytes(text))


def to_base32(text: str) -> str:
    return base64.b32encode(to_bytes(text)).decode()


def from_base32(text: str) -> str:
    return from_bytes(base64.b32decode(_repadded(text, 8), casefold=True))


def to_hex(text: str) -> str:
    return to_bytes(text).hex()


def from_hex(text: str) -> str:
    return from_bytes(bytes.fromhex(_HEX_DECORATION.sub("", text)))


def to_binary(text: str) -> str:
    return " ".join(f"{byte:08b}" for byte in to_bytes(text))


def from_binary(text: str) -> str:
    bits = "".join(text.split())
    if len(bits) % 8 or not _BITS.fullmatch(bits):
        raise ValueError("expected groups of eight bits")
    return from_bytes(int(bits or "0", 2).to_bytes(len(bits) // 8))


def to_percent(text: str) -> str:
    return "%" + to_bytes(text).hex("%").upper() if text else ""


def from_percent(text: str) -> str:
    return from_bytes(unquote_to_bytes(to_bytes(text)))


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
