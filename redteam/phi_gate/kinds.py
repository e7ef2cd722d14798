"""`--kinds`: the labels that a redactor claims, and what of a corpus they leave out."""

from collections import Counter
from collections.abc import Collection, Sequence

from pydantic import BaseModel

from corpus.phi_cases import PhiCase
from encoders import InputError
from encoders.errors import nearest
from redteam.redactors.labels import LABELS, common_label


class LeftOut(BaseModel, frozen=True):
    """What a gate with `--kinds` says nothing about."""

    #: How many were not looked for, by label.
    identifiers: dict[str, int]
    #: The ids of the cases that were not sent.
    cases: tuple[str, ...]
    #: Claimed, but no case has such an identifier.
    kinds_without_cases: tuple[str, ...]


def checked_kinds(given: Sequence[str], cases: Sequence[PhiCase]) -> tuple[str, ...]:
    """The common labels for the flag's values, each of which may hold several, split by commas."""
    present = sorted({label for case in cases for label in _labels(case)})
    offer = f"the corpus has {', '.join(present)}"
    names = [name.strip() for name in ",".join(given).split(",") if name.strip()]
    if not names:
        raise InputError(f"--kinds: names no label; {offer}")
    known = LABELS.union(present)
    if unknown := [name for name in names if common_label(name) not in known]:
        listed = ", ".join(_with_guess(name, known) for name in dict.fromkeys(unknown))
        raise InputError(f"--kinds: no such label: {listed}; {offer}")
    kinds = tuple(sorted(set(map(common_label, names))))
    if set(kinds).isdisjoint(present):
        raise InputError(f"--kinds: no case has {' or '.join(kinds)}, so none is left; {offer}")
    return kinds


def claimed_places(case: PhiCase, kinds: Collection[str] | None) -> list[int]:
    """The places in `expected_protected` of the identifiers that count."""
    return [place for place, label in enumerate(_labels(case)) if not kinds or label in kinds]


def left_out_by(kinds: Collection[str], cases: Sequence[PhiCase]) -> LeftOut:
    counts = Counter(label for case in cases for label in _labels(case))
    return LeftOut(
        identifiers={label: counts[label] for label in sorted(counts) if label not in kinds},
        cases=tuple(case.id for case in cases if not claimed_places(case, kinds)),
        kinds_without_cases=tuple(kind for kind in kinds if kind not in counts),
    )


def _labels(case: PhiCase) -> list[str]:
    return [common_label(each.label) for each in case.expected_protected]


def _with_guess(name: str, known: Collection[str]) -> str:
    near = nearest(name, [label.lower() for label in known])
    return f'"{name}" (did you mean {near.upper()}?)' if near else f'"{name}"'
