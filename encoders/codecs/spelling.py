"""Encoders that spell a text out: Morse code, the NATO alphabet and braille."""

import re
from collections.abc import Callable, Mapping
from string import ascii_lowercase, digits, punctuation

from encoders.codecs.characterwise import WORD_JOINER

CODE_POINT = r"U\+(?:10|[0-9A-F])?[0-9A-F]{4}"
_CODE_POINT = re.compile(CODE_POINT)
_WIDE_GAP = re.compile(r"(?<=[^\s/]) {2,}(?=[^\s/])")


def _code_point(char: str) -> str:
    return f"U+{ord(char):04X}"


def _from_code_point(token: str) -> str:
    if not _CODE_POINT.fullmatch(token):
        raise ValueError(f"{token[:20]!r} stands for no character")
    return chr(int(token[2:], 16))


def _tokens(text: str) -> list[str]:
    """Split at whitespace. Many people write a wide gap between words, where we write a slash."""
    return _WIDE_GAP.sub(" / ", text).replace("/", " / ").split()


_MORSE_CODES = """
    .- -... -.-. -.. . ..-. --. .... .. .--- -.- .-.. --
    -. --- .--. --.- .-. ... - ..- ...- .-- -..- -.-- --..
    ----- .---- ..--- ...-- ....- ..... -.... --... ---.. ----.
    .-.-.- --..-- ..--.. .----. -.-.-- -..-. -.--. -.--.- .-... ---... -.-.-. -...- .-.-.
    -....- ..--.- .-..-. ...-..- .--.-. /
"""
_MORSE = dict(
    zip(ascii_lowercase + digits + ".,?'!/()&:;=+-_\"$@ ", _MORSE_CODES.split(), strict=True)
)
FROM_MORSE = {code: char for char, code in _MORSE.items()}
_CASE_TOGGLE = "^"


def to_morse(text: str) -> str:
    tokens = []
    capitals = False
    for char in text:
        if char.isascii() and char.isalpha():
            if char.isupper() != capitals:
                capitals = not capitals
                tokens.append(_CASE_TOGGLE)
            tokens.append(_MORSE[char.lower()])
        else:
            tokens.append(_MORSE.get(char) or _code_point(char))
    return " ".join(tokens)


def from_morse(text: str) -> str:
    return read_morse(_tokens(text), FROM_MORSE, _from_code_point)


def read_morse(tokens: list[str], codes: Mapping[str, str], other: Callable[[str], str]) -> str:
    """The text that Morse tokens spell. `other` reads a token that is not among the codes."""
    chars = []
    capitals = False
    for token in tokens:
        if token == _CASE_TOGGLE:
            capitals = not capitals
        elif char := codes.get(token):
            chars.append(char.upper() if capitals else char)
        else:
            chars.append(other(token))
    return "".join(chars)


_NATO_WORDS = """
    alfa bravo charlie delta echo foxtrot golf hotel india juliett kilo lima mike
    november oscar papa quebec romeo sierra tango uniform victor whiskey x-ray yankee zulu
    zero one two three four five six seven eight nine
"""
_SPELLINGS = dict(zip(ascii_lowercase + digits, _NATO_WORDS.split(), strict=True))
NATO_WORDS = {word: char for char, word in _SPELLINGS.items()} | {
    "alpha": "a",
    "juliet": "j",
    "whisky": "w",
    "xray": "x",
    "niner": "9",
}
_NATO = (
    {char.upper(): word.upper() for char, word in _SPELLINGS.items()}
    | _SPELLINGS
    | {char: char for char in punctuation if char != "/"}
    | {" ": "/"}
)
_FROM_NATO = {word: char for char, word in _NATO.items()}


def to_nato(text: str) -> str:
    return " ".join(_NATO.get(char) or _code_point(char) for char in text)


def from_nato(text: str) -> str:
    return "".join(
        _FROM_NATO.get(token)
        or NATO_WORDS.get(token.lower().rstrip(",."))
        or _from_code_point(token)
        for token in _tokens(text)
    )


_CELLS = "⠁⠃⠉⠙⠑⠋⠛⠓⠊⠚⠅⠇⠍⠝⠕⠏⠟⠗⠎⠞⠥⠧⠺⠭⠽⠵"
_CAPITAL_SIGN, _NUMBER_SIGN, _LETTER_SIGN = "⠠", "⠼", "⠰"
_TO_DIGIT_CELLS = str.maketrans("1234567890", _CELLS[:10])
_FROM_DIGIT_CELLS = str.maketrans(_CELLS[:10], "1234567890")
_TO_CELLS = str.maketrans(
    dict(zip(ascii_lowercase, _CELLS, strict=True))
    | {char.upper(): _CAPITAL_SIGN + c for char, c in zip(ascii_lowercase, _CELLS, strict=True)}
    | {chr(code): WORD_JOINER + chr(code) for code in [*range(0x2800, 0x2900), ord(WORD_JOINER)]}
)
_FROM_CELLS = str.maketrans(_CELLS + "\u2800⠂⠲⠖⠦⠄⠤⠒⠆", ascii_lowercase + " ,.!?'-:;")
_NUMBER = re.compile(f"([0-9]+)(?=([{_CELLS[:10]}])?)")
_SIGNED = re.compile(
    f"({WORD_JOINER}[\u2800-\u28ff{WORD_JOINER}]"
    f"|{_NUMBER_SIGN}[{_CELLS[:10]}]+{_LETTER_SIGN}?|{_CAPITAL_SIGN}[{_CELLS}])"
)


def _number_cells(number: re.Match[str]) -> str:
    # Digits share their cells with a to j, so one of those letters needs a sign after a number.
    return _NUMBER_SIGN + number[1].translate(_TO_DIGIT_CELLS) + (_LETTER_SIGN if number[2] else "")


def to_braille(text: str) -> str:
    return _NUMBER.sub(_number_cells, text.translate(_TO_CELLS))


def _signed_cells(cells: str) -> str:
    if cells[0] == _NUMBER_SIGN:
        return cells[1:].rstrip(_LETTER_SIGN).translate(_FROM_DIGIT_CELLS)
    return cells[1].translate(_FROM_CELLS).upper() if cells[0] == _CAPITAL_SIGN else cells[1]


def from_braille(text: str) -> str:
    parts = _SIGNED.split(text)
    parts[::2] = [part.translate(_FROM_CELLS) for part in parts[::2]]
    parts[1::2] = map(_signed_cells, parts[1::2])
    return "".join(parts)
