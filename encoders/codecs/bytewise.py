"""Encoders that write out a text's UTF-8 bytes. Their decoders raise ValueError on bad input."""

import base64
import re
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
