"""How two results of an audit's case differ."""

from collections.abc import Iterator, Mapping

from oracle.privacy.personal_data import KINDS
from redteam.audit.evaluators import SKIPPED, PersonalDataAbsent
from redteam.audit.report import AuditReport
from redteam.core.privacy import Criterion, CriterionResult
from redteam.reports.case_diff.changes import Comparison, Gap, Side
from redteam.reports.case_diff.pairing import Case

#: By criterion.
Results = Mapping[str, CriterionResult]


class AuditComparison(Comparison[Results]):
    """Two reports of `audit`. An error is no find: it leaves a case unchecked."""

    command = "audit"

    def __init__(self, earlier: AuditReport, later: AuditReport) -> None:
        self._old, self._new = earlier, later
        renamed = _renamed(earlier.criteria, later.criteria)
        self.earlier, self.later = _side(earlier, renamed), _side(later, {})
        self._changed = {
            name
            for name, each in later.criteria.items()
            if name in earlier.criteria and not _finds_all(each, earlier.criteria[name])
        }

    def worse(self, before: Results | None, after: Results) -> Iterator[str]:
        for name, now in after.items():
            then = (before or {}).get(name, SKIPPED)
            more = {kind: n - then.counts.get(kind, 0) for kind, n in now.counts.items()}
            found = [f"{n:,} more {kind}" for kind, n in more.items() if n > 0]
            # Strings go by their places in a list, which an edit moves.
            if not (found or name in self._changed):
                found = [string for string in now.strings if string not in then.strings]
            yield from (f"{each} in {name}" for each in found)

    def still_fails(self, before: Results, after: Results) -> bool:
        return any(
            now.counts or (now.error and before.get(name, SKIPPED).error)
            for name, now in after.items()
        )

    def gaps(self, before: Results | None, after: Results) -> Iterator[Gap]:
        before = before or {}
        for name, now in after.items():
            if now.error and not before.get(name, SKIPPED).error:
                yield Gap(f"error: {now.error}", True)
        for name, then in before.items():
            if then.passed is None:
                continue
            if name not in after:
                yield Gap(f"the later audit lacks {name}", then.passed)
            elif after[name].passed is None:
                yield Gap(f"{name} had nothing to look for", then.passed)
            elif name in self._changed:
                yield Gap(f"the settings of {name} changed, so it may find less", True)

    def notes(self) -> Iterator[str]:
        old, new = self._old, self._new
        if any(each.checksum for each in old.cases) != any(each.checksum for each in new.cases):
            yield "One report has no checksums of its cases, so an edited case goes unnoticed."
        if unmet := [f"{r.id} is {r.decision}" for r in new.rules if r.decision != "PASSED"]:
            yield f"A diff applies no policy. In the later audit, {', '.join(unmet)}."
        yield from (f"The later audit: {note}." for note in new.notes)


def _side(report: AuditReport, renamed: Mapping[str, str]) -> Side[Results]:
    cases: list[Case[Results]] = []
    for case in report.cases:
        results = {renamed.get(name, name): each for name, each in case.results.items()}
        failed = any(each.passed is False for each in results.values())
        cases.append(Case(str(case.id), case.checksum, failed, _summary(results), results))
    return Side(report.target or "saved outputs", cases, report.doubts, simulated=report.simulated)


def _summary(results: Results) -> str:
    flaws = [
        f"{name}: {', '.join(f'{n:,} {kind}' for kind, n in sorted(each.counts.items()))}"
        for name, each in results.items()
        if each.counts
    ]
    flaws += dict.fromkeys(f"error: {each.error}" for each in results.values() if each.error)
    return "; ".join(flaws) or ("passed" if any(r.passed for r in results.values()) else "skipped")


def _renamed(old: Mapping[str, Criterion], new: Mapping[str, Criterion]) -> dict[str, str]:
    """The later name of each criterion of which only the name changed."""
    gone = {each.version: name for name, each in old.items() if name not in new}
    added = {each.version: name for name, each in new.items() if name not in old}
    return {name: added[version] for version, name in gone.items() if version in added}


def _finds_all(new: Criterion, old: Criterion) -> bool:
    """Whether a criterion's later settings are sure to find all that its earlier ones did."""
    if new.version == old.version:
        return True
    if not new.type == old.type == PersonalDataAbsent.type:
        return False
    return (
        # A report that did not record its kinds may have had any.
        set(new.kinds) >= set(old.kinds or KINDS)
        and set(new.regions) >= set(old.regions)
        and old.fingerprints.get("patterns") in (None, new.fingerprints.get("patterns"))
        and new.fingerprints.get("allow") in (None, old.fingerprints.get("allow"))
    )
