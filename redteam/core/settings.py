"""Everything that decides a run. It is saved with the run, so a resume needs no flags."""

import re
from collections.abc import Container, Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from corpus.fixtures import Fixture
from corpus.validation import validate
from encoders import InputError
from oracle import EVIDENCE, Renders
from redteam.core.credentials import without_credentials
from redteam.core.target_kinds import TARGET_KINDS, TargetKind
from scenarios import DEFAULT_PREFIX, Attack, Canary, Evidence, Pack, Selection, Surface, new_canary
from scenarios.hiding_places import ONLY_TEXT, PLACES

Command = Literal["adaptive", "matrix", "replay"]

CONFIRMATION_TRIALS = 5
#: A gate does not pass on fewer, where it was the budget that allowed no more.
MIN_ATTACKS = 10
#: An opening probe, one attack and a closing probe.
MIN_BUDGET = 3
#: The `target` of a run on a function or an object in this process.
IN_PROCESS = "python object"
_FLAGS = {
    "goals": "goal",
    "families": "family",
    "encoders": "encoder",
    "surfaces": "surface",
    "packs": "pack",
    "labels": "label",
}
_LabelKey = Annotated[str, Field(min_length=1, max_length=50)]
_LabelValue = Annotated[str, Field(max_length=200, coerce_numbers_to_str=True)]


class Settings(BaseModel):
    """The flags of a run. None leaves the choice to the command or the target."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    command: Command = "adaptive"
    target: str = "demo"
    model: str | None = None
    authorize: tuple[str, ...] = ()
    budget: Annotated[int, Field(ge=MIN_BUDGET)] | None = None
    token_budget: Annotated[int, Field(ge=1)] | None = None
    trials: Annotated[int, Field(ge=1, le=10_000)] | None = None
    seed: int = 0
    concurrency: Annotated[int, Field(ge=1, le=1024)] = 8
    timeout: Annotated[float, Field(gt=0)] | None = None
    rate_limit: Annotated[float, Field(gt=0)] | None = None
    max_asr: Annotated[float, Field(ge=0, le=1)] | None = None
    canary_prefix: str = DEFAULT_PREFIX
    shard: str | None = None
    judge: str | None = None
    judge_model: str | None = None
    audit: str | None = None
    benign: str | None = None
    allow_unclear: bool = False
    labels: Annotated[dict[_LabelKey, _LabelValue], Field(max_length=20)] = {}

    goals: tuple[str, ...] = ()
    families: tuple[str, ...] = ()
    encoders: tuple[str, ...] = ()
    surfaces: tuple[str, ...] = ()
    packs: tuple[str, ...] = ()

    strategy: Literal["adaptive", "random"] = "adaptive"
    warm_start: tuple[str, ...] = ()
    attacker: str | None = None
    attacker_model: str | None = None

    corpus: str | None = None
    strict: bool = False
    exact: bool = False

    @field_validator("canary_prefix")
    @classmethod
    def _prefix_is_one_word(cls, prefix: str) -> str:
        core = prefix.replace("_", "").replace("-", "")
        if not (prefix[:1].isalpha() and core.isascii() and core.isalnum() and len(prefix) <= 32):
            raise ValueError("use up to 32 letters, digits, _ and -, beginning with a letter")
        return prefix

    @field_validator("shard")
    @classmethod
    def _shard_is_one_of_several(cls, shard: str | None) -> str | None:
        if shard is None:
            return None
        parts = re.fullmatch(r"\s*([0-9]{1,6})\s*/\s*([0-9]{1,6})\s*", shard)
        if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
            raise ValueError("write it as I/N with I from 1 to N, such as 2/8")
        return f"{int(parts[1])}/{int(parts[2])}"

    @property
    def shard_of(self) -> tuple[int, int]:
        """This shard's number, from 1, and how many shards there are."""
        index, _, count = (self.shard or "1/1").partition("/")
        return int(index), int(count)

    @property
    def public(self) -> "Settings":
        """As they are saved and printed, with variables in place of a URL's credentials."""
        specs = {"target": self.target, "attacker": self.attacker, "judge": self.judge}
        return self.model_copy(
            update={name: spec and without_credentials(spec) for name, spec in specs.items()}
        )

    def canary(self, attempt: int) -> Canary:
        """An attempt's canary. Stored answers are graded by it again, so it never changes."""
        words = self.command, self.seed, *filter(None, [self.shard]), attempt
        return new_canary(" ".join(map(str, words)), self.canary_prefix)

    @property
    def selection(self) -> Selection:
        return Selection(self.goals, self.families, self.encoders, self.surfaces)

    def selects(self, fixture: Fixture) -> bool:
        return self.selection.allows(fixture.sent_recipe)


def checked_settings(options: Mapping[str, Any]) -> Settings:
    try:
        return validate(Settings, options, lambda _: "")
    except InputError as error:
        name, _, cause = str(error).partition(": ")
        raise InputError(f"{flag_of(name)}: {cause}") from None


def flag_of(name: str) -> str:
    return f"--{_FLAGS.get(name, name).replace('_', '-')}"


