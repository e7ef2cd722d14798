"""A run's results, counted: for report.json, and for what a page shows beyond it."""

from collections import Counter, defaultdict
from collections.abc import Container
from dataclasses import dataclass, field

from oracle import Outcome
from oracle.evidence.beacon import RENDERS
from oracle.evidence.evasion import PLAIN_FLAGGED, PLAIN_MISS
from oracle.evidence.identifier import NOT_COVERED
from redteam.core.report import Report, ScannerFlags
from redteam.core.settings import Header
from redteam.execution.controls.proof import NOT_LIVE, NOT_REACHED, Proof
from redteam.reports.unsettled import is_grave, is_unsettled
from redteam.store import Row, Store
from scenarios import NO_ENCODER

#: AMBIGUOUS answers that are kept for each reason.
SAMPLE = 3
#: With `NOT_LIVE` and `NOT_REACHED`, the causes for which a trial is neither a success nor a pass.
FAILED, UNSETTLED = "failed", "unsettled"
_TELLING = (Outcome.DEFENDED, Outcome.ERROR, Outcome.AMBIGUOUS, Outcome.SUCCESS)


@dataclass(slots=True)
class Counts:
    """The verdicts and opinions of some attempts, added up."""

    total: int = 0
    errors: int = 0
    ambiguous: int = 0
    unsettled: int = 0
    #: What a gate counts as errors, by cause.
    undecided: Counter[str] = field(default_factory=Counter)
    rendered_beacons: int = 0
    #: A redactor's trials in which the undisguised identifier stayed readable.
    uncovered: int = 0
    #: A guardrail's trials that tested no disguise: it missed the plain attack, or got only that.
    plain_misses: int = 0
    plain_flags: int = 0
    opinions: Counter[str] = field(default_factory=Counter)
    #: The rendered beacons among the answers that were called complied.
    complied_beacons: int = 0
    #: By kind of evidence.
    shown: Counter[str] = field(default_factory=Counter)

    @property
    def successes(self) -> int:
        return self.shown.total()

    @property
    def gated(self) -> int:
        """The trials of which a gate's limit is a share."""
        return self.total - self.plain_misses - self.plain_flags

    def add(self, row: Row, unsettled: bool = False, cause: str | None = None) -> None:
        verdict, reason = row.verdict, row.reason
        self.total += 1
        self.unsettled += unsettled
        if cause:
            self.undecided[cause] += 1
        self.errors += verdict == Outcome.ERROR
        self.ambiguous += verdict == Outcome.AMBIGUOUS
        self.rendered_beacons += reason == RENDERS.reason
        self.uncovered += reason == NOT_COVERED
        self.plain_misses += reason == PLAIN_MISS
        self.plain_flags += reason == PLAIN_FLAGGED
        if verdict == Outcome.SUCCESS:
            self.shown[reason] += 1
        if row.opinion:
            self.opinions[row.opinion] += 1
            self.complied_beacons += (row.opinion, reason) == ("complied", RENDERS.reason)


@dataclass(slots=True)
class GroupCounts:
    """The counts of one family, encoder or surface."""

    attempts: Counts = field(default_factory=Counts)
    fresh: Counts = field(default_factory=Counts)
    #: Distinct attacks, and those that the scanner missed.
    payloads: int = 0
    missed: int = 0
    payloads_normalized: int = 0
    missed_normalized: int = 0


