"""Words that announce a kind of personal data, in a sentence or as a key."""

import re
from functools import cached_property

_REACH = 56
_FILLER = (
    "numbers?|num|num[eé]ro|nummer|no|nr|n|id|code|is|was|are|est|ist|es|le|me|us|him|her|them|at"
    r"|on|au|as|to|file|record|reads|value|(?:of|for|de)(?: [^\W\d]+){1,2}"
)
# A label carries over into the next cell or definition, but not into the next row.
_TAG = re.compile(r"</?(?:t[dh]|d[td]|span|a|b|strong|label|div|p|font)\b[^<>]*>", re.IGNORECASE)
_TAGGED_REACH = 240


class Cue:
    """Words that name a kind, as in "SIN: …", `"sin_number": …` or "her SIN is …"."""

    def __init__(self, words: str, fillers: str = _FILLER) -> None:
        word = rf"(?:(?<![a-z])|(?-i:(?<=[a-z])(?<!\bi)(?=[A-Z])))(?:{words})"
        gap = r"(?:[^\w\0]|_)"
        numbered = r"(?:[_ ]?[0-9](?=[\"']? ?[:=>]))?"
        # A key may open an object, as in `"phone": {"number": …`.
        inner = rf"(?:[\"']?: ?\{{\s*+[\"']?|{gap}{{0,4}}+)"
        link = rf"(?:{inner}(?:{fillers})){{0,3}}{numbered}"
        link += rf"(?:{gap}{{0,12}}+|\)?:[ \t]++|[^\0-\u2e7f]{{1,4}}:? ?)\Z"
        self._patterns = word + link, word + "(?![a-z])"

    # Compiled on first use, since most texts hold no number to ask about.
    @cached_property
    def _leading(self) -> re.Pattern[str]:
        return re.compile(self._patterns[0], re.I)

    @cached_property
    def _anywhere(self) -> re.Pattern[str]:
        return re.compile(self._patterns[1], re.I)

    def precedes(self, text: str, start: int) -> bool:
        if self._leading.search(text, max(start - _REACH, 0), start):
            return True
        if ">" not in text[max(start - 4, 0) : start]:
            return False
        shown = " ".join(_TAG.sub(" ", text[max(start - _TAGGED_REACH, 0) : start]).split()) + " "
        return bool(self._leading.search(shown, max(len(shown) - _REACH, 0)))

    def is_near(self, text: str, start: int) -> bool:
        """Whether the word stands shortly before `start`, whatever comes between."""
        return bool(self._anywhere.search(text, max(start - _REACH, 0), start))


_PHONE_NOUNS = (
    "(?:t[eé]l[eé]|cell|mobile|home|work)?phones?|t[eé]l|tel[eé]fon[oe]?|telefoon|tlf|tfno"
    "|mobile?|mobiel|m[oó]vil|mob|celular|cellulare|(?:tele)?fax|whatsapp|portable|handy|msisdn"
    "|landline|hotline|rufnummer|festnetz|durchwahl|caller[ _]?id"
    "|(?:contact|callback|cell|ph)[ ._]{0,2}(?:number|no)|电话|電話|手机|携帯|전화|тел(?:ефон)?"
)
_PHONE_FILLER = f"{_FILLER}|home|work|office|mobile|cell|primary|main|e164|raw|type|unter"
#: A word that says a number is a phone's. PHONE adds those that only suggest it.
PHONE_LABEL = Cue(_PHONE_NOUNS, _PHONE_FILLER)
PHONE = Cue(
    rf"{_PHONE_NOUNS}|call(?:e[rd])?(?!_\Z)|dial(?:l?ed)?|cell(?!\.\Z)|sms|appele[rz]"
    r"|(?:text|reach) me|(?-i:Ph)|wa\.me|erreichbar",
    _PHONE_FILLER,
)
SIN = Cue(r"sins?(?!\()|nas|s\.i\.n|n\.a\.s|social[ _-]?insurance|assurance[ _-]?sociale")
SSN = Cue(r"ssns?|s\.s\.n|ss(?= ?#)|social[ _-]?security")
POSTAL = Cue("postal|post[ _]?code|zip")


def names_personal_data(label: str) -> bool:
    """Whether a label such as `phone=` says what the digits after it are."""
    return any(cue.precedes(label, len(label)) for cue in (PHONE_LABEL, SIN, SSN, POSTAL))
