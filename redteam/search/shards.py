"""Which part of the work is this shard's."""

import zlib
from collections.abc import Sequence
from typing import TypeVar

from corpus.fixtures import Fixture
from redteam.core.settings import Settings
from scenarios import Recipe

_T = TypeVar("_T")
#: The shard's number, from 1, and how many there are.
Shard = tuple[int, int]


def share(items: Sequence[_T], shard: Shard) -> list[_T]:
    index, total = shard
    return list(items[index - 1 :: total])


def owns(shard: Shard, recipe: Recipe) -> bool:
    """Searches divide the space by goal, surface and chain, so that no two explore one recipe."""
    index, total = shard
    cell = (recipe.goal, recipe.surface, *recipe.encoders)
    return total == 1 or zlib.crc32(" ".join(cell).encode()) % total == index - 1


def fixtures_to_replay(settings: Settings, corpus: Sequence[Fixture]) -> list[Fixture]:
    return share([fixture for fixture in corpus if settings.selects(fixture)], settings.shard_of)
