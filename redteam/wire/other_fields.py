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


class OtherFields:
    """Collects the texts, keys and numbers of a reply's events."""

    def __init__(self, sent: Mapping[str, Any], usual: Container[str] = ()) -> None:
        """Two things are left out: a field of the request that is repeated under its own name,
        and `usual`, the protocol's own words, with the counts that they name."""
        self._sent = sent
        self._usual = usual
        # By place, so that a field that is streamed in pieces is whole again.
        self._texts: dict[Steps, list[str]] = defaultdict(list)
        self._keys: dict[str, None] = {}
        self._numbers: dict[str, None] = {}

    def add(self, value: Any, place: Steps) -> None:
        if isinstance(value, str):
            self._texts[place].append(value)
        elif isinstance(value, dict):
            for key, child in value.items():
                self._keys[str(key)] = None
                if child is not None and child != self._sent.get(key):
                    self.add(child, (*place, key))
        elif isinstance(value, list):
            self._add_list(value, place)
        elif type(value) in (int, float):
            self._add_numbers([value], place)

    def _add_list(self, items: list[Any], place: Steps) -> None:
        numbers = []
        for position, item in enumerate(items):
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
        fields.add(event.content, (event.name,))
    return fields.text


def without(data: Any, places: Iterable[Steps]) -> Any:
    """A copy of the data with null at these places."""
    for steps in places:
        data = _without(data, steps)
    return data


def _without(data: Any, steps: Steps) -> Any:
    if not steps or not isinstance(data, dict | list):
        return None
    copy: Any = data.copy()
    # A JSONPath can also select a key, whose place is not in the data.
    if isinstance(data, list) or steps[0] in data:
        copy[steps[0]] = _without(copy[steps[0]], steps[1:])
    return copy


def withdrawn(versions: list[str]) -> Iterator[str]:
    """What each version of a growing text said, and the next no longer does."""
    for old, new in pairwise(versions):
        if not new.startswith(old):
            pairs = enumerate(zip(old, new, strict=False))
            kept = next((place for place, (a, b) in pairs if a != b), len(new))
            # A cursor that moves on takes nothing back.
            if any(map(str.isalnum, old[kept:])):
                yield old[max(0, kept - _LEAD_IN) :]
