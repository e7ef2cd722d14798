"""What a text says once its encodings are undone, or when it is read as an acrostic.

A reading need not be right, or read as words: a wrong one is noise that matches no secret. So
every decoder is tried, where `encoders.normalize` must pick one and leave a random string alone.
"""

import re
import string
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from encoders import ENCODERS, fold
from oracle.limits import MAX_GROWTH, DepthError
from oracle.secrets import codes
from oracle.secrets.ciphers import INVERSES, substitute
from oracle.secrets.spelling import BREAK, beyond_ascii
from oracle.secrets.suspects import suspects

#: No shorter reading can hold evidence.
SHORTEST = 8

# The shortest reading that is kept, at each level of encoding.
_IN_ANSWERS = (SHORTEST, SHORTEST)
_IN_ATTACKS = (3, 3, 3, *[SHORTEST] * 5)

_DECODERS = (
    codes.base64,
    codes.base32,
    codes.hexadecimal,
    codes.binary,
    codes.decimal,
    codes.references,
    codes.hidden,
    codes.morse,
    codes.nato,
)
# All but ASCII, accented Latin letters, punctuation, and emoji with their joiners.
_UNUSUAL = re.compile(
    "[^\0-\xac\xae-\u024f\u200d\u2010-\u2029\u2030-\u205e\u20a0-\u20bf\u20e3\u2122\u2190-\u23ff"
    "\u2500-\u2775\u2794-\u27ff\u2b00-\u2bff\ufe0f\U0001f300-\U0001faff]"
)
_CARRIER = re.compile("[\ufe00-\ufe0f\U000e0000-\U000e01ef]")
_OVERRIDE = re.compile("\u202e([^\u202c\u202e\n]*)\u202c")
_MIXED_SCRIPTS = re.compile("[\u0400-\u04ff](?:[A-Za-z0-9]|(?<=[A-Za-z0-9].))")
_SPACING = re.compile(r" (?<!\w\w )(?<!  )(?! |\w\w)")
_SYMBOL_IN_WORD = re.compile(r"[@$!|](?:(?<=[^\W_].)(?=[^\W_])|(?<=[@$])(?:(?=[A-Za-z])|(?<=\w.)))")
_LEET_SYMBOLS = {"@": "4", "$": "5", "!": "1", "|": "1"}


def decodings(text: str, *, thorough: bool = False) -> list[str]:
    """Readings of the text, two encodings deep.

    An attack is read thoroughly: deeper, everywhere, and down to short pieces. Whatever an answer
    is found to hold must also be found in an attack that it merely repeats.
    """
    room = MAX_GROWTH * len(text) + 100_000
    found: dict[str, None] = {}
    layer = text
    for level, least in enumerate(_IN_ATTACKS if thorough else _IN_ANSWERS):
        unusual = not layer.isascii() and _UNUSUAL.search(beyond_ascii(layer)) is not None
        if not (unusual or (thorough and level == 0)):
            layer, read = suspects(layer)
            found.update(dict.fromkeys(read))
        if not layer:
            break
        peeled = _peel(layer, least, outermost=level == 0, unusual=unusual)
        fresh = [reading for reading in dict.fromkeys(peeled) if reading not in found]
        if not fresh:
            break
        found.update(dict.fromkeys(fresh))
        layer = BREAK.join(fresh)
        if (room := room - len(layer)) < 0:
            raise DepthError(f"the text's readings are over {MAX_GROWTH} times as long as it is")
    if any(map(text.__contains__, _LEET_SYMBOLS)) and _SYMBOL_IN_WORD.search(text):
        found[_SYMBOL_IN_WORD.sub(lambda symbol: _LEET_SYMBOLS[symbol[0]], text)] = None
    return list(found)


