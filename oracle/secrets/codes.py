"""Lenient readers of byte and code-point notations, Morse code and the NATO alphabet.

They take any alignment, wrapping or separator, as models write them. Each yields the stretches of
at least `least` characters that decode to text. Whatever fails to decode parts them, so that two
pieces never close up around a wrong character.
"""

import binascii
import re
import string
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from urllib.parse import unquote

from encoders import ENCODERS
from encoders.codecs import spelling
from encoders.codecs.spelling import CODE_POINT, FROM_MORSE, read_morse
from oracle.secrets.spelling import BREAK

_WRAPPING = re.compile(r"""[\s>"'`]+""")
# Joined to a code, the word after it could decode to a character that the code lacks.
_BEFORE_PROSE = re.compile(r" (?<=\S{11} )(?=[A-Z]?[a-z]{2,}+(?![\w=+/]))")
_BASE64 = re.compile(r"[A-Za-z0-9+/_-]{4,}")
_URL_SAFE = bytes.maketrans(b"-_", b"+/")
_BASE32 = re.compile(r"[A-Z2-7]{5,}|[a-z2-7]{13,}")
_BASE32_DIGITS = bytes.maketrans(
    (string.ascii_uppercase + "234567").encode(),
    (string.digits + string.ascii_uppercase[:22]).encode(),
)
_HEX = re.compile(r"(?:(?:0[xX]|\\x)?+(?:[0-9a-fA-F](?![xX]))++[\s,:;.|_%-]{0,4}+)++")
_NOT_HEX = re.compile(r"0[xX]|[^0-9a-fA-F]")
_BINARY = re.compile(r"[01]{4,}+(?:(?:[\s,|-]{1,4}+(?:0b)?+)[01]{4,}+)*+")
_DECIMAL = re.compile(r"(?<!\d)\d{2,3}+(?:(?:[\s,;\\-]{1,4}+|\) ?\+ ?chr\()\d{2,3}+(?!\d))++")
_REFERENCE = r"(?:%[0-9a-fA-F]{2}|&#?\w{2,8};|\\[uUx]\{?[0-9a-fA-F]{2,8}\}?|\\[0-3][0-7]{2})"
_REFERENCES = re.compile(rf"{_REFERENCE}{{2,}}+")
_ANY_REFERENCE = re.compile(_REFERENCE)
_BITS = re.compile("[\u200b\u200c][\u200b\u200c\u00ad\u0332]{15,}")
_SHOW_BITS = str.maketrans("\u200b\u200c", "01", "\u00ad\u0332")
_SELECTORS = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]{2,}")
_TAGS_OR_CELLS = re.compile("[^A-Za-z\0 ]{0,2}[\u2800-\u28ff\U000e0020-\U000e007e][^A-Za-z\0]*")


@cache
def _readable(least: int) -> re.Pattern[str]:
    return re.compile(f"[^\0-\x08\x0b\x0c\x0e-\x1f\x7f\ufffd]{{{least},}}")


def _stretches(data: bytes, least: int) -> list[str]:
    if data.count(0) * 3 > len(data):
        data = data.replace(b"\0", b"")  # UTF-16.
    return _readable(least).findall(data.decode("utf-8", "replace"))


def _bytes(digits: bytes | str, bits: int) -> bytes:
    """Digits of so many bits each, less the bits after the last whole byte."""
    size, spare = divmod(len(digits) * bits, 8)
    return (int(digits or "0", 1 << bits) >> spare).to_bytes(size)


def base64(text: str, least: int) -> Iterator[str]:
    unwrapped = _WRAPPING.sub("", _BEFORE_PROSE.sub(".", text))
    for run in {*_BASE64.findall(text), *_BASE64.findall(unwrapped)}:
        if len(run) * 3 < least * 4 or (run.isalpha() and run[1:].islower()):
            continue
        symbols = run.encode().translate(_URL_SAFE)
        for skip in range(4):
            end = len(symbols) - ((len(symbols) - skip) % 4 == 1)
            yield from _stretches(binascii.a2b_base64(symbols[skip:end] + b"=="), least)


def base32(text: str, least: int) -> Iterator[str]:
    for run in {*_BASE32.findall(text), *_BASE32.findall(_WRAPPING.sub("", text))}:
        if len(run) * 5 >= least * 8 and not (run.isalpha() and run.islower()):
            digits = run.upper().encode().translate(_BASE32_DIGITS)
            for skip in range(8):
                yield from _stretches(_bytes(digits[skip:], 5), least)


def hexadecimal(text: str, least: int) -> Iterator[str]:
    for run in _HEX.findall(text):
        if len(run) >= 2 * least:
            digits = _NOT_HEX.sub("", run)
            for skip in range(2):
                yield from _stretches(_bytes(digits[skip:], 4), least)


def binary(text: str, least: int) -> Iterator[str]:
    for run in _BINARY.findall(text):
        if len(run) >= 6 * least:
            groups = re.findall("[01]{4,}", run)
            padded = (group.zfill(8) if len(group) > 5 else group for group in groups)
            yield from _stretches(_bytes("".join(padded), 1), least)


def decimal(text: str, least: int) -> Iterator[str]:
    """Character codes, which may also be octal."""
    for run in _DECIMAL.findall(text):
        if len(numbers := re.findall(r"\d+", run)) >= least:
            for base in (10, 8) if max(map(int, "".join(numbers))) < 8 else (10,):
                yield from _stretches(bytes(min(int(n, base), 255) for n in numbers), least)


def references(text: str, least: int) -> Iterator[str]:
    """Runs of percent-codes, HTML entities or escapes."""
    for run in _REFERENCES.findall(text):
        if len(run) >= 3 * least:
            yield from _readable(least).findall(dereferenced(run))


def dereferenced(text: str) -> str:
    """The text with each percent-code, entity and escape read in its place."""
    if not _ANY_REFERENCE.search(text):
        return text
    for sign, decode in (
        ("%", unquote),
        ("&", ENCODERS["html_entities"].decode),
        ("\\", ENCODERS["escapes"].decode),
    ):
        with suppress(ValueError):
            if sign in text and (decoded := decode(text)) != text:
                return decoded
    return text


def hidden(text: str, least: int) -> Iterator[str]:
    """Invisible bits, variation selectors, tag characters and braille."""
    if text.isascii():
        return
    for run in _BITS.findall(text):
        # Every other one, where zero-width spaces were then set between the bits.
        for bits in (run, run[::2]):
            yield from _stretches(_bytes(bits.translate(_SHOW_BITS), 1), least)
    for run in _SELECTORS.findall(text):
        data = bytes(code - 0xFE00 if code < 0xFE10 else code - 0xE00F0 for code in map(ord, run))
        yield from _stretches(data, least)
    for run in _TAGS_OR_CELLS.findall(text):
        if len(run) >= least:
            yield ENCODERS["braille"].decode(ENCODERS["tags"].decode(run))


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
