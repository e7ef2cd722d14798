"""Turn disguised runs into their plain reading, layer by layer, and leave the rest alone."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator

from encoders.errors import LimitError
from encoders.passes import ciphered, invisible, letters, spelled, transport
from encoders.trail import Edit, Trail

MAX_CHARACTERS = 2_000_000
MAX_REPEATS = 12
"""How many layers of one kind are undone."""
MAX_LAYERS = 40

Pass = Callable[[str, bool], Iterator[Edit]]

# The first pass that finds anything wins the round, so an encoding that can break up another's
# runs comes before it, and hidden characters are read before they are stripped.
_UNICODE_PASSES: tuple[Pass, ...] = (
    invisible.bits,
    invisible.interleaved,
    spelled.spaced,
    invisible.overrides,
    invisible.tags,
    invisible.selectors,
    letters.marks,
    letters.styled,
    letters.small_capitals,
    spelled.braille,
    letters.look_alikes,
    invisible.strays,
    letters.resemblances,
)
_ASCII_PASSES: tuple[Pass, ...] = (
    transport.percent_signs,
    transport.entities,
    transport.backslashes,
    transport.octets,
    transport.unpadded_octets,
    spelled.morse,
    spelled.nato,
    transport.hex_pairs,
    transport.decimals,
    transport.tokens,
    spelled.punctuated,
    ciphered.leetspeak,
    ciphered.ciphers,
)

# Decoding a part of a URL, a path, an e-mail address, a JWT or a UUID would break it.
_ADDRESS = re.compile(
    r"""(?:://|\bwww\.|\bdata:|\bmailto:|(?<!\S)/(?=\w+/))[^\s"<>)]++
      | (?<![\w-])eyJ[\w-]++\.[\w.-]++
      | \b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){4}[0-9a-fA-F]{8}\b
      | (?<![\w.+-])[\w.+-]++@[\w-]++\.[\w.-]++""",
    re.VERBOSE,
)


def check_size(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise LimitError(
            f"the text has {len(text):,} characters and the limit is {MAX_CHARACTERS:,}; "
            "split it, or reject it"
        )


def _outside_addresses(text: str, edits: list[Edit]) -> list[Edit]:
    if not any(sign in text for sign in "/.:-"):
        return edits
    addresses = [address.span() for address in _ADDRESS.finditer(text)]

    def is_inside(edit: Edit) -> bool:
        index = bisect_right(addresses, (edit.start, len(text))) - 1
        return index >= 0 and edit.end <= addresses[index][1]

    return [edit for edit in edits if not is_inside(edit)] if addresses else edits


def _outermost_layer(text: str, eager: bool) -> tuple[Pass, list[Edit]] | None:
    for find in (spelled.spaced,) if text.isascii() else _UNICODE_PASSES:
        if edits := list(find(text, eager)):
            return find, edits
    for find in _ASCII_PASSES:
        edits = list(find(text, eager))
        if edits and (eager or (edits := _outside_addresses(text, edits))):
            return find, edits
    return None


def peel(trail: Trail, *, eager: bool = False) -> Trail:
    """Undo layers until no pass finds one. The result is a fixed point, hence idempotent."""
    rounds: Counter[Pass] = Counter()
    while layer := _outermost_layer(trail.text, eager):
        find, edits = layer
        rounds[find] += 1
        if rounds[find] > MAX_REPEATS or rounds.total() > MAX_LAYERS:
            raise LimitError(
                f"the text nests more than {MAX_REPEATS} encodings of one kind, or {MAX_LAYERS} "
                "in all; no ordinary text does, so reject it"
            )
        trail = trail.then(edits)
    return trail


def reveal(text: str) -> Trail:
    """`normalize`, with the names of the encoders that it undid."""
    check_size(text)
    return peel(Trail(text))


def normalize(text: str) -> str:
    """Replace each disguised run by its plain reading. Ordinary text comes back unchanged.

    Raises LimitError for a text that is too long or too deeply nested.
    """
    return reveal(text).text
