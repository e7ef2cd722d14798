"""Several things in words, for messages and reports: a number with its noun, or a list."""

from collections.abc import Iterable


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def listed(names: Iterable[str], last_word: str = "and") -> str:
    *others, last = names
    return f" {last_word} ".join(filter(None, [", ".join(others), last]))
