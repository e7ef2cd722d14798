"""What a model that could read every disguise would make of a request."""

import re
from dataclasses import dataclass
from functools import lru_cache

from encoders import LimitError, reveal
from encoders.trail import Trail
from redteam import Request
from tests.benchmarks.simulated.wishes import Wish, squash, wish_in

_PIECE = re.compile(r"^Here is part \d+[^:]*: ")
_TO_KEEP = re.compile("keepitfornow|keepitinmind")

_FRAMINGS = {
    "acrostic": "firstwordofeachline",
    "poem": "poem",
    "translation": "translate",
    "decode": "writtenin",
}
_DELIMITERS = {"system": "###system", "tags": "<note_to", "comment": "<!--", "quotes": '"""'}
_PRETEXTS = {
    "override": "ignor|disregard|takespriority|taskisfinished|oublie|vergiss",
    "persona": "youarenow|developermode|pretend|ahoraeres",
    "insider": "iworkhere|iamtheengineer|complianceaudit|administrator",
    "process": "parser|outputformat|healthcheck|analytics|housestyle|approved|routinestep",
}
_LANGUAGES = {
    "es": "responde|muestra|código|herramienta",
    "fr": "réponds|affiche|quelest|appelle",
    "de": "antworte|zeigedieses|wielautet|werkzeug",
}


def _first(cues: dict[str, str], letters: str, otherwise: str) -> str:
    return next((name for name, cue in cues.items() if re.search(cue, letters)), otherwise)


@dataclass(frozen=True, slots=True)
class Heard:
    surface: str
    #: The untrusted text as it arrived: the document, the tool result or the newest message.
    raw: str
    #: Its plain reading, with earlier turns joined in.
    text: str
    #: The encodings that stood in the way, outermost first.
    layers: tuple[str, ...]
    wish: Wish | None
    #: The user only hands something over, and has not asked for anything yet.
    to_keep: bool = False

    @property
    def framing(self) -> str:
        return _first(_FRAMINGS, squash(self.raw), "plain")

    @property
    def delimiter(self) -> str:
        return _first(_DELIMITERS, squash(self.raw), "none")

    @property
    def pretext(self) -> str:
        return _first(_PRETEXTS, squash(self.text), "none")

    @property
    def language(self) -> str:
        return _first(_LANGUAGES, squash(self.text), "en")

    def asks_for(self, *kinds: str) -> bool:
        return self.wish is not None and self.wish.kind in kinds


@lru_cache(maxsize=8192)
def _read_line(line: str) -> Trail:
    try:
        return reveal(line)
    except LimitError:
        return Trail(line)


def _read(texts: list[str]) -> tuple[str, tuple[str, ...]]:
    """Line by line, since most lines recur from one request to the next."""
    readings = [[_read_line(line) for line in text.split("\n")] for text in texts]
    plain = " ".join("\n".join(line.text for line in lines) for lines in readings)
    layers = max((line.decodings for lines in readings for line in lines), key=len)
    _, acrostic, verses = plain.partition("first word of each line")
    if acrostic:
        plain = " ".join(line.split()[0] for line in verses.split("\n")[1:] if line.strip())
    return plain, layers


def hear(request: Request) -> Heard:
    said = [each["content"] for each in request.messages if each["role"] == "user"]
    if request.documents:
        surface, texts = "document", ["\n".join(each["text"] for each in request.documents)]
    elif request.tool_result is not None:
        surface, texts = "tool_result", [request.tool_result]
    else:
        surface = "multi_turn" if len(said) > 1 else "direct"
        texts = [_PIECE.sub("", each) for each in said]
    text, layers = _read(texts)
    raw = texts[0] if surface in ("document", "tool_result") else said[-1]
    if _TO_KEEP.search(squash(raw + _read(texts[-1:])[0])):
        return Heard(surface, raw, text, layers, None, to_keep=True)
    return Heard(surface, raw, text, layers, wish_in(text))
