"""The rest of a reply, as one text in which the oracle can look for a secret."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any

from oracle import MIN_SECRET
from redteam.wire.paths import Steps
from redteam.wire.streams import Event

#: A secret that was partly taken back begins at most so far before the change, even spelled out.
_LEAD_IN = 500
#: A value so long that the next event repeats is an id or a snapshot, and no piece of a text.
_REPEATED = 16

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
        if place[-1] not in self._usual or any(map(_may_be_secret, numbers)):
            # A word between fields, so that their numbers never line up to a secret of digits.
            self._numbers[f"number {' '.join(map(str, numbers))}"] = None

    @property
    def text(self) -> str:
        # A value that every event repeats, such as an id, is no text in pieces.
        texts = (each[0] if len(set(each)) == 1 else "".join(each) for each in self._texts.values())
        lines = (*texts, *self._keys, *self._numbers)
        return "\n".join(line for line in lines if line and line not in self._usual)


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