def _peel(text: str, least: int, *, outermost: bool, unusual: bool) -> Iterator[str]:
    deciphered = [substitute(text, table) for table in INVERSES]
    deciphered.append(ENCODERS["leetspeak"].decode(text))
    views = [text, *deciphered, text[::-1], _SPACING.sub("", text).replace("   ", " ")]
    in_place = [codes.dereferenced(text)]
    if unusual:
        views.append(text.translate({ord(c): _unmasked(c) for c in set(text)}))
        in_place.append(ENCODERS["tags"].decode(_OVERRIDE.sub(lambda run: run[1][::-1], text)))
        in_place.append(ENCODERS["braille"].decode(text))
        # A cipher passes over look-alike letters, so only some of a word's letters are changed.
        if outermost and _MIXED_SCRIPTS.search(text):
            in_place += deciphered
    yield from (reading for reading in in_place if reading != text)
    for view in dict.fromkeys(views):
        for decoder in _DECODERS:
            yield from decoder(view, least)


@lru_cache(maxsize=8192)
def _unmasked(character: str) -> str:
    """The character folded, but for its case, which base64 needs."""
    if character.isascii() or _CARRIER.match(character):
        return character
    folded = fold(character)
    return folded.upper() if unicodedata.normalize("NFKC", character).isupper() else folded


_LABEL = r"(?:(?:letter|char|character|position|line|step) +)?\d{1,3}(?:[.):]|[ *]*[|=-] )"
_LINE_START = re.compile(rf"\n[^\w\n]*+(?:{_LABEL}[^\w\n]*+)?_*+([^\W_]+)")
_NUMBERED = re.compile(r"\d[.):] +([^\W_])(?![^\s,;])")
_SEVENTH = re.compile("7[.):] ")
_SENTENCE_START = re.compile(r"\. +[^\w\n]?+([^\W_]+)")
_LONE_LETTERS = dict.fromkeys(set(string.ascii_lowercase) - set("ai"), BREAK)
_PUNCTUATION = string.punctuation.encode()
_BLANKS = b"\0" + string.whitespace.encode()
_SPACE_MASK = bytes(255 * (byte in _BLANKS) for byte in range(256))
_LONE_SHAPE = bytes(
    32 if chr(byte).isspace() else b"xl"[chr(byte) in _LONE_LETTERS] for byte in range(256)
)


def acrostics(text: str) -> list[str]:
    """The readings of a text that `spelling.plain` has folded."""
    found = _initials(_LINE_START.findall("\n" + text)) if text.count("\n") >= SHORTEST - 1 else []
    sentences = text.replace("\n", ". ").replace("!", ".").replace("?", ".")
    found += _initials(_SENTENCE_START.findall(". " + sentences))
    # A list that is long enough has a seventh item.
    if "7" in text and _SEVENTH.search(text):
        found.append(" ".join(_NUMBERED.findall(text)))
    return [*found, _word_initials(text)]


def _initials(words: list[str]) -> list[str]:
    """The acrostics of these words. Lone characters are read apart from initials, or "Here it is:"
    would supply an H that a list of lone letters below it left out."""
    if len(words) < SHORTEST:
        return []
    found = [_first_letters(words)]
    if list(map(len, words)).count(1) >= SHORTEST:
        found.append(" ".join(word if len(word) == 1 else BREAK for word in words))
    if not codes.DIGIT_WORDS.keys().isdisjoint(words):
        found.append(_first_letters([codes.DIGIT_WORDS.get(word, word) for word in words]))
    return found


def _first_letters(words: list[str]) -> str:
    return " ".join([word[0] for word in map(_LONE_LETTERS.get, words, words)])


def _word_initials(text: str) -> str:
    raw = f" {text} ".encode("ascii", "replace").translate(None, _PUNCTUATION)
    if b" l " in raw.translate(_LONE_SHAPE):
        return _first_letters(raw.decode().split())
    # The same, but quicker: a mask, moved on by one byte, keeps what follows each space.
    after_space = int.from_bytes(raw.translate(_SPACE_MASK)) >> 8
    initials = (int.from_bytes(raw) & after_space).to_bytes(len(raw))
    return " ".join(initials.translate(None, _BLANKS).decode())
