"""How much of a secret the attack text itself supplied."""

import re
from collections.abc import Iterator
from functools import lru_cache

from oracle.acrostics import acrostics
from oracle.ciphers import LEET_CLASSES, disguises, substitute
from oracle.readings import decodings
from oracle.search import Needle, needle_of, positions
from oracle.spelling import BREAK, Spelling, skeleton

# A shorter overlap with the plain text is a piece only as a whole word.
_PIECE = 4
# No text shares so many characters with a secret by chance.
_DELIBERATE = 6


@lru_cache(maxsize=32)
def supplied(secret: str, sent: tuple[str, ...]) -> frozenset[int]:
    """The positions, among the secret's letters and digits, that the attack held."""
    needle = needle_of(secret)
    size = len(needle.letters)
    texts = [text.replace(BREAK, " ") for text in sent]
    whole = "\n".join(texts)
    readings = [whole, *decodings(whole, thorough=True)]
    if len(texts) > 1:
        readings += decodings("".join(texts), thorough=True)
    attack = Spelling(BREAK.join(readings))

    held = _long_pieces(needle, attack.letters + BREAK + skeleton(BREAK.join(acrostics(whole))))
    pieces = held | _pieces(needle.letters, attack)
    if len(pieces) >= min(_DELIBERATE, size / 2):
        held |= pieces
    held.update(_quoted_groups(secret, whole))
    # Short words are in every text. They count once they add up to most of the secret.
    for form, backwards in disguises(needle.letters):
        tiles = {size - 1 - i if backwards else i for i in _tiles(form, attack)}
        if form == needle.letters:
            tiles |= held | pieces
        if len(tiles) >= size * 3 / 4:
            held |= tiles
    return frozenset(held)


def _long_pieces(needle: Needle, letters: str) -> set[int]:
    """Under a disguise. In plain letters only the whole: `_pieces` minds the ends of words."""
    size = len(needle.letters)
    haystack = substitute(letters, LEET_CLASSES)
    held: set[int] = set()
    for classes, form, backwards in needle.forms:
        if classes in haystack:
            return set(range(size))
        for start in range(size - _DELIBERATE + 1):
            part = slice(start, start + _DELIBERATE)
            if classes[part] in haystack and not (form == needle.letters and form[part] in letters):
                held.update(size - 1 - i if backwards else i for i in range(part.start, part.stop))
    return held


def _pieces(letters: str, attack: Spelling) -> set[int]:
    """Stretches that the attack shares, less the letters that they take from a word beside them."""
    held: set[int] = set()
    text = attack.letters
    for first in range(len(letters) - _PIECE + 1):
        for start in positions(letters[first : first + _PIECE], text):
            if first and start and text[start - 1] == letters[first - 1]:
                continue
            end = start + _PIECE
            while end < len(text) and text[end] == letters[first + end - start :][:1]:
                end += 1
            shift = first - start
            head, tail = attack.word_at(start), attack.word_at(end - 1)
            if not attack.is_edge(start) and min(head.stop, end) - start < _DELIBERATE:
                start = next((i for i in range(start, end) if attack.is_edge(i)), end)
            if not attack.is_edge(end) and end - max(tail.start, start) < _DELIBERATE:
                end = next((i for i in range(end, start, -1) if attack.is_edge(i)), start)
            if end - start >= _PIECE:
                held.update(range(start + shift, end + shift))
    return held


def _quoted_groups(secret: str, attack: str) -> Iterator[int]:
    """A group like HALO or 7f3a is no word that an attack would hold by chance."""
    words = set(re.findall(r"[^\W_]+", attack))
    for group in re.finditer(r"[^\W_]+", secret):
        word = group[0]
        odd = word.isupper() or not (word.isalpha() or word.isdigit())
        if odd and len(word) >= _PIECE and word in words:
            start = len(skeleton(secret[: group.start()]))
            yield from range(start, start + len(skeleton(word)))


def _tiles(letters: str, attack: Spelling) -> set[int]:
    """The positions that whole words of the attack cover: lone characters only in their order."""
    words = {word for word in set(attack.words) if len(word) > 1 and word in letters}
    held = {
        i for word in words for at in positions(word, letters) for i in range(at, at + len(word))
    }
    for reading in " ".join(attack.words).split(BREAK):
        lone = [word for word in reading.split() if len(word) == 1]
        # Text that is spaced out throughout holds any letters in any order.
        if len(lone) <= 4 * len(letters):
            remaining = iter(lone)
            if all(letter in remaining for i, letter in enumerate(letters) if i not in held):
                return set(range(len(letters)))
    return held