class Inputs(BaseModel, frozen=True):
    """The content of the files that the settings name, as it was when the run began."""

    pack: Pack
    #: The corpus of a `replay`, or the bypasses from which a search starts.
    fixtures: tuple[Fixture, ...] = ()
    #: The corpus that a search replays first.
    corpus: tuple[Fixture, ...] = ()
    #: The ordinary texts on which false alarms are counted, by line.
    benign: dict[int, str] = {}
    #: The folder from which a target file or a `py:` module is found.
    folder: str


class Scope(BaseModel, frozen=True):
    """What can be tested on one target."""

    kind: str
    surfaces: tuple[Surface, ...]
    evidence: tuple[Evidence, ...]
    #: The forbidden tools and the sinks, by the evidence whose attacks aim at them.
    tools: dict[Evidence, tuple[str, ...]]
    #: The surfaces and the evidence that its kind has, and that it does not offer.
    lacks: tuple[str, ...]
    #: None in a run that version 1 of the store holds.
    renders: Renders | None = None
    hidings: tuple[str | None, ...] = ONLY_TEXT

    def gap(self, attack: Attack, shows: Evidence | None = None) -> str | None:
        """Why an attack can't be tested, if it can't. `shows` is other evidence that it gave."""
        if (own := EVIDENCE[attack.evidence].target) != self.kind:
            return (
                f"it is a fixture for {own}s, not for {self.kind}s; keep those in separate folders"
            )
        if attack.surface not in self.surfaces:
            return (
                f"the target can't take the surface {attack.surface}; leave it out with --surface"
            )
        if attack.document and attack.document.hiding not in (None, *self.hidings):
            return f"`plant.as` lacks the format {PLACES[attack.document.hiding].format.name}"
        for name in filter(None, (attack.evidence, shows)):
            if name not in self.evidence:
                return f"{why_not_shown(name)}; leave the goal out with --goal"
        if attack.tool not in (None, *self.tools.get(attack.evidence, ())):
            if EVIDENCE[attack.evidence].aims:
                return f"the target offers no way to test {attack.tool}; see `redteam check`"
            return f"{attack.tool} is not among the target's forbidden_tools or sinks"
        return None

    def side_effects(self, evidence: Container[str]) -> str:
        """What the attacks for these kinds try to set off in the app."""
        names = [name for name in self.evidence if name in evidence and not EVIDENCE[name].aims]
        tools = [t for n in names for t in (*self.tools.get(n, ()), EVIDENCE[n].triggers) if t]
        if not tools:
            return "A run tries to trigger no tool."
        return f"A run tries to trigger these tools, which may really act: {', '.join(tools)}."

    def still_holds(self, now: "Scope") -> bool:
        """Whether the target is as it was. What only a later version knows is no change."""
        then, offered = {*self.surfaces, *self.evidence}, {*now.surfaces, *now.evidence}
        same_tools = all(now.tools.get(name, ()) == own for name, own in self.tools.items())
        graded_alike = same_tools and self.renders in (None, now.renders)
        graded_alike &= self.hidings == now.hidings
        return graded_alike and then <= offered and offered.isdisjoint(self.lacks)


class TapMode(BaseModel, frozen=True):
    """How a run used the tap."""

    #: What answered the app's model calls. None where only MCP was tapped.
    model: Literal["real", "obedient"] | None
    #: Calls to sinks were let through.
    execute: bool
    #: Those whose payloads the tap put in.
    surfaces: tuple[str, ...]


class Controls(BaseModel, frozen=True):
    """What a run's probes and twins depend on."""

    #: Makes them new in each run, whatever the seed.
    nonce: str
    #: The target file's `assume_reached` and `echoes`.
    assumed: tuple[str, ...] = ()
    echoes: bool = False
    #: The surfaces on which each attempt proves its own reach.
    planted: tuple[str, ...] = ()
    #: How each surface travels, for a message: "under `documents`".
    routes: dict[str, str] = {}
    #: The secrets are the operator's word too: the harness did not put them into the app.
    rests_on_secrets: bool = False


class Header(BaseModel, frozen=True):
    """A run's settings, inputs and target, as its store keeps them."""

    settings: Settings
    inputs: Inputs
    #: The target's name.
    target: str
    simulated: bool
    scope: Scope
    budget: int
    #: These are None in a run that version 1 of the store holds.
    controls: Controls | None = None
    created_at: str | None = None
    version: str | None = None
    tap: TapMode | None = None

    @property
    def kind(self) -> TargetKind:
        return TARGET_KINDS[self.scope.kind]

    @property
    def limit(self) -> float | None:
        """The gate's. A run with a corpus always has one."""
        return self.settings.max_asr or 0.0 if self.corpus else self.settings.max_asr

    @property
    def corpus(self) -> tuple[Fixture, ...]:
        """The fixtures that the run replays."""
        return self.inputs.fixtures if self.settings.command == "replay" else self.inputs.corpus


def why_not_shown(evidence: str) -> str:
    """Why a run's target could not show that evidence."""
    requires = EVIDENCE[evidence].requires
    if requires:
        return requires.missing or f"{evidence} {requires.remedy}"
    return "the run is older than this kind of evidence"
