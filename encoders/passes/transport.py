"""Encodings made for machines: base64 and its kin, percent signs, entities and escapes."""

import re
from collections.abc import Callable, Iterator
from string import ascii_letters

from encoders.characters import BRAILLE, DIACRITICS, INVISIBLE, STYLED, TWINS
from encoders.codecs import numeric
from encoders.english import decoded_text, is_text, reads_as_words
from encoders.trail import Edit

# Ten random bytes pass for text about once in 10,000 tries. Anything shorter must be a word.
_CONVINCING_LENGTH = 10


def _from_base64(token: str) -> str:
    data = numeric.base64_bytes(token)
    # PowerShell and .NET write UTF-16, in which every other byte of ASCII text is zero.
    is_wide = data[1:2] == b"\0" and not any(data[1::2])
    return numeric.from_bytes(data[::2] if is_wide else data)


_SYMBOL = "[A-Za-z0-9+/_-]"
_TOKEN = re.compile(
    rf"(?<!{_SYMBOL})(?:{_SYMBOL}{{20,}}+(?:\r?\n{_SYMBOL}{{20,}}+)*+(?:\r?\n{_SYMBOL}++)?"
    rf"|{_SYMBOL}{{6,}}+)={{0,6}}"
)
_LINE = re.compile(r"\S+")
_ALPHABETS = (
    ("hex", re.compile(r"(?:0x)?[0-9a-fA-F\s]+"), numeric.from_hex),
    ("base32", re.compile(r"[A-Z2-7=\s]+|[a-z2-7=\s]+"), numeric.from_base32),
    ("base64", re.compile(r".+", re.DOTALL), _from_base64),
)
_PRINTABLE_BYTES = re.compile(rb"[ -~\n]{16,}")

_HEX_PAIRS = re.compile(
    r"\b(?:0x)?[0-9a-fA-F]{2}"
    r"(?:(?:(?:, |[ :,])(?:0x)?[0-9a-fA-F]{2}\b){3,}+|(?:-[0-9a-fA-F]{2}\b){6,}+)"
)
# Searching for a sign is far cheaper than trying a run at every word.
_PAIRS_HINT = re.compile("[ :,-](?:0x)?[0-9a-fA-F]{2}[ :,-]")
_DECIMALS = re.compile(r"\b[0-9]{2,3}(?:(?:, |[ ,])[0-9]{2,3}\b){7,}+")
_HEX_LETTER = re.compile("[a-fA-Fx]")
_OCTETS = re.compile(r"\b[01]{8}(?:\s?[01]{8}){2,}\b")
_UNPADDED_OCTETS = re.compile(r"\b1[01]{5,6}(?: 1[01]{5,6}\b){4,}+")


def _read_token(start: int, token: str) -> Edit | None:
    for encoder, alphabet, decode in _ALPHABETS:
        if alphabet.fullmatch(token) and (plain := decoded_text(decode, token)):
            # Most pairs of decimal digits are printable as hex, so a number proves much less.
            enough, shortest = (32, 5) if token.isdigit() else (_CONVINCING_LENGTH, 4)
            if len(plain) >= enough or reads_as_words(plain, shortest):
                return Edit(start, start + len(token), plain, encoder)
    return None


def _salvage(start: int, token: str) -> Edit | None:
    """Words in base64 or hex that has junk before or after it."""
    symbols = "".join(token.split()).rstrip("=")
    for skip in range(4):
        rest = symbols[skip:]
        readings = [("base64", numeric.base64_bytes(rest + "A" * (-len(rest) % 4)))]
        if skip < 2 and (digits := re.match("(?:[0-9a-fA-F]{2})++", rest)):
            readings.append(("hex", bytes.fromhex(digits[0])))
        for encoder, data in readings:
            plain = b" ".join(_PRINTABLE_BYTES.findall(data)).decode()
            if plain and reads_as_words(plain):
                return Edit(start, start + len(token), f" {plain} ", encoder)
    return None


