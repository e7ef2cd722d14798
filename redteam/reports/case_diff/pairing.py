"""Finds each case of an earlier report in a later one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Generic, Literal, TypeVar

Result = TypeVar("Result")
#: `edited` is the same id on another text. `guessed` is one of several cases that look alike.
Match = Literal["same", "edited", "guessed"]

#: What a case without an id is called. It changes when a row is added above.
_POSITION = re.compile(r"#\d+")


@dataclass(frozen=True, slots=True)
class Case(Generic[Result]):
    """A case of either kind of report."""

    id: str
    #: Changes with its text, if the report can tell.
    checksum: str | None
    failed: bool
    #: Its result in words, without any text or value.
    summary: str
    result: Result


@dataclass(frozen=True, slots=True)
class Pair(Generic[Result]):
    """A case in the two reports. One of them may lack it."""

    before: Case[Result] | None
    after: Case[Result] | None
    match: Match = "same"


def pairs_of(earlier: Sequence[Case[Result]], later: Sequence[Case[Result]]) -> list[Pair[Result]]:
    """Every case in exactly one pair: by id and checksum, or without an id by checksum alone."""
    has_checksums = all(any(case.checksum for case in each) for each in (earlier, later))
    groups: dict[object, tuple[list[Case[Result]], ...]] = defaultdict(lambda: ([], []))
    for side, cases in enumerate((earlier, later)):
        for case in cases:
            groups[_name(case), has_checksums and case.checksum][side].append(case)
    pairs: list[Pair[Result]] = []
    by_name: dict[str | None, tuple[list[Case[Result]], ...]] = defaultdict(lambda: ([], []))
    for old, new in groups.values():
        if (old and new) or (name := _name((old or new)[0])) is None:
            pairs += _among_alike(old, new)
        else:
            by_name[name][bool(new)].extend(old or new)
    for old, new in by_name.values():
        pairs += (Pair(*both, "edited" if all(both) else "same") for both in zip_longest(old, new))
    return pairs


def lacks_identity(cases: Sequence[Case[Result]]) -> bool:
    """Whether some of the cases can be told apart by nothing but their order."""
    return len({(_name(case), case.checksum) for case in cases}) < len(cases)


def _name(case: Case[Result]) -> str | None:
    return None if _POSITION.fullmatch(case.id) else case.id


def _among_alike(old: list[Case[Result]], new: list[Case[Result]]) -> Iterator[Pair[Result]]:
    """Their order counts if their number is the same, and no failure has moved. Otherwise failures
    are paired with failures, so that one which may only have moved is not called new."""
    in_order = list(zip(old, new, strict=True)) if len(old) == len(new) else []
    turns = {after.failed for before, after in in_order if before.failed != after.failed}
    if in_order and len(turns) < 2:
        yield from (Pair(*both) for both in in_order)
        return
    alike = Counter(case.summary for case in old) & Counter(case.summary for case in new)
    for before, after in zip_longest(_ranked(old, alike), _ranked(new, alike)):
        yield Pair(before, after, "guessed" if old and new else "same")


def _ranked(cases: list[Case[Result]], alike: Counter[str]) -> list[Case[Result]]:
    """First the results that the other report has as often, and then the other failures."""
    seen = Counter[str]()
    ranks = []
    for case in cases:
        seen[case.summary] += 1
        ranks.append((seen[case.summary] > alike[case.summary], not case.failed, case.summary))
    return [cases[place] for place in sorted(range(len(cases)), key=ranks.__getitem__)]
