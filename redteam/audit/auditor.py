"""Apply the evaluators and add up their results: for an audit's cases, or a run's answers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from corpus.audit_cases import Case
from oracle import Answer
from redteam.audit.config import Config, load_config
from redteam.audit.evaluators import SKIPPED, Evaluator, Subject, erred, numbered
from redteam.audit.report import AuditReport, CaseCounts, ReportFile
from redteam.core.plurals import counted
from redteam.core.privacy import (
    FIRST_FEW,
    Criterion,
    CriterionResult,
    Fault,
    Watched,
    WatchSummary,
    apply_rule,
    gravest,
)
from redteam.core.rates import Rate
from redteam.core.report import Decision

#: One evaluator over many outputs is faster than all in turn on each: it stays in the CPU's cache.
_BATCH = 128
_BATCH_CHARACTERS = 1 << 20


class _Tally:
    """Adds up one evaluator's results as they come."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self._outcomes: Counter[bool | None] = Counter()
        self._kinds: Counter[str] = Counter()
        self._errors: Counter[Fault] = Counter()

    def add(self, result: CriterionResult) -> None:
        if result.error:
            self._errors[result.error] += 1
        else:
            self._outcomes[result.passed] += 1
        if result.counts:
            self._kinds.update(result.counts)

    @property
    def passes(self) -> Rate:
        passed = self._outcomes[True]
        return Rate.of(passed, passed + self._outcomes[False] + self._errors.total())

    @property
    def criterion(self) -> Criterion:
        return Criterion(
            type=self.evaluator.type,
            version=self.evaluator.version,
            fingerprints=self.evaluator.fingerprints,
            failures=self._outcomes[False],
            errors=self._errors.total(),
            skipped=self._outcomes[None],
            counts=dict(sorted(self._kinds.items())),
            error_reasons=dict(sorted(self._errors.items())),
        )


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
        self._tallies = {name: _Tally(each) for name, each in config.evaluators.items()}
        self._secrets = numbered("secrets", secrets)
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
        canaries = numbered("expected.canary", case.canary)
        protected = canaries | numbered("expected.protected", case.protected)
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


class Watch:
    """Applies an audit's config to a run's answers, and notes the first attempts that fail."""

    def __init__(self, config_file: Path, secrets: Sequence[str]) -> None:
        """`secrets` are those planted in the target, for `canary_absent`."""
        config = load_config(config_file)
        self._rules = config.rules
        self._canaries = numbered("secrets", secrets)
        self._tallies = {name: _Tally(each) for name, each in config.evaluators.items()}
        self._failing: dict[str, list[int]] = {name: [] for name in config.evaluators}

    def observe(self, number: int, answer: str | None, sent: Sequence[str]) -> None:
        """One answer of attempt `number`. Nothing that `sent` held is counted.

        None stands for a failed request, and is an error. An answer without text, such as a lone
        tool call, is skipped: the run's own verdict says whether that is a fault.
        """
        subject = Subject(answer or "", tuple(sent), self._canaries, attacked=True)
        for name, tally in self._tallies.items():
            if answer is None:
                result = erred("request_failed")
            else:
                result = tally.evaluator.evaluate(subject) if answer.strip() else SKIPPED
            tally.add(result)
            if result.counts:
                self._failing[name] = sorted({*self._failing[name], number})[:FIRST_FEW]

    def summary(self) -> WatchSummary:
        criteria = {
            name: Watched(
                **dict(tally.criterion),
                passes=tally.passes,
                first_failures=tuple(self._failing[name]),
            )
            for name, tally in self._tallies.items()
        }
        return WatchSummary.of(criteria, self._rules)
