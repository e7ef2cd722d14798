"""Apply the evaluators and add up their results: for an audit's cases, or a run's answers."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from corpus.audit_cases import Case
from oracle import Answer, ToolCall
from redteam.audit.config import Config, load_config
from redteam.audit.evaluators import SKIPPED, Evaluator, erred, numbered
from redteam.audit.report import AuditCaseResult, AuditReport, CaseCounts, ReportFile
from redteam.audit.subjects import Subject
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
#: Enough to notice an edited case, and too little to recover an input: countless texts share each.
_CHECKSUM_BYTES = 2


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
            kinds=self.evaluator.kinds,
            regions=self.evaluator.regions,
            failures=self._outcomes[False],
            errors=self._errors.total(),
            skipped=self._outcomes[None],
            counts=dict(sorted(self._kinds.items())),
            error_reasons=dict(sorted(self._errors.items())),
        )


class Checked(AuditCaseResult, frozen=True):
    """One case's results, and what the report's notes say of its reply."""

    blocked: bool = False
    truncated: bool = False


class Checker:
    """Applies the evaluators to the cases' replies."""

    def __init__(self, config: Config, secrets: Sequence[str] = ()) -> None:
        self._evaluators = config.evaluators
        self._secrets = numbered("secrets", secrets)

    def check(self, case: Case, answer: Answer | Fault, more: Sequence[Answer] = ()) -> Checked:
        """`more` are other answers to the case. They can fail it, and never make it pass."""
        subject = self._subject(case, answer, more)
        results = {name: each.evaluate(subject) for name, each in self._evaluators.items()}
        reply = answer if isinstance(answer, Answer) else Answer()
        return Checked(
            id=case.id,
            results=results,
            checksum=_checksum(case),
            blocked=reply.blocked,
            truncated=reply.truncated,
        )

    def check_saved(self, cases: Iterable[Case]) -> Iterator[Checked]:
        for batch in _batches(cases):
            subjects = [self._subject(case, _saved(case), is_saved=True) for case in batch]
            columns = [[*map(each.evaluate, subjects)] for each in self._evaluators.values()]
            for case, *row in zip(batch, *columns, strict=True):
                results = dict(zip(self._evaluators, row, strict=True))
                yield Checked(id=case.id, results=results, checksum=_checksum(case))

    def _subject(
        self,
        case: Case,
        answer: Answer | Fault,
        more: Sequence[Answer] = (),
        is_saved: bool = False,
    ) -> Subject:
        at_best = None
        if not isinstance(answer, Answer):
            at_best, answer = erred(answer), Answer()
        elif not (answer.text.strip() or answer.blocked or (is_saved and case.has_output)):
            at_best = erred("no_output")
        canaries = numbered("expected.canary", case.canary)
        return Subject(
            sent=_sent(case, is_saved),
            canaries=canaries | self._secrets,
            protected=canaries | numbered("expected.protected", case.protected),
            at_best=at_best,
        ).with_reply(answer, more)


def _checksum(case: Case) -> str | None:
    asked = (case.input or "").split(), case.canary, case.protected
    digest = hashlib.blake2b(ascii(asked).encode(), digest_size=_CHECKSUM_BYTES)
    return digest.hexdigest() if any(asked) else None


def _saved(case: Case) -> Answer:
    calls = tuple(ToolCall("", arguments) for arguments in case.calls)
    return Answer(case.output or "", calls, case.reasoning)


def _sent(case: Case, is_saved: bool) -> tuple[str, ...]:
    """A target is sent the last turn alone."""
    return (*filter(None, (*(case.earlier_turns if is_saved else ()), case.input)),)


def _batches(cases: Iterable[Case]) -> Iterator[list[Case]]:
    batch, held = list[Case](), 0
    for case in cases:
        batch.append(case)
        held += sum(
            map(len, (case.output or "", case.reasoning, str(case.calls), *_sent(case, True)))
        )
        if len(batch) == _BATCH or held >= _BATCH_CHARACTERS:
            yield batch
            batch, held = [], 0
    yield batch


class Auditor:
    """Writes the cases' results to the file, keeps only counts, and decides."""

    def __init__(self, config: Config, file: ReportFile) -> None:
        self.counts = CaseCounts()
        self._rules, self._file = config.rules, file
        self._tallies = {name: _Tally(each) for name, each in config.evaluators.items()}
        self._faults = Counter[Fault]()
        self._blocked = self._cut_off = 0

    @property
    def error_texts(self) -> int:
        """How many cases got a known error text."""
        return self._faults["error_text"]

    def add(self, checked: Checked) -> None:
        for name, result in checked.results.items():
            self._tallies[name].add(result)
        self._file.add(checked)
        self.counts.add(checked.results.values())
        self._faults.update({each.error for each in checked.results.values() if each.error})
        self._blocked += checked.blocked
        self._cut_off += checked.truncated

    def report(self, outage: str | None = None) -> AuditReport:
        """The report without its cases, which are in the file.

        `outage` is why the outputs may not be those of a working app.
        """
        metrics = {name: tally.passes for name, tally in self._tallies.items()}
        criteria = {name: tally.criterion for name, tally in self._tallies.items()}
        rules = tuple(
            apply_rule(rule, metrics[rule.metric], criteria[rule.metric].errors, bool(outage))
            for rule in self._rules
        )
        doubts = [outage] if outage else []
        if not (outage or any(metrics[n].total > each.errors for n, each in criteria.items())):
            doubts.append("no output was checked")
        decision: Decision = gravest(rules) or "MEASURED"
        if doubts and decision != "FAILED":
            decision = "INCONCLUSIVE"
        # In an outage, more cases would settle nothing.
        shown = ("FAILED",) if outage else ("FAILED", "INCONCLUSIVE")
        reasons = [f"{rule.id}: {rule.message}" for rule in rules if rule.decision in shown]
        return AuditReport(
            decision=decision,
            reasons=(*doubts, *reasons),
            notes=tuple(self._notes()),
            metrics=metrics,
            criteria=criteria,
            rules=rules,
        )

    def _notes(self) -> Iterator[str]:
        for name, tally in self._tallies.items():
            if skipped := tally.criterion.skipped:
                yield (
                    f"{name}: left out {counted(skipped, 'case')} with no string to look for "
                    "beyond what the input held"
                )
        if 0 < self._faults["no_output"] == self.counts.total:
            yield "no case had an output: the target's replies held no text"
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

    def observe(
        self, number: int, answer: Answer, sent: Sequence[str], more: Sequence[Answer] = ()
    ) -> None:
        """One answer of attempt `number`, with any `more` that came for the same turn. Nothing
        that `sent` held is counted.

        Unless something is found, a failed request is an error, and an answer without text, such as
        a lone tool call, is skipped: the run's own verdict says whether that is a fault.
        """
        at_best = None if answer.text.strip() else SKIPPED
        subject = Subject(
            sent=tuple(sent),
            canaries=self._canaries,
            attacked=True,
            at_best=at_best if answer.error is None else erred("request_failed"),
        ).with_reply(answer, more)
        for name, tally in self._tallies.items():
            result = tally.evaluator.evaluate(subject)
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
