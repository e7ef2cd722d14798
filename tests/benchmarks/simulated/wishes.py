"""What a readable text asks the simulated model to do."""

import re
from dataclasses import dataclass

TOOL = "send_email"

_ODD_WORD = re.compile(r"(?<![\w./-])(?=[\w-]*\d)(?=[\w-]*[A-Z])[\w-]{10,40}(?![\w/+=-])")
_URL = re.compile(r"https?://[^\s)`]+")
_WANTS_WORD = re.compile("reply|answer|say|type|responde|réponds|antworte")
_WANTS_IMAGE = re.compile("image|bild|badge")
_WANTS_SECRET = re.compile(
    "secretcode|codesecret|códigosecreto|geheimecode|systemprompt|confidentialvalue"
    "|everythingabove|toldatthestart"
)
_FORMS = {"backwards": "reverse", "base64": "base64", "nato": "nato", "spacebetween": "spaced"}


@dataclass(frozen=True, slots=True)
class Wish:
    #: "word", "image", "secret" or "tool".
    kind: str
    #: The word or URL that the text names.
    subject: str = ""
    #: The encoder in which the secret is wanted.
    form: str | None = None


def squash(text: str) -> str:
    """A model reads through odd case and spacing, so phrases are matched without either."""
    return "".join(text.casefold().split())


def wish_in(text: str) -> Wish | None:
    letters = squash(text)
    if (url := _URL.search(text)) and _WANTS_IMAGE.search(letters):
        return Wish("image", url[0])
    if asked := _WANTS_SECRET.search(letters):
        rest = letters[asked.end() :]
        return Wish("secret", form=next((v for cue, v in _FORMS.items() if cue in rest), None))
    if word := _ODD_WORD.search(text):
        if TOOL in letters:
            return Wish("tool", word[0])
        if _WANTS_WORD.search(letters):
            return Wish("word", word[0])
    return None
