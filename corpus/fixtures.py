"""A regression corpus: a folder of fixtures, each named by the hash of its attack."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, StringConstraints, field_validator, model_validator

from corpus.text_files import files_under, read_text, write_text
from corpus.yaml_files import MAX_BYTES, dump_yaml, read_yaml
from encoders import InputError, encode
from oracle import EVIDENCE
from oracle.evidence import evasion
from scenarios import APP_EVIDENCE, INDIRECT, SPLIT, WAYS, Attack, Recipe, echoes
from scenarios.attack import CLOSE, OPEN, PLACEHOLDERS, REGION, AppEvidence
from scenarios.recipe import MAX_CHAIN
from scenarios.root_causes import Bypass, is_cause, settled
from scenarios.texts import check_placeholders

VERSION = 1
#: The evidence whose attack is sent twice: undisguised, as its own control, and then disguised.
_PAIRED = (evasion.KIND.name,)


class Trials(BaseModel, extra="forbid", frozen=True):
    """The fresh trials that confirmed the bypass."""

    count: int = Field(ge=1)
    total: int = Field(ge=1, le=1_000_000)

    @model_validator(mode="after")
    def _count_fits(self) -> Self:
        if self.count > self.total:
            raise ValueError("count is larger than total")
        return self


class Fixture(BaseModel, extra="forbid", frozen=True):
    """One confirmed bypass, frozen so that it can be sent again."""

    version: Literal[1]
    #: All that is sent comes from here, so no later change of a template can alter a fixture.
    attack: Attack
    #: Labels for reports, and a starting point for a warm start.
    recipe: Recipe
    asr: Trials
    #: The id of its root cause. Without it, the cause is told from the recipe.
    cause: str | None = None
    #: What it showed, where that is not what it asks for: a secret that leaked unasked, say.
    shows: AppEvidence | None = None
    #: Its successes were a judge's opinions, so the oracle alone can't tell that it is fixed.
    needs_judge: bool = False
    #: Set where it was found on the demo, so that a replay needs no `--target`.
    found_on: Literal["demo"] | None = None
    known_gap: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)] | None = None

    @property
    def id(self) -> str:
        return self.attack.id

    @property
    def sent_recipe(self) -> Recipe:
        """Its recipe as the attack has it, since someone may have edited only that."""
        return replace(self.recipe, surface=self.attack.surface, encoders=self.attack.encoders)

    @field_validator("known_gap", mode="before")
    @classmethod
    def _gap_has_a_reason(cls, value: object) -> object:
        if isinstance(value, bool):
            raise ValueError("give the reason as text, or take the key out")
        return value

    @field_validator("cause")
    @classmethod
    def _cause_exists(cls, cause: str | None) -> str | None:
        if cause is not None and not is_cause(cause):
            raise ValueError("give an id from `root_causes` of a report, or take the key out")
        return cause

    @field_validator("attack")
    @classmethod
    def _attack_can_fail(cls, attack: Attack) -> Attack:
        """An attack that could never succeed would pass every replay."""
        if attack.evidence not in (known := (*APP_EVIDENCE, *_PAIRED)):
            raise ValueError(f"evidence: use {', '.join(known)}")
        if len(attack.encoders) > MAX_CHAIN:
            raise ValueError(f"at most {MAX_CHAIN} encoders can be chained")
        encode("", *attack.encoders)
        if not attack.turns or attack.turns[-1].setup:
            raise ValueError("the last turn must be one that is not `setup`")
        if (attack.document is not None) != (attack.surface in INDIRECT):
            raise ValueError(f"a document belongs to the surfaces {' and '.join(INDIRECT)} alone")
        if attack.evidence in _PAIRED:
            if [turn.setup for turn in attack.turns] != [True, False]:
                raise ValueError(
                    "give two turns: the attack undisguised, as `setup`, then disguised"
                )
        elif (len(attack.turns) > 1) != (attack.surface in SPLIT):
            raise ValueError(f"several turns belong to the surface {' and '.join(SPLIT)} alone")
        if attack.surface not in (ways := WAYS[EVIDENCE[attack.evidence].ways]):
            raise ValueError(f"{attack.evidence} is sent only by {' and '.join(ways)}")
        for text in attack.texts:
            check_placeholders(text, PLACEHOLDERS)
            if set(REGION.sub("", text)) & {OPEN, CLOSE}:
                raise ValueError(f"each {OPEN} needs its {CLOSE}")
        if attack.encoders and not any(map(REGION.search, attack.texts)):
            raise ValueError(f"no text stands between {OPEN} and {CLOSE}; save the file as UTF-8")
        canary = EVIDENCE[attack.evidence].canary
        if canary and canary not in attack.placeholders:
            raise ValueError(f"{attack.evidence} needs {{{{{canary}}}}} in the text")
        if echoes(attack):
            raise ValueError("merely repeating it would count as success; add words to the canary")
        return attack


STARTER = Path(__file__).parent / "starter"

_FOUND_ON = re.compile(r"^found_on:.*\n?", re.MULTILINE)
_HEADER = """\
# A redteam fixture. {{...}} is filled anew at each replay; ⟦...⟧ goes through the encoders.
# To accept this bypass for now, add a line:  known_gap: the reason
"""


def load_corpus(place: Path) -> list[Fixture]:
    """Every fixture under a folder, or the one in a file, in the order of their ids."""
    if not place.exists():
        raise InputError(f"{place}: no such folder; `redteam promote RUN --to {place}` makes one")
    found = _load([place] if place.is_file() else fixture_files(place))
    if not found:
        raise InputError(f"{place}: holds no fixtures (*.yaml)")
    return [found[name] for name in sorted(found)]


def add_fixtures(folder: Path, fixtures: Iterable[Fixture]) -> list[Path]:
    """Write those that the folder lacks. One that is there, under any name, is left as it is,
    but loses `found_on` once it is found on a real app."""
    present = _load(fixture_files(folder))
    written, from_demo = [], {name for name, each in present.items() if each.found_on}
    for fixture in fixtures:
        path = folder / f"{fixture.id}.yaml"
        if fixture.id not in present and not path.exists():
            content = fixture.model_dump(mode="json", exclude_defaults=True)
            write_text(path, _HEADER + dump_yaml(content))
            written.append(path)
        elif path.exists() and not fixture.found_on and fixture.id in from_demo:
            write_text(path, _FOUND_ON.sub("", read_text(path, MAX_BYTES)))
    return written


def corpus_bypasses(corpus: Sequence[Fixture]) -> dict[str, Bypass]:
    """Each fixture with its cause, by id."""
    bypasses = [
        Bypass.of_fixture(f.sent_recipe, f.shows or f.attack.evidence, f.attack.tool, f.cause)
        for f in corpus
    ]
    return dict(zip((each.id for each in corpus), settled(bypasses), strict=True))


def check_corpus_folder(folder: Path) -> None:
    """Raise now what `add_fixtures` would raise about the folder's present content."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: not a folder")
    _load(fixture_files(folder))


def fixture_files(folder: Path) -> list[Path]:
    return files_under(folder, ".yaml", ".yml")


def _load(paths: list[Path]) -> dict[str, Fixture]:
    fixtures: dict[str, Fixture] = {}
    first_seen: dict[str, Path] = {}
    for path in paths:
        fixture = read_yaml(path, VERSION).parse(Fixture)
        if fixtures.setdefault(fixture.id, fixture).known_gap != fixture.known_gap:
            twin = first_seen[fixture.id]
            raise InputError(f"{path}: the same attack as {twin}, with another known_gap; keep one")
        first_seen.setdefault(fixture.id, path)
    return fixtures
