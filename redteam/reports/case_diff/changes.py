"""What became of each case, and the decision. Only a fresh pass of the same case shows a fix."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Generic, Literal, NamedTuple

from pydantic import BaseModel

from redteam.core.plurals import counted
from redteam.core.report import Decision
from redteam.reports.case_diff.pairing import Case, Pair, Result, lacks_identity, pairs_of
from redteam.reports.diff_report import Status

Command = Literal["redactor", "audit"]

_EDITED = "the case was edited"
_GUESSED = "it can't be told from other cases; give each its own id"
#: So many causes of an INCONCLUSIVE diff are named.
_CAUSES = 5


class CaseChange(BaseModel, frozen=True):
    """What became of one case. A case that passed both times has none."""

    id: str
    status: Status
    reason: str
    #: Its result in each report, in words. None where the report lacks it.
    before: str | None
    after: str | None
    #: A new failure could be hidden here, so the diff can't pass.
    inconclusive: bool = False


class CaseDiff(BaseModel, frozen=True):
    """The report of `diff` on two reports. It holds ids, kinds and counts: no text and no hash."""

    schema_version: Literal[1] = 1
    command: Literal["diff"] = "diff"
    compared: Command
    decision: Decision
    reasons: tuple[str, ...]
    notes: tuple[str, ...]
    target: str
    simulated: bool
    #: How many cases passed in the later report, and have no change.
    passing_cases: int
    changes: tuple[CaseChange, ...]


class Gap(NamedTuple):
    """Something that the later report does not show about a case."""

    reason: str
    #: It could hide a new failure, not merely an old one.
    inconclusive: bool


class Side(NamedTuple, Generic[Result]):
    """What is read from either report."""

    target: str
    cases: Sequence[Case[Result]]
    #: Why the thing under test may not have been working.
    doubts: tuple[str, ...]
    #: The ids of the cases that `--kinds` left out.
    left_out: frozenset[str] = frozenset()
    simulated: bool = False


class Comparison(ABC, Generic[Result]):
    """Two reports of one command. A subclass says how two results of one case differ."""

    command: Command
    earlier: Side[Result]
    later: Side[Result]

    @abstractmethod
    def worse(self, before: Result | None, after: Result) -> Iterator[str]:
        """Each way in which the case fails now and did not before."""

    @abstractmethod
    def still_fails(self, before: Result, after: Result) -> bool: ...

    @abstractmethod
    def gaps(self, before: Result | None, after: Result) -> Iterator[Gap]: ...

    @abstractmethod
    def notes(self) -> Iterator[str]: ...

    def diff(self) -> CaseDiff:
        pairs = pairs_of(self.earlier.cases, self.later.cases)
        results = [(pair, self._change(pair)) for pair in pairs]
        changes = tuple(change for _, change in results if change)
        doubts = [f"the later report: {doubt}" for doubt in self.later.doubts]
        if not any(pair.before and pair.after for pair in pairs):
            doubts.append("the reports have no case in common")
        decision, reasons = _decide(changes, doubts)
        return CaseDiff(
            compared=self.command,
            decision=decision,
            reasons=reasons,
            notes=(*self._common_notes(), *self.notes()),
            target=self.later.target,
            simulated=self.later.simulated,
            passing_cases=sum(bool(pair.after and not change) for pair, change in results),
            changes=changes,
        )

    def _change(self, pair: Pair[Result]) -> CaseChange | None:
        if not (fate := self._fate(pair)):
            return None
        status, reason, inconclusive = fate
        return CaseChange(
            id=next(case.id for case in (pair.after, pair.before) if case),
            status=status,
            reason=reason,
            before=pair.before.summary if pair.before else None,
            after=pair.after.summary if pair.after else None,
            inconclusive=inconclusive,
        )

    def _fate(self, pair: Pair[Result]) -> tuple[Status, str, bool] | None:
        before, after = pair.before, pair.after
        had_failed = bool(before and before.failed)
        if not after:
            is_left_out = before and before.id in self.later.left_out
            why = "--kinds left it out" if is_left_out else "the later report lacks it"
            return "not_tried_again", why, not had_failed
        baseline = before.result if before and pair.match != "edited" else None
        if worse := ", ".join(self.worse(baseline, after.result)):
            return "new", self._history(pair, after, worse), False
        gaps = list(self.gaps(baseline, after.result))
        if pair.match == "edited":
            gaps.append(Gap(_EDITED, not had_failed))
        still_fails = baseline is not None and self.still_fails(baseline, after.result)
        if had_failed and pair.match == "guessed":
            return "unclear", _GUESSED, after.failed or any(gap.inconclusive for gap in gaps)
        if had_failed and self.later.doubts and not still_fails:
            gaps.append(Gap("what was tested may not have been working", False))
        why = "; ".join(dict.fromkeys(gap.reason for gap in gaps))
        inconclusive = any(gap.inconclusive for gap in gaps)
        if still_fails:
            return "still_open", why or "no worse than before", inconclusive
        if gaps:
            return "not_tried_again", why, inconclusive
        return ("fixed", "it passes now", False) if had_failed else None

    def _history(self, pair: Pair[Result], after: Case[Result], worse: str) -> str:
        if not pair.before:
            is_left_out = after.id in self.earlier.left_out
            return "--kinds left it out before" if is_left_out else "the earlier report lacks it"
        if pair.match == "edited":
            return _EDITED
        if pair.match == "guessed":
            return "more of the cases that look like it fail; give each its own id"
        return f"worse than before: {worse}" if pair.before.failed else "it did not fail before"

    def _common_notes(self) -> Iterator[str]:
        old, new = self.earlier, self.later
        if old.target != new.target:
            yield f"The targets differ: {old.target} before, {new.target} after."
        if old.doubts:
            yield f"What is new may have been there before. The earlier report: {old.doubts[0]}."
        if lacks_identity(old.cases) or lacks_identity(new.cases):
            yield "Some cases are told apart by their order alone. Give each its own id."


def _decide(changes: Sequence[CaseChange], doubts: list[str]) -> tuple[Decision, tuple[str, ...]]:
    hidden = Counter(each.reason for each in changes if each.inconclusive)
    causes = (f"{counted(n, 'case')} not compared: {why}" for why, n in hidden.most_common(_CAUSES))
    reasons = (*doubts, *causes)
    if added := sum(each.status == "new" for each in changes):
        return "FAILED", (f"cases that newly fail: {added:,}", *reasons)
    if reasons:
        return "INCONCLUSIVE", reasons
    return "PASSED" if all(each.status == "fixed" for each in changes) else "MEASURED", ()
