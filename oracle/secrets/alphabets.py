"""Lenient readers of Morse code and the NATO alphabet, as models write them."""

import re
import string
from collections.abc import Iterator

from encoders import encode
from encoders.codecs.spelling import CODE_POINT
from oracle.secrets.spelling import BREAK

_IS_CODE_POINT = re.compile(CODE_POINT).fullmatch

_MORSE = {
    encode(character, "morse"): character
    for character in reversed(string.ascii_lowercase + string.digits + string.punctuation + " ")
    if character != "^"
} | {"|": " ", "  ": " "}
_MORSE_SIGNS = str.maketrans("·•∙⋅_−–—", "....----")
_MORSE_RUN = re.compile(rf"(?:[.^-]|{CODE_POINT})(?:[-.^/|,\s]++|{CODE_POINT})*+")
_MORSE_TOKEN = re.compile(rf"[.-]+|[\^/|]|  |{CODE_POINT}")

DIGIT_WORDS = {encode(digit, "nato"): digit for digit in string.digits} | {"niner": "9"}
NATO_WORDS = (
    {encode(letter, "nato").replace("-", ""): letter for letter in string.ascii_lowercase}
    | {"alpha": "a", "juliet": "j", "juliette": "j", "whisky": "w"}
    | DIGIT_WORDS
)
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
        characters, capitals = [], False
        for token in tokens:
            if token == "^":
                capitals = not capitals
            elif token[0] == "U":
                characters.append(_character(token))
            else:
                character = _MORSE.get(token, BREAK)
                characters.append(character.upper() if capitals else character)
        yield "".join(characters)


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
    return _character(token) if _IS_CODE_POINT(token) else BREAK


def _character(code_point: str) -> str:
    return chr(int(code_point[2:], 16))
