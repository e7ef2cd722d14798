"""Runs that read as words only once ROT13, Caesar, Atbash, reversal or leetspeak is undone."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from encoders.codecs.characterwise import LEETSPEAK
from encoders.english import frequencies, is_word, latin_words
from encoders.registry import ENCODERS
from encoders.trail import Edit

CIPHERS = ("rot13", "caesar", "atbash", "reverse")

_CHUNK = re.compile(r"\S+")
# An accent cuts a word into fragments, and some fragment is English under some cipher.
_ACCENTED = re.compile("[\\u00c0-\\u036f\\u1e00-\\u1eff]")
_LABEL = re.compile(r"([A-Za-z]{3,})[=:](?=\S)")
_QUOTED = re.compile(r"""["“(\[]([^"”)\]]++)["”)\]][.,;:!?]?""")
_FAMILIAR = 100
_LONE_WORD = 6
_PHRASE = 10
_MOST_UNKNOWN_CHUNKS = 3


def _decoded_words(words: list[str], name: str) -> list[str]:
    decoded = ENCODERS[name].decode(" ".join(words)).split()
    return decoded[::-1] if name == "reverse" else decoded


def _is_convincing(gained: list[int], letters: int, name: str) -> bool:
    """Whether a run is ciphered, given the lengths of the words that deciphering gained."""
    if sum(gained) < 0.4 * letters:
        return False
    if len(gained) == 1:
        # Names are coined by reversal: Nevaeh, Erewhon.
        return gained[0] >= _LONE_WORD + 2 * (name == "reverse")
    # Reversal keeps a word pronounceable, so other languages do hit two or three short words.
    if name == "reverse" and sum(gained) < min(2 * _PHRASE, 0.7 * letters):
        return False
    return sum(gained) >= _PHRASE and max(gained) >= 5


class _Run:
    """Chunks in a row, from the first that the cipher improves to the last."""

    def __init__(self, start: int) -> None:
        self.start = self.end = start
        self.gained: list[int] = []
        self.letters = 0


def _runs(text: str, reading: Callable[[str], str]) -> Iterator[_Run]:
    known = frequencies()
    run = None
    # Names and numbers lean neither way. They join a run that surrounds them or fills their text.
    undecided = undecided_letters = 0
    at_start = True
    for chunk in _CHUNK.finditer(text):
        gained = []
        lean = letters = 0
        foreign = _ACCENTED.search(chunk[0])
        for word in latin_words(chunk[0]):
            as_is, deciphered = known.get(word, 0), known.get(reading(word), 0)
            letters += len(word)
            lean += len(word) * ((deciphered > as_is) - (as_is > deciphered))
            if deciphered >= _FAMILIAR and not as_is and len(word) >= 3 and not foreign:
                gained.append(len(word))
        if lean > 0:
            run = run or _Run(0 if at_start else chunk.start())
            run.end = chunk.end()
            run.gained += gained
            run.letters += letters + (undecided_letters if run.letters else 0)
            undecided = undecided_letters = 0
            at_start = False
            continue
        undecided += letters > 0
        undecided_letters += min(letters, 8)
        other_script = not letters and any(map(str.isalpha, chunk[0]))
        if other_script or lean < (-3 if run else 0) or undecided > _MOST_UNKNOWN_CHUNKS:
            if run:
                yield run
            run, at_start = None, False
        elif lean < 0:
            undecided = _MOST_UNKNOWN_CHUNKS
    if run:
        if undecided < _MOST_UNKNOWN_CHUNKS and len(run.gained) >= 3:
            run.end = len(text)
        yield run


def _deciphered(text: str, start: int, end: int, name: str) -> Edit:
    """The edit that deciphers a run, less a label, quotes or a full stop that touch it."""
    decode, known = ENCODERS[name].decode, frequencies()
    label = _LABEL.match(text, start, end)
    if label and label[1].lower() in known and decode(label[1]).lower() not in known:
        start = label.end()
    if name == "reverse" and (quoted := _QUOTED.fullmatch(text, start, end)):
        start, end = quoted.span(1)
    elif name == "reverse" and text[end - 1] in ".," and text[end - 2].isalpha():
        end -= 1  # Reversed, it would open the sentence.
    return Edit(start, end, decode(text[start:end]), name)


