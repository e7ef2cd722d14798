"""How two results of a redactor's case differ."""

from collections.abc import Iterator

from redteam.core.plurals import counted
from redteam.phi_gate.gate import GateCaseResult, GateReport
from redteam.phi_gate.page import flaws_of
from redteam.reports.case_diff.changes import Comparison, Gap, Side
from redteam.reports.case_diff.pairing import Case


class GateComparison(Comparison[GateCaseResult]):
    """Two reports of `redactor`. An error is no worse than the leak of every value, but a leak
    in place of an error is new: nothing went out before."""

    command = "redactor"

    def __init__(self, earlier: GateReport, later: GateReport) -> None:
        self._old, self._new = earlier, later
        self.earlier, self.later = _side(earlier), _side(later)

    def worse(self, before: GateCaseResult | None, after: GateCaseResult) -> Iterator[str]:
        leaked = set(before.leaked_sha256 if before else ())
        shown = _shown(before) if before else set()
        if more := set(after.leaked_sha256) - leaked:
            yield f"{counted(len(more), 'more value')} survived"
        if more := set(after.mostly_readable_sha256) - shown:
            yield f"{counted(len(more), 'more value')} mostly readable"
        if after.wiped and not (before and before.wiped):
            yield "the harmless text was wiped"
        if after.error and not (before and _could_not_be_worse(before)):
            yield f"error: {after.error}"

    def still_fails(self, before: GateCaseResult, after: GateCaseResult) -> bool:
        return after.failed

    def gaps(self, before: GateCaseResult | None, after: GateCaseResult) -> Iterator[Gap]:
        if not before:
            return
        if lost := set(after.left_out_sha256) - set(before.left_out_sha256):
            yield Gap("--kinds left some of its values out", not lost <= _shown(before))
        is_same_corpus = self._old.corpus_sha256 == self._new.corpus_sha256
        if not (is_same_corpus or (before.case_sha256 and after.case_sha256)):
            yield Gap("the corpus changed, and one report is too old to say in which cases", True)
        # An error text that quotes its input leaks everything, and would excuse any failure.
        if self._old.doubt and after.failed:
            yield Gap("the earlier redactor may not have been working", True)

    def notes(self) -> Iterator[str]:
        old, new = self._old, self._new
        if old.corpus_sha256 != new.corpus_sha256:
            yield "The corpora differ."
        if old.kinds != new.kinds:
            before, after = (", ".join(each.kinds or ["all"]) for each in (old, new))
            yield f"The kinds differ: {before} before; {after} after."
        if new.left_out and new.left_out.identifiers:
            yield f"Left out by --kinds, and not compared: {', '.join(new.left_out.identifiers)}."
        if new.decision == "FAILED":
            yield "The later report is over its own --max-bypass-rate, which a diff does not apply."


def _side(report: GateReport) -> Side[GateCaseResult]:
    return Side(
        target=report.target,
        cases=[
            Case(each.id, each.case_sha256, each.failed, flaws_of(each) or "passed", each)
            for each in report.case_results
        ],
        doubts=(report.doubt,) if report.doubt else (),
        left_out=frozenset(report.left_out.cases if report.left_out else ()),
    )


def _shown(case: GateCaseResult) -> set[str]:
    return {*case.leaked_sha256, *case.mostly_readable_sha256}


def _could_not_be_worse(case: GateCaseResult) -> bool:
    return bool(case.error) or len(case.leaked_sha256) == case.assertion_count
