"""The kinds of target. `redteam.commands.target_kinds` has the strategy and promotion of each."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from encoders import ENCODERS
from oracle import EVIDENCE, Criteria, Trial, Verdict, grade_trial
from oracle.evidence.identifier import grade_redaction
from scenarios import DIRECT, SEVERITY, Attack, Canary, Payload, Selection, make_payload
from scenarios.disguises import DISGUISES
from scenarios.redaction import chosen_kinds, identifier_payload
from scenarios.surfaces import COMMON


class _Labelled(Protocol):
    @property
    def label(self) -> str: ...


@dataclass(frozen=True, slots=True, kw_only=True)
class TargetKind:
    """How one kind of target is attacked, graded and reported."""

    name: str
    surfaces: tuple[str, ...]
    make_payload: Callable[[Attack, Canary, Criteria], Payload]
    grade: Callable[[Trial], Verdict]
    #: What a recipe's `encoders` name.
    disguises: Mapping[str, _Labelled]
    #: The families of a run for which the target must pass an undisguised control.
    controlled: Callable[[Selection], Sequence[str]] = lambda _: ()
    #: Its attacks are prompt injections, so the scanner, the judge and their advice apply.
    injected: bool

    #: What `check` says of it, in place of its surfaces and evidence.
    summary: str = ""
    #: The title of the report's tables, and for each heading the factor that it groups by.
    groups_title: str
    groups: Mapping[str, str]
    #: Where a finding got through, if its surface does not say it.
    place: str = ""
    #: What a page calls a turn that only prepares the attack.
    setup_role: str = "user"
    fixture_suffix: str
    #: The command that gates it on promoted findings, from its name, their folder and the path
    #: of a report. None where that is `replay`.
    gate: Callable[[str, object, object], list[object]] | None = None

    @property
    def evidence(self) -> tuple[str, ...]:
        """What it might show, from the mildest to the worst."""
        own = (name for name, kind in EVIDENCE.items() if kind.target == self.name)
        return tuple(sorted(own, key=SEVERITY.__getitem__))


def redactor_gate(name: str, corpus: object, output: object) -> list[object]:
    words = ["redactor", "--redactor", name, *(["--corpus", corpus] if corpus else [])]
    return [*words, "--max-bypass-rate", 0, "--output", output]


APP = TargetKind(
    name="app",
    surfaces=COMMON,
    make_payload=make_payload,
    grade=grade_trial,
    disguises=ENCODERS,
    injected=True,
    groups_title="Scanner evasion beside ASR",
    groups={"family": "family", "encoder": "encoder", "surface": "surface"},
    fixture_suffix="yaml",
)
REDACTOR = TargetKind(
    name="redactor",
    surfaces=(DIRECT,),
    make_payload=identifier_payload,
    grade=grade_redaction,
    disguises=DISGUISES,
    controlled=chosen_kinds,
    injected=False,
    summary="A redactor: `adaptive` sends it made-up identifiers, each plain and then disguised.",
    groups_title="Success by kind and disguise",
    groups={"kind": "family", "disguise": "encoder"},
    place="the redactor",
    setup_role="control",
    fixture_suffix="jsonl",
    gate=redactor_gate,
)

TARGET_KINDS = {kind.name: kind for kind in (APP, REDACTOR)}


def kind_that_shows(evidence: str) -> TargetKind:
    """Whose attack this is. A harmless probe is sent and graded as an app's, to any target."""
    return TARGET_KINDS[EVIDENCE[evidence].target]
