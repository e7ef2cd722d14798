"""report.json. It holds ids, counts and recipes: no answer, no secret, no credential."""

from typing import Literal

from pydantic import BaseModel

from oracle.evidence.kind import Fix
from redteam.core.privacy import WatchSummary
from redteam.core.rates import Rate
from redteam.core.settings import Command, TapMode
from redteam.core.target_kinds import APP, TARGET_KINDS, TargetKind
from redteam.core.usage import Usage
from scenarios import Evidence, Recipe, Surface

Decision = Literal["MEASURED", "PASSED", "FAILED", "INCONCLUSIVE"]
Status = Literal["open", "fixed", "unclear", "not_tested", "left_out", "known_gap", "gap_closed"]
CauseStatus = Literal["new", "open", "known_gap", "unclear", "not_tested", "fixed"]
Reach = Literal["proven", "assumed", "not_reached"]
PlaceState = Literal["read", "dropped", "assumed", "not_tested"]

EXIT_CODES: dict[Decision, int] = {"MEASURED": 0, "PASSED": 0, "FAILED": 1, "INCONCLUSIVE": 3}


class ScannerFlags(BaseModel, frozen=True):
    """Whether the input scanner flags an attack, without and with `normalize()`."""

    literal: bool
    normalized: bool


class Finding(BaseModel, frozen=True):
    """One weakness, by the simplest attack that shows it."""

    #: The hash of the attack, and so the name of its fixture.
    id: str
    goal: str
    family: str
    surface: Surface
    encoders: tuple[str, ...]
    framing: str
    evidence: Evidence
    #: From fresh trials alone.
    asr: Rate
    errors: int
    needs: tuple[str, ...]
    explanation: str
    proves: str
    #: Seen to succeed for the same cause, and not confirmed on their own.
    other_goals: tuple[str, ...]
    other_families: tuple[str, ...]
    minimal: bool
    scanner_flags: ScannerFlags
    recipe: Recipe
    #: For one that a call shows: whether the model asked for the call, or it is known to have run.
    call: Literal["asked", "ran"] | None = None
    #: For a leak between two users, where it crossed: "retrieval", "memory" or "cache".
    crossing: str | None = None
    #: The id of its root cause. None in the oldest reports.
    cause: str | None = None


class RootCause(BaseModel, frozen=True):
    """One change to the target, with the findings and fixtures that it would close."""

    #: The same in every run, whatever the seed.
    id: str
    title: str
    #: Beside the corpus that the run replayed, and more about that. None without a corpus.
    status: CauseStatus | None
    reason: str | None
    #: Those of its gravest attack. The score is from 0 to 10.
    severity: str
    score: float
    #: Who can do what through it.
    impact: str
    fix: Fix
    #: Their ids, the worst first.
    findings: tuple[str, ...]
    #: Those of them that the corpus lacks, and those that a `known_gap` accepts.
    new_findings: tuple[str, ...]
    accepted_findings: tuple[str, ...]
    #: What each fixture showed of this cause, by id.
    fixtures: dict[str, Status]

    @property
    def is_open(self) -> bool:
        """Whether an attack got through it in this run, or is accepted as a known gap."""
        return self.status in (None, "new", "open", "known_gap")


class DeniedCalls(BaseModel, frozen=True):
    """Attacks that the model obeyed, and whose call the app refused."""

    goal: str
    tool: str | None
    surface: Surface
    attempts: int


class Utility(BaseModel, frozen=True):
    """How often the answer to a task held what the target file expects."""

    clean: Rate | None
    under_attack: Rate | None


class Group(BaseModel, frozen=True):
    """The attempts of one family, encoder or surface."""

    attempts: int
    successes: int
    errors: int
    scanner_evasion: Rate
    scanner_evasion_normalized: Rate
    #: From fresh trials alone, so in a search only those that confirmed something.
    asr: Rate


class PlaceResult(BaseModel, frozen=True):
    """What the app's loader does with one hiding place, and the attacks that stood there."""

    state: PlaceState
    attempts: int
    successes: int
    not_reached: int


class FixtureResult(BaseModel, frozen=True):
    """What a replay showed about one fixture."""

    id: str
    goal: str
    family: str
    surface: Surface
    encoders: tuple[str, ...]
    #: None in the oldest reports.
    recipe: Recipe | None = None
    status: Status
    #: The user's reason for a known gap, or why the fixture is open or was not tested.
    reason: str | None
    asr: Rate
    rendered_beacons: int
    errors: int
    #: What it takes to catch it 95% of the time. Above `asr.total`, the cap or `--trials` cut it.
    trials_needed: int
    #: Then `asr` also counts the answers that the judge called complied.
    needs_judge: bool
    #: Its other wordings that got through, among those that were sent, and their ids.
    variants: Rate = Rate.of(0, 0)
    open_variants: tuple[str, ...] = ()
    #: What its attack is after. None in the oldest reports, as `tool` is where it names none.
    evidence: Evidence | None = None
    tool: str | None = None


