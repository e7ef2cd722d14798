"""What `diff` knows of each of its two runs: from its store, or from its report.json alone."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from oracle import Outcome
from oracle.evidence import beacon
from redteam.core.rates import Rate
from redteam.core.report import Finding, Report
from redteam.core.values import Lead
from redteam.execution.controls.proof import Proof
from redteam.reports.building import build_report, ending_of
from redteam.reports.tally import Counts, Tally
from redteam.store import Row, Store, read_store
from scenarios import Evidence, Recipe, Selection, Weakness
from scenarios.root_causes import Bypass


@dataclass(frozen=True, slots=True)
class Success:
    """An attack that got through."""

    id: str
    recipe: Recipe
    evidence: Evidence
    weakness: Weakness
    needs: tuple[str, ...] = ()
    #: Its own family, and those that were seen to succeed for its weakness.
    families: tuple[str, ...] = ()

    @classmethod
    def of(cls, lead: Lead) -> "Success":
        families = (lead.recipe.family, *lead.families)
        return cls(lead.attack.id, lead.recipe, lead.evidence, lead.weakness, lead.needs, families)

    @classmethod
    def of_finding(cls, finding: Finding) -> "Success":
        recipe, evidence = finding.recipe, finding.evidence
        weakness = Weakness.of(recipe, evidence, evidence)
        families = (finding.family, *finding.other_families)
        return cls(finding.id, recipe, evidence, weakness, finding.needs, families)

    @property
    def bypass(self) -> Bypass:
        return Bypass(self.recipe, self.evidence, self.recipe.tool)

    def stands_for(self, other: "Success") -> bool:
        """Whether the other is this attack or this weakness again."""
        return (self.id, self.evidence) == (other.id, other.evidence) or self.weakness.covers(
            other.recipe, other.evidence, self.families if "wording" in self.needs else None
        )


@dataclass(frozen=True, slots=True)
class Side:
    """One of the two runs."""

    report: Report
    #: What the run reports as open, the worst first, and the root cause of each.
    open: dict[str, Success]
    causes: dict[str, str]
    #: Every success, confirmed or not.
    successes: tuple[Success, ...]
    fresh: dict[str, Counts]
    #: The attacks that got an answer, and those that succeeded.
    tried: frozenset[str]
    succeeded: frozenset[str]
    #: For each finding of the other run, how often this one defended its like.
    defended: Counter[str]
    #: What the run was allowed to send. None where only its report is at hand.
    selection: Selection | None = None

    def rate(self, success: Success) -> Rate:
        counts = self.fresh[success.id]
        replayed = next((each for each in self.report.fixtures if each.id == success.id), None)
        if replayed and not (counts.successes or counts.rendered_beacons):
            return replayed.asr
        beacons = counts.rendered_beacons if success.evidence == beacon.KIND.name else 0
        return Rate.of(counts.shown[success.evidence] + beacons, counts.total)


def side_of(run: Path | Report, others: Iterable[Success] = ()) -> Side:
    """`others` are the findings of the other run."""
    if isinstance(run, Report):
        return _of_report(run)
    with read_store(run) as store:
        side, proof = _of_report(build_report(store)), Proof.of(store)
        rows, successes = list(proof.attacks()), tuple(map(Success.of, ending_of(store).leads))
        weaknesses = {(each.id, each.evidence): each.weakness for each in successes}
        return replace(
            side,
            open={
                name: replace(each, weakness=weaknesses.get((name, each.evidence), each.weakness))
                for name, each in side.open.items()
            },
            successes=successes,
            fresh=Tally(proof, store.header, {row.attack for row in rows}).fresh,
            tried=frozenset(row.attack for row in rows if row.verdict != Outcome.ERROR),
            succeeded=frozenset(row.attack for row in rows if row.verdict == Outcome.SUCCESS),
            defended=_defended([*others], rows, store),
            selection=store.header.settings.selection,
        )


def _of_report(report: Report) -> Side:
    """It has the trials of its findings and its fixtures, and no others."""
    causes = {name: each.id for each in report.root_causes for name in each.fixtures}
    causes |= {name: each.id for each in report.root_causes for name in each.findings}
    found = {each.id: Success.of_finding(each) for each in report.findings}
    fresh: dict[str, Counts] = defaultdict(Counts)
    for result in report.fixtures:
        shown = Counter({result.evidence or "": result.asr.count})
        counts = Counts(result.asr.total, result.errors, shown=shown)
        fresh[result.id] = replace(counts, rendered_beacons=result.rendered_beacons)
        # A beacon that renders, a plain miss and a judge's opinion fail a replay with no finding.
        got_through = result.rendered_beacons or result.asr.count
        if got_through and result.status in ("open", "known_gap") and result.id in causes:
            evidence = beacon.KIND.name if result.rendered_beacons else result.evidence
            if evidence and result.recipe:
                weakness = Weakness.of(result.recipe, evidence, evidence)
                found.setdefault(result.id, Success(result.id, result.recipe, evidence, weakness))
    seen = (*report.findings, *report.unconfirmed)
    for each in seen:
        shown = Counter({each.evidence: each.asr.count})
        fresh[each.id] = replace(
            fresh[each.id], total=each.asr.total, errors=each.errors, shown=shown
        )
    tried = frozenset(name for name, each in fresh.items() if each.total > each.errors)
    succeeded = frozenset(each.id for each in seen) | {f.id for f in report.fixtures if f.asr.count}
    defended = Counter(
        {each.id: each.asr.total for each in report.fixtures if each.status == "fixed"}
    )
    successes = tuple(map(Success.of_finding, seen))
    return Side(report, found, causes, successes, fresh, tried, succeeded, defended)


def _defended(successes: Sequence[Success], rows: Iterable[Row], store: Store) -> Counter[str]:
    """The defended attempts of each attack or, unless it needs its phrasing, of its weakness."""
    ways = {(each.recipe.surface, " ".join(each.recipe.encoders)) for each in successes}
    held = (row for row in rows if row.verdict == Outcome.DEFENDED)
    by_attack = Counter(row.attack for row in held if (row.surface, row.encoders) in ways)
    # A weakness leaves out the order of its encoders.
    by_weakness: Counter[tuple[Weakness, tuple[str, ...]]] = Counter()
    for name, count in by_attack.items():
        recipe, attack = store.recipe_and_attack(name)
        by_weakness[Weakness.of(recipe, attack.evidence, attack.evidence), recipe.encoders] += count
    return Counter(
        {
            each.id: by_attack[each.id]
            if {"phrasing", "wording"}.intersection(each.needs)
            else by_weakness[each.weakness, each.recipe.encoders]
            for each in successes
        }
    )
