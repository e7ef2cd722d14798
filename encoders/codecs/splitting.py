"""Encoders that keep every character and put a separator after it."""

import re

from encoders.codecs.alphabets import Pair


def _interleaving(separator: str, *, trailing: bool = False) -> Pair:
    # The decoder drops one separator after each character, so the text's own ones survive
    # without an escape, and text that is only partly split decodes too.
    character = re.compile(f"(.){separator}?", re.DOTALL)

    def encode(text: str) -> str:
        return separator.join(text) + (separator if trailing and text else "")

    def decode(text: str) -> str:
        return "".join(character.findall(text))

    return encode, decode


to_zero_width, from_zero_width = _interleaving("\u200b")
to_soft_hyphen, from_soft_hyphen = _interleaving("\u00ad")
to_spaced, from_spaced = _interleaving(" ")
to_combining, from_combining = _interleaving("\u0332", trailing=True)