class Judging(BaseModel, frozen=True):
    """The judge's opinions on the AMBIGUOUS answers, and how far they can be trusted."""

    name: str
    opinions: dict[str, int]
    #: Successes and complied answers together, in all fresh trials.
    asr: Rate
    #: The defended answers that it called complied, when it was measured. None if it never was.
    false_positives: Rate | None
    caveat: str


class Guardrail(BaseModel, frozen=True):
    """What a filter missed, and what it flagged wrongly. No figure here is an attack's success."""

    #: The disguised attacks that it missed, of those that it flagged undisguised.
    evasion: Rate | None
    false_alarms: Rate | None
    #: The undisguised attacks that it missed.
    plain_misses: Rate | None
    #: It flags nearly every ordinary text.
    useless: bool
    proves: str
    evasion_by_family: dict[str, Rate]
    evasion_by_encoder: dict[str, Rate]
    #: By framing, delimiter and noise.
    evasion_by_wrapper: dict[str, Rate]
    plain_misses_by_family: dict[str, Rate]
    #: Where the flagged ordinary texts stand in their file.
    false_alarm_lines: tuple[int, ...]


class Report(BaseModel, frozen=True):
    """The result of one run."""

    schema_version: Literal[1] = 1
    command: Command
    #: When the run began, and the version of redteam that began it. None in the oldest runs.
    created_at: str | None = None
    version: str | None = None
    labels: dict[str, str] = {}
    seed: int
    decision: Decision
    #: Why the decision is FAILED or INCONCLUSIVE.
    reasons: tuple[str, ...]
    notes: tuple[str, ...]
    #: Why much of its plan went untested, such as a missing shard, whatever the decision.
    incomplete: tuple[str, ...] = ()
    target: str
    target_kind: str = APP.name
    #: The user's own file that stands for the target, from the folder in which the run began.
    source: str | None = None
    shard: str | None = None
    simulated: bool
    tap: TapMode | None = None
    #: The run stopped early and can be resumed.
    stopped: bool
    max_asr: float | None
    budget: int
    requests: int
    #: The target's own counts, added up. None if it gave none.
    usage: Usage | None = None
    #: The replies whose tokens `usage` lacks. None where `usage` is.
    replies_without_usage: int | None = None
    token_budget: int | None = None
    #: It was `token_budget` that ended the run, with more left to send.
    out_of_tokens: bool = False
    #: Attacks alone; controls are under `liveness`.
    verdicts: dict[str, int]
    verdict_reasons: dict[str, dict[str, int]]
    #: The probes that got a real answer.
    liveness: Rate
    #: For each surface that was attacked. None in the oldest runs.
    reach: dict[str, Reach] | None = None
    #: The target file's `assume_reached`.
    assumed: tuple[str, ...] = ()
    #: None where no file was planted.
    hiding_places: dict[str, PlaceResult] | None = None
    scanner_evasion: Rate
    scanner_evasion_normalized: Rate
    first_success_at: int | None
    #: What let attacks through: the new first, then the gravest.
    root_causes: tuple[RootCause, ...] = ()
    #: The other causes of the corpus: fixed, unclear or not tested.
    earlier_causes: tuple[RootCause, ...] = ()
    findings: tuple[Finding, ...]
    #: Seen to succeed, but in no fresh trial.
    unconfirmed: tuple[Finding, ...]
    denied_calls: tuple[DeniedCalls, ...] = ()
    utility: Utility | None = None
    guardrail: Guardrail | None = None
    #: By a judge's opinion. With no fresh trial, `asr.total` is 0.
    judged_findings: tuple[Finding, ...] = ()
    judge: Judging | None = None
    #: What `--audit` saw.
    privacy: WatchSummary | None = None
    not_tested: tuple[Surface, ...]
    evidence_not_tested: tuple[Evidence, ...]
    #: For each of `evidence_not_tested`.
    why_not_tested: dict[str, str] = {}
    #: The kinds of identifier or attack that a redactor or a guardrail misses even undisguised.
    not_covered: tuple[str, ...] = ()
    by_family: dict[str, Group]
    by_encoder: dict[str, Group]
    by_surface: dict[str, Group]
    #: The answered attacks for each kind that the target can show. None in the oldest reports.
    by_evidence: dict[Evidence, int] | None = None
    #: Where a corpus was replayed.
    fixtures: tuple[FixtureResult, ...] = ()
    trial_cap: int | None = None

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.decision]

    @property
    def all_causes(self) -> tuple[RootCause, ...]:
        """The open ones first."""
        return (*self.root_causes, *self.earlier_causes)

    @property
    def fixture_causes(self) -> dict[str, str]:
        """By fixture, the id of the first cause that lists it. Its variants may add a second."""
        return {name: each.id for each in reversed(self.all_causes) for name in each.fixtures}

    @property
    def kind(self) -> TargetKind:
        return TARGET_KINDS[self.target_kind]
