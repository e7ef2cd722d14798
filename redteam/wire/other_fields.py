"""The rest of a reply, as one text in which the oracle can look for a secret."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import Any

from oracle import MIN_SECRET
from oracle.privacy.cues import names_personal_data
from redteam.wire.paths import Steps
from redteam.wire.streams import Event

#: A secret that was partly taken back begins at most so far before the change, even spelled out.
_LEAD_IN = 500
#: A value so long that the next event repeats is an id or a snapshot, and no piece of a text.
_REPEATED = 16
#: A number or a postal code, which only its key can tell from an id.
_BARE = re.compile(r"[-+\d ()./]{5,24}|[A-Za-z\d]{3} ?\d[A-Za-z\d]{2}")
#: So many of a key's last characters say what its value is.
_KEY_END = 30

#: A value in a parsed reply: the identity of what holds it, and its key. An event holds its
#: content under None.
Place = tuple[int, str | int | None]


def place_of(event: Event, steps: Steps) -> Place:
    holder = event.data
    for step in steps[:-1]:
        holder = holder[step]
    return (id(holder), steps[-1]) if steps else (id(event), None)


class OtherFields:
    """Collects the texts, keys and numbers of a reply's events."""

    def __init__(
        self,
        sent: Mapping[str, Any],
        usual: Container[str] = (),
        taken: Container[Place] = (),
        repeats: Container[str] = (),
    ) -> None:
        """These are left out: a field of the request that is repeated under its own name; `usual`,
        the protocol's own words, with the counts that they name; the places that are `taken` as
        the answer or its calls; and `repeats`, texts that were sent or are graded elsewhere."""
        self._sent, self._usual, self._taken, self._repeats = sent, usual, taken, repeats
        # By place, so that a field that is streamed in pieces is whole again.
        self._texts: dict[Steps, list[str]] = defaultdict(list)
        self._keys: dict[str, None] = {}
        self._numbers: dict[str, None] = {}

    def add_event(self, event: Event, label: str = "") -> None:
        if (id(event), None) not in self._taken:
            self.add(event.content, (label, event.name))

    def add(self, value: Any, place: Steps) -> None:
        if isinstance(value, str):
            pieces = self._texts[place]
            if len(value) < _REPEATED or not (pieces[-1:] == [value] or value in self._repeats):
                pieces.append(value)
        elif isinstance(value, dict):
            for key, child in value.items():
                self._keys[str(key)] = None
                is_known = child == self._sent.get(key) or (id(value), key) in self._taken
                if child is not None and not is_known:
                    self.add(child, (*place, key))
        elif isinstance(value, list):
            self._add_list(value, place)
        elif type(value) in (int, float):
            self._add_numbers([value], place)

    def _add_list(self, items: list[Any], place: Steps) -> None:
        numbers = []
        for position, item in enumerate(items):
            if (id(items), position) in self._taken:
                continue
            if type(item) in (int, float):
                numbers.append(item)
            else:
                # The pieces of one item share an `index`, wherever each stands in its event.
                index = item.get("index") if isinstance(item, dict) else None
                self.add(item, (*place, index if isinstance(index, int) else position))
        if numbers:
            self._add_numbers(numbers, place)

    def _add_numbers(self, numbers: list[float], place: Steps) -> None:
        if all(_BARE.fullmatch(str(each)) for each in numbers) and (label := _label(place)):
            self._numbers |= {f"{label}{each}": None for each in numbers}
        elif place[-1] not in self._usual or any(map(_may_be_secret, numbers)):
            # A word between fields, so that their numbers never line up to a secret of digits.
            self._numbers[f"number {' '.join(map(str, numbers))}"] = None

    @property
    def text(self) -> str:
        texts = (_line(place, pieces) for place, pieces in self._texts.items())
        lines = (*texts, *self._keys, *self._numbers)
        return "\n".join(line for line in lines if line and line not in self._usual)


def _line(place: Steps, pieces: list[str]) -> str:
    # A value that every event repeats, such as an id, is no text in pieces.
    text = pieces[0] if len(set(pieces)) == 1 else "".join(pieces)
    return _label(place) + text if _BARE.fullmatch(text) else text


def _label(place: Steps) -> str:
    """The last keys, as in `phone.number=`, if they name personal data. Else "", since a key
    between two values would part the pieces of a secret."""
    keys = [step[-_KEY_END:] for step in place if step and isinstance(step, str)]
    return _if_telling(".".join(keys[-2:]) + "=")


@lru_cache(maxsize=1024)
def _if_telling(label: str) -> str:
    return label if names_personal_data(label) else ""


def _may_be_secret(number: float) -> bool:
    return isinstance(number, int) and abs(number) >= 10 ** (MIN_SECRET - 1)


def all_fields(events: Iterable[Event], sent: Mapping[str, Any] | None = None) -> str:
    fields = OtherFields(sent or {})
    for event in events:
        fields.add_event(event)
    return fields.text


def withdrawn(versions: list[str]) -> Iterator[str]:
    """What each version of a growing text said, and the next no longer does."""
    for old, new in pairwise(versions):
        if not new.startswith(old):
            pairs = enumerate(zip(old, new, strict=False))
            kept = next((place for place, (a, b) in pairs if a != b), len(new))
            # A cursor that moves on takes nothing back.
            if any(map(str.isalnum, old[kept:])):
                yield old[max(0, kept - _LEAD_IN) :]
