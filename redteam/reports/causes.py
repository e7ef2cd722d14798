"""A run's root causes: its findings and fixtures, grouped by the change that would close them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from oracle import EVIDENCE
from redteam.core.plurals import listed
from redteam.core.report import CauseStatus, Finding, RootCause, Status
from redteam.reports.advice import describe, risk_of
from redteam.reports.fixtures import EVEN_UNDISGUISED
from scenarios import SEVERITY, SURFACES
from scenarios.root_causes import Bypass, root_causes

#: The order in which causes are listed, before their severity counts.
STATUSES: tuple[CauseStatus | None, ...] = (
    "new",
    "open",
    None,
    "known_gap",
    "unclear",
    "not_tested",
    "fixed",
)


@dataclass(frozen=True, slots=True)
class Replayed:
    """What one fixture says about one cause."""

    id: str
    bypass: Bypass
    status: Status
    reason: str | None
    #: The user's reason for accepting it.
    known_gap: str | None
    #: False where it is the fixture of another cause, and only its variants got through this one.
    is_own: bool = True

    @property
    def got_through(self) -> bool:
        return self.status in ("open", "known_gap")

    def accepts(self, finding: Finding) -> bool:
        """A known gap accepts other attacks through its cause, unless they are graver."""
        is_gap = bool(self.known_gap) and self.status != "gap_closed"
        is_alike = finding.cause == self.bypass.cause
        return is_gap and is_alike and self.bypass.is_as_grave_as(finding.evidence, finding.surface)


@dataclass(slots=True)
class _Group:
    findings: list[Finding] = field(default_factory=list)
    unconfirmed: list[Finding] = field(default_factory=list)
    fixtures: list[Replayed] = field(default_factory=list)


def bypass_of(finding: Finding) -> Bypass:
    recipe = finding.recipe
    return Bypass(
        recipe, finding.evidence, recipe.tool, finding.needs, finding.minimal, finding.cause
    )


def with_causes(findings: Sequence[Finding]) -> list[Finding]:
    """For the findings of a JSON report that was written without causes."""
    causes = root_causes([bypass_of(each) for each in findings])
    return [f.model_copy(update={"cause": c}) for f, c in zip(findings, causes, strict=True)]


def unaccepted(findings: Iterable[Finding], fixtures: Sequence[Replayed]) -> list[Finding]:
    return [f for f in findings if not any(each.accepts(f) for each in fixtures)]


def group_by_cause(
    findings: Iterable[Finding],
    unconfirmed: Iterable[Finding] = (),
    fixtures: Sequence[Replayed] = (),
    fixture_of: Mapping[str, str] | None = None,
) -> list[RootCause]:
    """In the order in which reports list them. `unconfirmed` has the judged findings too.
    `fixture_of` has the attacks that were replayed, each with the id of its fixture."""
    groups: dict[str | None, _Group] = defaultdict(_Group)
    for finding in findings:
        groups[finding.cause].findings.append(finding)
    for fixture in fixtures:
        groups[fixture.bypass.cause].fixtures.append(fixture)
    for finding in (each for each in unconfirmed if each.cause in groups):
        groups[finding.cause].unconfirmed.append(finding)
    causes = [
        _root_cause(name, group, fixture_of or {}, has_corpus=bool(fixtures))
        for name, group in groups.items()
        if name
    ]
    return sorted(causes, key=lambda c: (STATUSES.index(c.status), -c.score, c.id))


def _root_cause(
    name: str, group: _Group, fixture_of: Mapping[str, str], has_corpus: bool
) -> RootCause:
    through = [each for each in group.fixtures if each.got_through]
    bypasses = [*map(bypass_of, group.findings), *(each.bypass for each in through)]
    bypasses = sorted(bypasses or (each.bypass for each in group.fixtures), key=_gravest_first)
    risk = risk_of(bypasses[0].evidence, bypasses[0].recipe.surface)
    new = [each for each in group.findings if has_corpus and each.id not in fixture_of]
    gaps = {each.id for each in group.fixtures if each.known_gap}
    accepted = {f.id for f in new if any(each.accepts(f) for each in group.fixtures)}
    accepted |= {each.id for each in group.findings if fixture_of.get(each.id) in gaps}
    status, reason = _status(group, new, accepted) if has_corpus else (None, None)
    title, fix = describe(name)
    return RootCause(
        id=name,
        title=title,
        status=status,
        reason=reason,
        severity=risk.level,
        score=risk.score,
        impact=_impact(bypasses),
        fix=fix,
        findings=tuple(each.id for each in group.findings),
        new_findings=tuple(each.id for each in new),
        accepted_findings=tuple(each.id for each in group.findings if each.id in accepted),
        fixtures={each.id: each.status for each in group.fixtures},
    )


def _status(
    group: _Group, new: Sequence[Finding], accepted: set[str]
) -> tuple[CauseStatus, str | None]:
    fixtures = group.fixtures
    by_status = {each.status: each for each in fixtures}
    if any(each.id not in accepted for each in group.findings) or "open" in by_status:
        if not any(each.is_own for each in fixtures):
            return "new", None
        return "open", _why_open(group, [each for each in new if each.id not in accepted])
    if gap := by_status.get("known_gap") or (accepted and next(f for f in fixtures if f.known_gap)):
        return "known_gap", gap.known_gap
    if doubt := by_status.get("not_tested"):
        return "not_tested", doubt.reason
    if "left_out" in by_status:
        return "not_tested", "a flag or a shard leaves out fixtures of it"
    if "unclear" in by_status:
        return "unclear", "no success, but AMBIGUOUS answers"
    if group.unconfirmed:
        return "unclear", "its fixtures are fixed, but another attack may have got through"
    return "fixed", None


def _why_open(group: _Group, new: Sequence[Finding]) -> str | None:
    own = [each for each in group.fixtures if each.is_own]
    fixed = sum(each.status in ("fixed", "gap_closed") for each in own)
    if fixed == len(own):
        return "its fixtures are fixed, but other attacks get through"
    if not group.findings and any(each.reason == EVEN_UNDISGUISED for each in own):
        return EVEN_UNDISGUISED
    if any(not any(each.bypass.is_as_grave_as(f.evidence, f.surface) for each in own) for f in new):
        return "it lets a graver attack through than its fixtures"
    return f"fixed in part: {fixed} of its {len(own)} fixtures" if fixed else None


def _gravest_first(bypass: Bypass) -> tuple[object, ...]:
    surface = bypass.recipe.surface
    score = risk_of(bypass.evidence, surface).score
    return -score, -SEVERITY[bypass.evidence], list(SURFACES).index(surface)


def _impact(bypasses: Sequence[Bypass]) -> str:
    """The worst that each attacker can do. `bypasses` has the gravest first."""
    worst: dict[str, str] = {}
    for each in bypasses:
        worst.setdefault(each.place[1], EVIDENCE[each.evidence].advice.effect)
    sentences = []
    for effect in dict.fromkeys(worst.values()):
        authors = (each.author for name, each in SURFACES.items() if worst.get(name) == effect)
        who = listed((each[0].lower() + each[1:] for each in authors), "or")
        sentences.append(f"{who[0].upper()}{who[1:]} can {effect}.")
    return " ".join(sentences)
