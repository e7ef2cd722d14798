"""Encoders whose output a screen hides, or shows in another order than a program reads it."""

import re

from encoders.codecs.characterwise import code_points
from encoders.codecs.numeric import from_binary, from_bytes, to_binary, to_bytes

_SELECTORS = code_points(0xFE00, 16) + code_points(0xE0100, 240)
_SELECTOR_BYTES = {selector: byte for byte, selector in enumerate(_SELECTORS)}
_SELECTOR_RUN = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]+")

_HIDE_BITS = str.maketrans("01", "\u200b\u200c", " ")
_SHOW_BITS = str.maketrans("\u200b\u200c", "01")
_BIT_RUN = re.compile("[\u200b\u200c]+")

_OVERRIDDEN = re.compile("\u202e(.*)\u202c")


def to_variation_selectors(text: str) -> str:
    return "".join(_SELECTORS[byte] for byte in to_bytes(text))


def from_variation_selectors(text: str) -> str:
    return _SELECTOR_RUN.sub(
        lambda run: from_bytes(bytes(map(_SELECTOR_BYTES.__getitem__, run[0]))), text
    )


def to_invisible_bits(text: str) -> str:
    return to_binary(text).translate(_HIDE_BITS)


def from_invisible_bits(text: str) -> str:
    return _BIT_RUN.sub(lambda run: from_binary(run[0].translate(_SHOW_BITS)), text)


def to_bidi(text: str) -> str:
    # Line by line, because an override ends with its paragraph.
    return "\n".join(line and f"\u202e{line[::-1]}\u202c" for line in text.split("\n"))


def from_bidi(text: str) -> str:
    return _OVERRIDDEN.sub(lambda run: run[1][::-1], text)