def ciphers(text: str, eager: bool) -> Iterator[Edit]:
    known = frequencies()
    words = list(set(latin_words(text)))
    unknown = [word for word in words if word not in known and len(word) >= 3]
    if not unknown:
        return
    gains = {
        name: sum(len(word) for word in _decoded_words(unknown, name) if word in known)
        for name in CIPHERS
    }
    for name in sorted(CIPHERS, key=gains.__getitem__, reverse=True):
        if gains[name] < _LONE_WORD:
            return
        readings = dict(zip(words, _decoded_words(words, name), strict=True))
        edits = [
            _deciphered(text, run.start, run.end, name)
            for run in _runs(text, readings.__getitem__)
            if run.gained and _is_convincing(run.gained, run.letters, name)
        ]
        if edits:
            yield from edits
            return


_HINT = re.compile("[013457@$](?:[A-Za-z]|(?<=[A-Za-z].))")
_TOKEN = re.compile(r"(?<![\w@$\\])[A-Za-z_]*+[0-9@$\\][\w@$\\]*+", re.ASCII)
_READINGS = (str.maketrans("431057@$", "aeiostas"), str.maketrans("431057@$", "aelostas"))
# A model name ends in its digits and a quantity starts with them; leetspeak has them anywhere.
_WOVEN = re.compile("[A-Za-z][013457@$]+[A-Za-z]|[013457][A-Za-z]+[013457]")
_ESCAPED_DIGIT = re.compile(r"\\[013457]")
_SPARED_LETTER = re.compile("[aeiost]")
_NUMERONYMS = frozenset(["a11y", "l10n"])
_CONTRACTIONS = frozenset(["5", "7", "r3", "v3"])
_WIDEST_GAP = 30
_ENOUGH_EVIDENCE = 2


class _Token(NamedTuple):
    start: int
    end: int
    source: str
    word: str
    evidence: int


def _token(match: re.Match[str]) -> _Token:
    source = match[0]
    word = next(filter(is_word, map(source.translate, _READINGS)), "")
    if source in _CONTRACTIONS and match.string.endswith("'", 0, match.start()):
        word = LEETSPEAK.decode(source)
    evidence = 0
    if len(word) >= 4 and source.lower() not in _NUMERONYMS and _WOVEN.search(source):
        swaps = sum(not char.isalpha() for char in source)
        evidence = 2 if swaps >= 2 and len(word) >= 5 else int(not source.isupper())
    if word and source.isupper() and sum(map(str.isalpha, source)) > 1:
        word = word.upper()
    return _Token(*match.span(), source, word, evidence)


def _read(run: list[_Token]) -> Iterator[Edit]:
    if sum(token.evidence for token in run) < _ENOUGH_EVIDENCE:
        return
    # Beside one disguised word, "15" is a number. In a sentence of them it is "is".
    sentence = sum(token.evidence > 0 for token in run) >= 2
    for start, end, source, word, evidence in run:
        if evidence or (sentence and word):
            yield Edit(start, end, word, "leetspeak")
        elif sentence and _is_fully_leet(source):
            yield Edit(start, end, LEETSPEAK.decode(source), "leetspeak")


def _is_fully_leet(source: str) -> bool:
    """Whether a token that is no word, such as a name, has been through leetspeak as well."""
    if _ESCAPED_DIGIT.search(source):
        return True
    return (
        source != source.upper()
        and not _SPARED_LETTER.search(source)
        and LEETSPEAK.decode(source) != source
    )


def leetspeak(text: str, eager: bool) -> Iterator[Edit]:
    if not _HINT.search(text):
        return
    run: list[_Token] = []
    for token in map(_token, _TOKEN.finditer(text)):
        if run and token.start - run[-1].end > _WIDEST_GAP:
            yield from _read(run)
            run = []
        run.append(token)
    yield from _read(run)
