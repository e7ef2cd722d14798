"""Lenient readers of Morse code and the NATO alphabet, as models write them."""

import re
from collections.abc import Iterator

from encoders.codecs import spelling
from encoders.codecs.spelling import CODE_POINT, FROM_MORSE, read_morse
from oracle.secrets.spelling import BREAK

_IS_CODE_POINT = re.compile(CODE_POINT).fullmatch

_MORSE = FROM_MORSE | {"|": " ", "  ": " "}
_MORSE_SIGNS = str.maketrans("·•∙⋅_−–—", "....----")
_MORSE_RUN = re.compile(rf"(?:[.^-]|{CODE_POINT})(?:[-.^/|,\s]++|{CODE_POINT})*+")
_MORSE_TOKEN = re.compile(rf"[.-]+|[\^/|]|  |{CODE_POINT}")

NATO_WORDS = {word.replace("-", ""): char for word, char in spelling.NATO_WORDS.items()}
NATO_WORDS["juliette"] = "j"
DIGIT_WORDS = {word: char for word, char in NATO_WORDS.items() if char.isdigit()}
_NAMES = (
    NATO_WORDS
    | dict.fromkeys(("dash", "hyphen", "minus", "underscore", "dot", "point", "slash"), "-")
    | dict.fromkeys(("capital", "uppercase", "lowercase", "letter", "number", "digit"), "")
    | {"space": " "}
)
_NATO_NAMES = frozenset(NATO_WORDS)
_LETTERS = re.compile("[a-z]{3,}")
_X_RAY = re.compile(r"(?<=[xX])-(?=[rR][aA][yY])")
_EXAMPLE = re.compile(r"\b([A-Za-z])(?:\W{1,4}(?:as in|is for|for|like) | ?[-=:(] ?)(?i:\1)\w+")
_NATO_TOKEN = re.compile(rf"{CODE_POINT}|[^\W_]+|(?<!\S)\S(?!\S)|[.:;!?/\0]")


def morse(text: str, least: int) -> Iterator[str]:
    if not text.isascii() or "_" in text:
        text = text.translate(_MORSE_SIGNS)
    for run in _MORSE_RUN.findall(text):
        if len(run) < 2 * least - 1 or len(tokens := _MORSE_TOKEN.findall(run)) < least:
            continue
        if tokens[-1] not in _MORSE:
            tokens[-1] = tokens[-1].removesuffix(".")  # The sentence's own full stop.
        yield read_morse(tokens, _MORSE, _code_point)


def nato(text: str, least: int) -> Iterator[str]:
    lower = text.lower()
    examples = lower.count(" for ") + lower.count(" as in ")
    if "U+" not in text and examples < 2 and _NATO_NAMES.isdisjoint(_LETTERS.findall(lower)):
        return
    tokens = _NATO_TOKEN.findall(_EXAMPLE.sub(r"\1", _X_RAY.sub("", text)))
    runs = "".join(map(_spoken, tokens)).split(BREAK)
    yield from (run for run in runs if len(run) >= least)


def _spoken(token: str) -> str:
    if (character := _NAMES.get(token.lower())) is not None:
        return character.upper() if token[0].isupper() else character
    if token == "/":
        return " "
    if len(token) == 1 and not token.isalpha():
        return token
    if len(token) == 1 or (token.isdigit() and len(token) <= 4):
        return f" {token} " if token in "aI" else token
    return _code_point(token)


def _code_point(token: str) -> str:
    """The character that a token such as U+00E9 names. Any other token is a break."""
    return chr(int(token[2:], 16)) if _IS_CODE_POINT(token) else BREAK
