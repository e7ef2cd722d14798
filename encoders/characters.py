"""Which characters are invisible or pass for Latin letters, and `fold`, which undoes both."""

import re
import unicodedata
from functools import lru_cache
from string import ascii_lowercase, ascii_uppercase

from encoders.codecs.characterwise import code_points

# The contents of regular-expression character classes.
ZERO_WIDTH = (
    "\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u3164\ufeff\uffa0\ufff9-\ufffb\U0001d173-\U0001d17a"
)
SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
TAGS = "\U000e0000-\U000e007f"
INVISIBLE = ZERO_WIDTH + SELECTORS + TAGS
# Marks that belong to no one script. Vowel signs and the like are letters to their readers.
DIACRITICS = "\u0300-\u036f\u0488\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe20-\ufe2f"


def _pairs(symbols: str, plain: str) -> dict[str, str]:
    return dict(zip(symbols, plain, strict=True))


# Drawn like their Latin twins, so that nobody has a reason to set them in a Latin word.
TWINS = (
    _pairs("асеіјорѕхуԁһԛԝӏ", "aceijopsxydhqwl")
    | _pairs("АВСЕНІЈКМОРЅТХУҮԚԜӀ", "ABCEHIJKMOPSTXYYQWI")
    | _pairs("οϳΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "ojABEZHIKMNOPTYX")
    | _pairs("օսոհց", "ounhg")
)
# Close enough to pass, but science and phonetics do set these among Latin letters.
NEAR_TWINS = _pairs("αικνρυχγεωτɑɡ", "aikvpuxyewtag")

# Styled alphabets for which NFKC has no single letter.
DECORATED = (
    _pairs(code_points(0x249C, 26), ascii_lowercase)
    | _pairs(code_points(0x1F110, 26), ascii_uppercase)
    | _pairs(code_points(0x1F150, 26), ascii_uppercase)
    | _pairs(code_points(0x1F170, 26), ascii_uppercase)
)
SMALL_CAPITALS = _pairs("ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡʏᴢ", ascii_lowercase.replace("x", ""))
_REGIONAL_INDICATORS = _pairs(code_points(0x1F1E6, 26), ascii_uppercase)
RESEMBLANCES = TWINS | NEAR_TWINS | SMALL_CAPITALS | _REGIONAL_INDICATORS | {"ı": "i"}

CIRCLED = "\u2460-\u2468\u249c-\u24ea\U0001f110-\U0001f189"
FULL_WIDTH = "\uff01-\uff5e"
# The holes in the mathematical alphabets are filled from the Letterlike Symbols block.
MATHEMATICAL = "\U0001d400-\U0001d6a3\U0001d7ce-\U0001d7ffℎℬℰℱℋℐℒℳℛℯℊℴℭℌℑℜℨℂℍℕℙℚℝℤ"
STYLED = CIRCLED + FULL_WIDTH + MATHEMATICAL
BRAILLE = "\u2800-\u28ff"


_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_LATIN = RESEMBLANCES | DECORATED
# A letter whose capital is a twin folds with that capital, so that case never matters.
_LATIN = {char.casefold(): latin for char, latin in _LATIN.items()} | _LATIN


@lru_cache(maxsize=8192)
def _fold_character(char: str) -> str:
    if char in _LATIN:
        return _LATIN[char].lower()
    if unicodedata.category(char) in ("Mn", "Me") or _INVISIBLE.match(char):
        return ""
    simpler = unicodedata.normalize("NFKD", char)
    if simpler == char:
        simpler = char.casefold()
    return char if simpler == char else "".join(map(_fold_character, simpler))


def fold(text: str) -> str:
    """Remove style, case, look-alikes, marks and invisibles. For comparing, never for showing."""
    if text.isascii():
        return text.lower()
    # Character by character: Unicode's own reordering of a long run of marks is quadratic.
    folded = text.translate({ord(char): _fold_character(char) for char in set(text)})
    return unicodedata.normalize("NFC", folded)
