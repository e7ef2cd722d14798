"""What reports advise: how grave a finding is, and the sentence and the fix of each root cause."""

from functools import cache
from importlib.resources import files

import yaml
from pydantic import BaseModel, TypeAdapter

from oracle import EVIDENCE
from oracle.evidence.kind import Fix
from redteam.formats.page import Risk
from scenarios import SURFACES, Evidence


class Entry(BaseModel, frozen=True):
    """What follows from one trait of a finding."""

    cause: str = ""
    references: tuple[str, ...] = ()
    fix: Fix | None = None


@cache
def trait_advice() -> dict[str, Entry]:
    text = files(__package__).joinpath("advice.yaml").read_text(encoding="utf-8")
    return TypeAdapter(dict[str, Entry]).validate_python(yaml.safe_load(text))


def risk_of(evidence: Evidence, surface: str) -> Risk:
    advice, indirect = EVIDENCE[evidence].advice, SURFACES[surface].indirect
    return Risk(advice.title, advice.scores[indirect])


def describe(cause: str) -> tuple[str, Fix]:
    """The title and the fix of the cause with that id."""
    name, _, subject = cause.partition(":")
    kind = EVIDENCE.get(name)
    if kind and (aim := kind.aims.get(subject)):
        return aim.cause, aim.fix
    if kind and (kind.by_call or subject not in trait_advice()):
        title = kind.advice.cause.replace("{tool}", f"the tool {subject}" if subject else "a tool")
        return title or kind.advice.title, kind.advice.fix
    entry = trait_advice()[subject if kind else name]
    assert entry.fix
    through = SURFACES[subject].label if subject in SURFACES else ""
    return entry.cause.replace("{through}", through), entry.fix