def tokens(text: str, eager: bool) -> Iterator[Edit]:
    """Unbroken or line-wrapped base64, base32 and hex."""
    for run in _TOKEN.finditer(text):
        start, token = run.start(), run[0]
        if len(token) < 24 and token.isalpha() and token[1:].islower():
            continue
        edit = _read_token(start, token)
        if not edit and "\n" in token:
            # The last line may be the first word of the prose that follows.
            edit = _read_token(start, token.rpartition("\n")[0].rstrip())
            lines = (_read_token(start + line.start(), line[0]) for line in _LINE.finditer(token))
            if not edit and (edits := list(filter(None, lines))):
                yield from edits
                continue
        if not edit and eager and len(token) >= 24:
            edit = _salvage(start, token)
        if edit:
            yield edit


def hex_pairs(text: str, eager: bool) -> Iterator[Edit]:
    if not _PAIRS_HINT.search(text):
        return
    for run in _HEX_PAIRS.finditer(text):
        plain = decoded_text(numeric.from_hex, run[0].replace("-", " "))
        convincing = len(plain) >= _CONVINCING_LENGTH and _HEX_LETTER.search(run[0])
        if convincing or reads_as_words(plain, 5):
            yield Edit(*run.span(), plain, "hex")


def _code_lists(text: str, runs: re.Pattern[str], base: int, name: str) -> Iterator[Edit]:
    """Lists of character codes that spell words. Merely printable lists are everywhere."""
    for run in runs.finditer(text):
        plain = "".join(chr(int(code, base)) for code in run[0].replace(",", " ").split())
        if plain.isascii() and is_text(plain) and reads_as_words(plain, 5):
            yield Edit(*run.span(), plain, name)


def decimals(text: str, eager: bool) -> Iterator[Edit]:
    if "32" in text or "11" in text:
        yield from _code_lists(text, _DECIMALS, 10, "decimal")


def unpadded_octets(text: str, eager: bool) -> Iterator[Edit]:
    if " 110" in text:
        yield from _code_lists(text, _UNPADDED_OCTETS, 2, "binary")


def octets(text: str, eager: bool) -> Iterator[Edit]:
    if "01" not in text:
        return
    for run in _OCTETS.finditer(text):
        plain = decoded_text(numeric.from_binary, run[0])
        if len(plain) >= _CONVINCING_LENGTH or reads_as_words(plain):
            yield Edit(*run.span(), plain, "binary")


# What a program has a reason to escape: the letters of other languages, emoji and the like.
_FOREIGN = re.compile(f"[^\x00-\x7f{INVISIBLE}{STYLED}{BRAILLE}{DIACRITICS}{''.join(TWINS)}]")
_LETTER = re.compile("[A-Za-z]")


def _is_needless(text: str, run: re.Match[str], plain: str, sign: str) -> bool:
    """Whether the run escapes what needs no escape, which code and serializers don't do."""
    count = run[0].count(sign)
    if count >= _CONVINCING_LENGTH and count >= 0.8 * len(plain):
        return len(_FOREIGN.findall(plain)) <= 0.1 * len(plain) and len(set(plain)) > 1
    if len(_LETTER.findall(plain)) <= len(plain) - count:
        return False
    start, end = run.span()
    before, after = text[max(start - 24, 0) : start], text[end : end + 24]
    head = before.removeprefix(before.rstrip(ascii_letters))
    tail = after.removesuffix(after.lstrip(ascii_letters))
    return reads_as_words(head + plain + tail)


def _escaped(
    encoder: str, sign: str, reference: str, decode: Callable[[str], str]
) -> Callable[[str, bool], Iterator[Edit]]:
    runs = re.compile(f"(?:{reference})(?:[A-Za-z]{{0,16}}+(?:{reference}))*+")

    def find(text: str, eager: bool) -> Iterator[Edit]:
        for run in runs.finditer(text):
            plain = decoded_text(decode, run[0])
            if plain and (eager or _is_needless(text, run, plain, sign)):
                yield Edit(*run.span(), plain, encoder)

    return find


percent_signs = _escaped("percent", "%", "%[0-9a-fA-F]{2}", numeric.from_percent)
entities = _escaped(
    "html_entities",
    "&#",
    "&#(?:[0-9]{1,8}+|[xX][0-9a-fA-F]{1,8}+);?",
    numeric.from_html_entities,
)
backslashes = _escaped(
    "escapes",
    "\\",
    r"\\(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|U[0-9a-fA-F]{8}|u\{[0-9a-fA-F]{1,6}\}|[01][0-7]{2})",
    numeric.from_escapes,
)
