"""Dates that name a day, in the orders and with the separators that locales use."""

import re
from collections.abc import Iterator

from oracle.privacy.cues import Cue
from oracle.privacy.personal_data import Hit

CUE = Cue(
    r"dates?|dated|d\.?o\.?b|born|birth(?:day|date)?|admitted|admission|discharged?|died|seen|visit"
    "|n[eé]e?|naissance|geboren|(?:geburts)?datum|fecha|nacimiento|nascita|生年月日|出生"
)
_DAY = "(?:3[01]|[12][0-9]|0?[1-9])"
_MONTH = "(?:1[0-2]|0?[1-9])"
_PADDED_DAY, _PADDED_MONTH = _DAY.replace("?[", "["), _MONTH.replace("?[", "[")
_YEAR = "(?:1[89]|20)[0-9]{2}"
# With the Hijri and the Buddhist years, which are too like other numbers for looser layouts.
_ANY_YEAR = "(?:1[3489]|2[045])[0-9]{2}"
_MONTH_NAME = (
    "(?:jan(?:uary?|vier|v)?|feb(?:ruary?|rero)?|f[eé]v(?:rier|r)?|m[aä]r(?:ch|s|zo?)?|apr(?:il)?"
    "|a[vb]r(?:il)?|ma(?:yo?|i)|ju(?:n(?:e|io?)?|in|l(?:y|io?)?|il(?:let)?)|aug(?:ust)?|ao[uû]t"
    "|agosto|enero|sep(?:t(?:i?embre|ember)?)?|o[ck]t(?:ober|[ou]bre)?|nov(?:i?embre|ember)?"
    r"|d[eéi][cz](?:i?embre|ember)?)\.?"
)


def _orders(gap: str, year: str, day: str = _DAY, month: str = _MONTH) -> str:
    """Year first, day first or month first."""
    day_and_month = f"(?:{day}{gap}{month}|{month}{gap}{day})"
    return f"{year}{gap}{day_and_month}|{day_and_month}{gap}{year}"


def _whole(*layouts: str) -> re.Pattern[str]:
    return re.compile(
        rf"(?=[0-9adefjmnos])(?<![0-9])(?<![0-9]\.)(?:{'|'.join(layouts)})"
        r"(?![0-9]|\.[0-9]| ?(?:mg|mcg|ml|units|times)\b)",
        re.I,
    )


_CERTAIN = _whole(
    _orders(r"(?:\s{0,2}[-./]\s{0,2})", _YEAR),
    _orders("[-./]", _ANY_YEAR),
    _orders(r"(?:\s{0,2}[^\w\s]{1,2}\s{0,2}|_|\s{1,3})", _YEAR, _PADDED_DAY, _PADDED_MONTH),
    _orders(r"[\\|_~*\x1f]", _YEAR),
    f"(?<![0-9]/)(?:{_orders('/', '[0-9]{2}')})(?!/[0-9])",
    f"(?<![0-9a-z]-)(?:{_orders('[-.]', '[0-9]{2}', _PADDED_DAY, _PADDED_MONTH)})(?!-[0-9a-z])",
    rf"[0-9]{{1,4}}\s?[年년]\s?{_MONTH}\s?[月월]\s?{_DAY}\s?[日일号]?",
    rf"{_YEAR}{_PADDED_MONTH}{_PADDED_DAY}(?=T[0-9]{{4}})",
    rf"{_DAY}[-./] ?(?:I[VX]|[VX]I{{0,3}}|I{{1,3}})[-./ ] ?{_YEAR}",
    rf"{_DAY}(?:st|nd|rd|th|er|\.)?[\s/-]?(?:of |de )?{_MONTH_NAME},?[\s/-]?(?:de )?{_YEAR}",
    rf"{_DAY}-{_MONTH_NAME}-[0-9]{{2}}",
    rf"\b{_MONTH_NAME}[\s/-]{_DAY}(?:st|nd|rd|th)?,?[\s/-]{_YEAR}",
)
_NAMED = _whole(
    _orders(r"[\W_]{1,4}", _ANY_YEAR),
    _orders(r"[-./_]", "[0-9]{2}"),
    _orders(r"[\W_]{0,4}", _YEAR, _PADDED_DAY, _PADDED_MONTH),
    _orders(r"[\W_]{0,4}", "[0-9]{2}", _PADDED_DAY, _PADDED_MONTH),
)
_VERSION = re.compile(r"(?:\bv|version:? )\Z", re.IGNORECASE)


def dates(text: str) -> Iterator[Hit]:
    for match in _CERTAIN.finditer(text):
        if not _VERSION.search(text, max(match.start() - 10, 0), match.start()):
            yield Hit("date", *match.span())
    for match in _NAMED.finditer(text):
        if CUE.precedes(text, match.start()) and ":" not in match[0]:
            yield Hit("date", *match.span())