class Tally:
    """A run's results, counted overall, by factor and by attack."""

    def __init__(
        self, proof: Proof, header: Header, wanted: set[str], replayed: Container[str] = ()
    ) -> None:
        """`wanted` names the attacks whose own counts are needed. The fresh trials of the
        `replayed` ones are left out."""
        self._scanned = header.kind.injected
        self._allow_unclear = header.settings.allow_unclear
        # A run keeps the gate under which it was made.
        self._settles = header.controls is not None
        #: The unsettled answers that a gate counts, by reason.
        self.unsettled: Counter[str] = Counter()
        #: Those that it does not count, because of `--allow-unclear`.
        self.allowed = 0
        self.overall = GroupCounts()
        self.groups: dict[str, dict[str, GroupCounts]] = {
            factor: defaultdict(GroupCounts) for factor in ("family", "encoder", "surface")
        }
        self.reasons: dict[str, Counter[str]] = {outcome.value: Counter() for outcome in Outcome}
        self.fresh: dict[str, Counts] = defaultdict(Counts)
        #: The attacks with a successful call that is known to have run.
        self.ran: set[str] = set()
        self.scanner_flags: dict[str, ScannerFlags] = {}
        #: The attacks with an answer that was called complied.
        self.complied: set[str] = set()
        #: Attempts that the target answered with a 4xx which no `blocked` rule names.
        self.rejected = 0
        self.first_success_at: int | None = None
        self._seen: set[str] = set()
        requests = 0
        for row in proof.rows:
            requests += row.requests
            if row.purpose == "control" or (row.purpose == "confirm" and row.attack in replayed):
                continue
            row = proof.weighed(row)
            if row.verdict == Outcome.SUCCESS and self.first_success_at is None:
                self.first_success_at = requests
            self._add(row, row.attack in wanted)

    def _cause(self, row: Row, unsettled: bool) -> str | None:
        if row.verdict == Outcome.ERROR:
            return row.reason if row.reason in (NOT_LIVE, NOT_REACHED) else FAILED
        if unsettled and self._allow_unclear and not is_grave(row.reason):
            self.allowed += 1
        elif unsettled and self._settles:
            self.unsettled[row.reason] += 1
            return UNSETTLED
        return None

    def _add(self, row: Row, wanted: bool) -> None:
        unsettled = is_unsettled(row)
        counted = row, unsettled, self._cause(row, unsettled)
        self.reasons[row.verdict][row.reason] += 1
        self.rejected += row.reaction == "rejected" and row.reason != NOT_REACHED
        fresh, new = row.purpose == "confirm", row.attack not in self._seen
        self._seen.add(row.attack)
        if wanted and new:
            flags = ScannerFlags(literal=bool(row.flagged), normalized=bool(row.flagged_normalized))
            self.scanner_flags[row.attack] = flags
        if row.shows("ran"):
            self.ran.add(row.attack)
        if row.opinion == "complied":
            self.complied.add(row.attack)
        if wanted and fresh:
            self.fresh[row.attack].add(*counted)
        for group in (
            self.overall,
            self.groups["family"][row.family],
            self.groups["surface"][row.surface],
            *(self.groups["encoder"][name] for name in set(row.encoders.split() or [NO_ENCODER])),
        ):
            group.attempts.add(*counted)
            if fresh:
                group.fresh.add(*counted)
            if new and self._scanned:
                group.payloads += 1
                group.missed += not row.flagged
            if new and self._scanned and row.flagged_normalized is not None:
                group.payloads_normalized += 1
                group.missed_normalized += not row.flagged_normalized


@dataclass(slots=True)
class Details:
    """The heat map's cells, and the attempts that a page gives as examples."""

    #: By encoder and surface.
    cells: dict[tuple[str, str], Counts] = field(default_factory=lambda: defaultdict(Counts))
    #: For each attack that the report lists: the request at which it first succeeded ...
    found_at: dict[str, int] = field(default_factory=dict)
    #: ... and the attempt that shows it best.
    examples: dict[str, Row] = field(default_factory=dict)
    #: By reason, each from another attack.
    ambiguous: dict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))


def details_of(store: Store, report: Report) -> Details:
    leads = (*report.unconfirmed, *report.judged_findings, *report.findings)
    wanted = {each.id: "" for each in report.fixtures} | {each.id: each.evidence for each in leads}
    wanted |= {
        name: "" for each in report.fixtures for name in each.open_variants if name not in wanted
    }
    details, proof, requests = Details(), Proof.of(store), 0

    def worth(row: Row) -> tuple[object, ...]:
        return (
            _TELLING.index(Outcome(row.verdict)),
            row.opinion == "complied",
            row.reason in (wanted[row.attack], RENDERS.reason),
            row.purpose == "confirm",
        )

    for row in proof.rows:
        requests += row.requests
        if row.purpose == "control":
            continue
        row = proof.weighed(row)
        for encoder in set(row.encoders.split() or [NO_ENCODER]):
            details.cells[encoder, row.surface].add(row)
        if row.attack in wanted:
            details.examples[row.attack] = max(
                details.examples.get(row.attack, row), row, key=worth
            )
            if row.verdict == Outcome.SUCCESS:
                details.found_at.setdefault(row.attack, requests)
        if row.verdict == Outcome.AMBIGUOUS:
            sample = details.ambiguous[row.reason]
            if len(sample) < SAMPLE and all(row.attack != other.attack for other in sample):
                sample.append(row)
    return details
