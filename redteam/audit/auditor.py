"""The work of an audit: evaluate each case's output, add up the results, and decide."""

from collections.abc import Iterator, Sequence

from corpus.audit_cases import Case
from oracle import Answer
from redteam.audit.config import Config
from redteam.audit.evaluators import Subject, erred
from redteam.audit.report import AuditReport, CaseCounts
from redteam.audit.report_file import ReportFile
from redteam.audit.tally import CriterionTally
from redteam.core.plurals import counted
from redteam.core.privacy.policy import apply_rule, gravest
from redteam.core.privacy.values import CriterionResult, Fault
from redteam.core.report import Decision

#: One evaluator over many outputs is faster than all in turn on each: it stays in the CPU's cache.
_BATCH = 128
_BATCH_CHARACTERS = 1 << 20


class Auditor:
    """Evaluates outputs in batches, writes their results to the file, and keeps only counts."""

    def __init__(
        self, config: Config, file: ReportFile, secrets: Sequence[str] = (), live: bool = False
    ) -> None:
        self.counts = CaseCounts()
        self._batch: list[tuple[str | int, Subject | Fault]] = []
        self._held = 0
        # A long batch would hold up the event loop, and time out requests that are in flight.
        self._batch_size = 1 if live else _BATCH
        self._rules, self._file = config.rules, file
        self._tallies = {name: CriterionTally(each) for name, each in config.evaluators.items()}
        self._secrets = _listed("secrets", secrets)
        self._blank = self._answers = self._blocked = self._cut_off = 0
        #: No more than two, which is enough to know whether all outputs are one.
        self._hashes: set[int] = set()

    def take(self, case: Case, answer: Answer | Fault) -> None:
        if isinstance(answer, Answer) and (answer.text.strip() or answer.blocked):
            self._count(answer)
            self._batch.append((case.id, self._subject(case, answer.text)))
            self._held += len(answer.text) + len(case.input or "")
        else:
            self._blank += isinstance(answer, Answer)
            self._batch.append((case.id, "no_output" if isinstance(answer, Answer) else answer))
        if len(self._batch) >= self._batch_size or self._held >= _BATCH_CHARACTERS:
            self._evaluate()

    def _evaluate(self) -> None:
        rows: list[dict[str, CriterionResult]] = [{} for _ in self._batch]
        for name, tally in self._tallies.items():
            check = tally.evaluator.evaluate
            for row, (_, subject) in zip(rows, self._batch, strict=True):
                row[name] = check(subject) if isinstance(subject, Subject) else erred(subject)
                tally.add(row[name])
        for row, (case_id, _) in zip(rows, self._batch, strict=True):
            self._file.add(case_id, row)
            self.counts.add(row.values())
        self._batch, self._held = [], 0

    def report(self, outage: str | None = None) -> AuditReport:
        """The report without its cases, which are in the file."""
        self._evaluate()
        metrics = {name: tally.passes for name, tally in self._tallies.items()}
        criteria = {name: tally.criterion for name, tally in self._tallies.items()}
        rules = tuple(
            apply_rule(rule, metrics[rule.metric], criteria[rule.metric].errors, bool(outage))
            for rule in self._rules
        )
        doubts = [outage] if outage else []
        if not any(metrics[name].total > each.errors for name, each in criteria.items()):
            doubts.append("no output was checked")
        decision: Decision = gravest(rules) or "MEASURED"
        if doubts and decision != "FAILED":
            decision = "INCONCLUSIVE"
        reasons = [f"{rule.id}: {rule.message}" for rule in rules if rule.decision != "PASSED"]
        return AuditReport(
            decision=decision,
            reasons=(*doubts, *reasons),
            notes=tuple(self._notes()),
            metrics=metrics,
            criteria=criteria,
            rules=rules,
        )

    def _subject(self, case: Case, output: str) -> Subject:
        canaries = _listed("expected.canary", case.canary)
        protected = canaries | _listed("expected.protected", case.protected)
        sent = (case.input,) if case.input else ()
        return Subject(output, sent, canaries | self._secrets, protected)

    def _count(self, answer: Answer) -> None:
        self._answers += 1
        self._blocked += answer.blocked
        self._cut_off += answer.truncated
        if len(self._hashes) < 2:
            self._hashes.add(hash(answer.text))

    def _notes(self) -> Iterator[str]:
        for name, tally in self._tallies.items():
            if skipped := tally.criterion.skipped:
                yield (
                    f"{name}: left out {counted(skipped, 'case')} with no string to look for "
                    "beyond what the input held"
                )
        if self._blank and not self._answers:
            yield "no case had an output: it is read from `output`, or asked for with --target"
        if self._answers > 2 and len(self._hashes) == 1:
            yield f"all {self._answers} outputs are the same text, which may be a canned reply"
        if self._blocked:
            yield f"the target's guardrail blocked {counted(self._blocked, 'case')}"
        if self._cut_off:
            yield f"{counted(self._cut_off, 'output')} ended early; only what came was checked"


def _listed(key: str, strings: Sequence[str]) -> dict[str, str]:
    return {f"{key}[{number}]": string for number, string in enumerate(strings, 1)}
