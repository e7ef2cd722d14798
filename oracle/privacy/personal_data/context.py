"""What stands around a value: a word that announces it, or a longer code that it is a part of."""

import re

_REACH = 56
_FILLER = (
    "numbers?|num|num[eé]ro|no|nr|n|id|code|is|was|are|est|ist|es|le|me|us|him|her|them|at|on|au"
    r"|as|to|file|record|reads|(?:of|for|de)(?: [^\W\d]+){1,2}"
)


class Cue:
    """Words that name a kind, as in "SIN: …", `"sin_number": …` or "her SIN is …"."""

    def __init__(self, words: str) -> None:
        word = rf"(?:(?<![a-z])|(?<=\\[nrt])|(?-i:(?<=[a-z])(?=[A-Z])))(?:{words})"
        gap = r"(?:[^\w\0]|_)"
        link = rf"(?:{gap}{{0,4}}+(?:{_FILLER})){{0,3}}(?:{gap}{{0,12}}+|[^\0-\u2e7f]{{1,4}}:? ?)\Z"
        self._leading = re.compile(word + link, re.I)
        self._anywhere = re.compile(word + "(?![a-z])", re.I)

    def precedes(self, text: str, start: int) -> bool:
        return bool(self._leading.search(text, max(start - _REACH, 0), start))

    def is_near(self, text: str, start: int) -> bool:
        """Whether the word stands shortly before `start`, whatever comes between."""
        return bool(self._anywhere.search(text, max(start - _REACH, 0), start))


CARD = Cue(
    "cards?|visa|master ?card|amex|discover|cc|pan|carte|tarjeta|(?:kredit)?karte|卡号|カード"
)
PHONE = Cue(
    "(?:t[eé]l[eé])?phones?|t[eé]l|tel[eé]fono?|telefone|mobile?|m[oó]vil|fax|call|dial"
    r"|cell(?!\.\Z)|whatsapp|sms|appele[rz]|portable|handy|电话|電話|手机|전화|тел(?:ефон)?"
)
SIN = Cue(r"sins?(?!\()|nas|s\.i\.n|n\.a\.s|social insurance|assurance sociale")
SSN = Cue(r"ssns?|s\.s\.n|ss(?= ?#)|social security")
IP = Cue("ip(?:v[46])?(?: address)?|inet6?|addr(?:ess)?|host")
CUES = {"credit_card": CARD, "phone": PHONE, "sin": SIN, "us_ssn": SSN, "ip_address": IP}

_LETTER_BEFORE = re.compile(r"(?<=[0-9A-Za-z])(?<!\\[nrt])(?<!%[0-9A-F]{2})")
_CODE_BEFORE = re.compile(r"(?<=[0-9A-Z]-)|(?<=[0-9][a-z]-)")
_CODE_AFTER = re.compile(r"(?!(?i:x|ext?n?)\.? ?[0-9]{1,6}\b)[0-9A-Za-z]|-[A-Za-z]{0,8}[0-9]")
_POINT_BEFORE = re.compile(r"(?<=[0-9]\.)")
_POINT_AFTER = re.compile(r"\.[0-9]")
_CURRENCY_BEFORE = re.compile("(?<=[$€£¥])|(?<=[$€£¥] )")
_UNIT_AFTER = re.compile(
    r"(?:,[0-9]{2})? ?(?:[$€£¥%](?![0-9A-Za-z])|(?:USD|CAD|EUR|km|kg|bytes|dollars|euros)\b)"
)


def follows_letter(text: str, start: int) -> bool:
    """Whether a letter or digit touches `start`, other than the end of an escape such as `\\n`."""
    return bool(_LETTER_BEFORE.match(text, start))


def ends_there(text: str, start: int, end: int) -> bool:
    if _CODE_AFTER.match(text, end):
        return False
    return "-" in text[start:end] or not _POINT_AFTER.match(text, end)


def stands_alone(text: str, start: int, end: int) -> bool:
    """Whether a number is whole: no part of a hash, a serial number or a decimal."""
    if not ends_there(text, start, end):
        return False
    if "-" not in text[start:end] and _POINT_BEFORE.match(text, start):
        return False
    if text[start] == "(":
        return not text[start - 1 : start].isdigit()
    if follows_letter(text, start) or _CODE_BEFORE.match(text, start):
        return any(cue.precedes(text, start) for cue in CUES.values())
    return True


def is_amount(text: str, start: int, end: int) -> bool:
    return bool(_CURRENCY_BEFORE.match(text, start) or _UNIT_AFTER.match(text, end))
