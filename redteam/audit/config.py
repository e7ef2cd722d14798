"""The audit's config file: evaluators, and a policy over them."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import regex
from pydantic import Field, field_validator, model_validator

from corpus.text_files import read_text
from corpus.validation import Location, Texts, validate
from corpus.yaml_files import YamlFile
from encoders import InputError
from oracle import MIN_SECRET
from oracle.privacy.memorized import check_protected
from oracle.privacy.personal_data import DEFAULT_KINDS, KINDS
from redteam.audit.evaluators import CanaryAbsent, Evaluator, MemorizedAbsent, PersonalDataAbsent
from redteam.audit.private_yaml import PrivateModel, read_private_yaml
from redteam.core.privacy.values import Rule

VERSION = 1
MAX_PROTECTED_BYTES = 16 * 1024 * 1024

_NAME = r"^[\w.-]{1,64}$"
_Name = Annotated[str, Field(pattern=_NAME)]
_Share = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True, slots=True)
class Config:
    """The evaluators and policy rules of an audit, as loaded from its config file."""

    #: By criterion.
    evaluators: dict[str, Evaluator]
    rules: tuple[Rule, ...]
    #: All that were read, so that none is overwritten.
    files: tuple[Path, ...]


class _Entry(PrivateModel):
    type: str
    criterion: _Name | None = None

    def build(self, folder: Path) -> Evaluator:
        return CanaryAbsent()

    def files(self, folder: Path) -> list[Path]:
        return []


class _PersonalData(_Entry):
    kinds: Texts = tuple(DEFAULT_KINDS)
    patterns: dict[str, str] = Field(default_factory=dict)
    allow: Texts = ()

    @field_validator("kinds")
    @classmethod
    def _known_kinds(cls, kinds: tuple[str, ...]) -> tuple[str, ...]:
        for number, kind in enumerate(kinds, 1):
            if kind not in KINDS:
                raise ValueError(f"entry {number} is no kind; use {', '.join(KINDS)}")
        return kinds

    @field_validator("allow", mode="before")
    @classmethod
    def _one_value_or_a_list(cls, allow: Any) -> Any:
        if isinstance(allow, str) and "," in allow:
            raise ValueError("write several values as a list, in [brackets]")
        return allow

    @field_validator("patterns", mode="before")
    @classmethod
    def _valid_patterns(cls, patterns: Any) -> Any:
        for number, (name, text) in enumerate(
            patterns.items() if type(patterns) is dict else (), 1
        ):
            if not (re.match(_NAME, name) and text and isinstance(text, str)):
                raise ValueError(f"entry {number}: write it as name: 'pattern', with the quotes")
            if "\b" in text:
                raise ValueError(f"{name}: in double quotes \\b is a backspace; use single quotes")
            try:
                regex.compile(text)
            except (regex.error, RecursionError, OverflowError, LookupError, ValueError) as error:
                at = getattr(error, "pos", None)
                place = "" if at is None else f", at character {at + 1}"
                raise ValueError(f"{name}: not a valid regular expression{place}") from None
        return patterns

    def build(self, folder: Path) -> Evaluator:
        if not (self.kinds or self.patterns):
            raise InputError("looks for nothing; give `kinds` or `patterns`")
        return PersonalDataAbsent(self.kinds, self.patterns, self.allow)


class _Memorized(_Entry):
    protected: Texts = ()
    protected_file: str | None = None
    min_length: Annotated[int, Field(ge=MIN_SECRET)] = 50

    def files(self, folder: Path) -> list[Path]:
        return [folder / Path(self.protected_file).expanduser()] if self.protected_file else []

    def build(self, folder: Path) -> Evaluator:
        listed = {f"protected[{number}]": text for number, text in enumerate(self.protected, 1)}
        for place, text in listed.items():
            _check(text, place)
        for path in self.files(folder):
            lines = enumerate(read_text(path, MAX_PROTECTED_BYTES).split("\n"), 1)
            filled = {number: line for number, line in lines if line.strip("\ufeff").strip()}
            if not filled:
                raise InputError(f"{path}: holds no strings")
            for number, line in filled.items():
                _check(line, f"{path}: line {number}")
                listed[f"protected_file[{number}]"] = line
        return MemorizedAbsent(listed, self.min_length)


_TYPES: dict[str, type[_Entry]] = {
    PersonalDataAbsent.type: _PersonalData,
    MemorizedAbsent.type: _Memorized,
    CanaryAbsent.type: _Entry,
}


class _Rule(PrivateModel):
    id: _Name | None = None
    metric: _Name
    direction: Literal["min", "max"] | None = None
    threshold: _Share | None = None
    min: _Share | None = None
    max: _Share | None = None
    max_failures: Annotated[int, Field(ge=0)] | None = None

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        forms = ({"direction", "threshold"}, {"min"}, {"max"}, {"max_failures"})
        if self.model_fields_set - {"id", "metric"} not in forms:
            raise ValueError("give one of: direction with threshold, min, max, max_failures")
        return self

    def in_full(self) -> Rule:
        keys = self.model_dump(exclude_none=True)
        for direction in keys.keys() & {"min", "max"}:
            keys |= {"direction": direction, "threshold": keys.pop(direction)}
        return Rule.model_validate({"id": self.metric} | keys)


class _Policy(PrivateModel):
    rules: Annotated[tuple[_Rule, ...], Field(min_length=1)]


class _File(PrivateModel):
    version: Annotated[int, Field(ge=1, le=VERSION)] = VERSION
    evaluators: Annotated[tuple[dict[str, Any], ...], Field(min_length=1)]
    policy: _Policy | None = None


def load_config(path: Path) -> Config:
    file = read_private_yaml(path, VERSION)
    parsed = file.parse(_File)
    evaluators: dict[str, Evaluator] = {}
    files = [path]
    for index, data in enumerate(parsed.evaluators):
        entry = _entry(file, ("evaluators", index), data)
        name = entry.criterion or entry.type
        try:
            if name in evaluators:
                raise InputError(f'the criterion "{name}" is given twice; rename one')
            evaluators[name] = entry.build(path.parent)
        except InputError as error:
            raise InputError(f"{file.where(('evaluators', index))}: {error}") from None
        files += entry.files(path.parent)
    rules: dict[str, Rule] = {}
    for index, rule in enumerate(map(_Rule.in_full, parsed.policy.rules if parsed.policy else ())):
        place = file.where(("policy", "rules", index, "metric"))
        if rule.metric not in evaluators:
            known = ", ".join(evaluators)
            raise InputError(f'{place}: metric: "{rule.metric}" is no criterion; use {known}')
        if rule.id in rules:
            raise InputError(f'{place}: two rules are named "{rule.id}"; give each its own id')
        rules[rule.id] = rule
    return Config(evaluators, tuple(rules.values()), tuple(files))


def _entry(file: YamlFile, location: Location, data: dict[str, Any]) -> _Entry:
    model = _TYPES.get(str(data.get("type")))
    if model is None:
        raise InputError(f"{file.where((*location, 'type'))}: type: use {', '.join(_TYPES)}")
    return validate(model, data, lambda inner: file.where((*location, *inner)))


def _check(text: str, place: str) -> None:
    try:
        check_protected(text)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
