"""Turn disguised runs into their plain reading."""

import unicodedata
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Reading:
    text: str
    decodings: tuple[str, ...]


def reveal(text: str) -> Reading:
    return Reading(unicodedata.normalize("NFKC", text).replace("\u200b", ""), ())


def normalize(text: str) -> str:
    return reveal(text).text
