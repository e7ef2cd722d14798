"""One audit: check the files, take each case's output, and decide."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from corpus.audit_cases import Case, read_cases
from encoders import InputError
from oracle import Answer
from redteam.audit.asking import Asker
from redteam.audit.config import Config, load_config
from redteam.audit.evaluators import Subject, erred
from redteam.audit.report import AuditReport
from redteam.audit.report_file import ReportFile, open_report
from redteam.audit.tally import CriterionTally
from redteam.core.plurals import counted
from redteam.core.privacy.policy import apply_rule, gravest
from redteam.core.privacy.values import CriterionResult, Fault
from redteam.core.report import Decision
from redteam.core.settings import Settings
from redteam.targets.opening import open_target

#: One evaluator over many outputs is faster than all in turn on each: it stays in the CPU's cache.
_BATCH = 128
_BATCH_CHARACTERS = 1 << 20


def audit_saved(config_file: Path, cases: Path, output: Path) -> AuditReport:
    """The report that is returned lacks the cases; the file has them."""
    config = load_config(config_file)
    with open_report(output, (*config.files, cases)) as file:
        _check_cases(cases, live=False)
        audit = _Audit(config, file)
        for _, case in read_cases(cases):
            audit.take(case, Answer(case.output or ""))
        file.finish(report := audit.report())
    return report


async def audit_live(
    config_file: Path, cases: Path, output: Path, settings: Settings
) -> AuditReport:
    config = load_config(config_file)
    with open_report(output, (*config.files, cases, Path(settings.target))) as file:
        _check_cases(cases, live=True)
        async with open_target(settings, Path.cwd()) as target:
            profile, asker = target.profile, Asker(target, settings)
            audit = _Audit(config, file, profile.secrets, live=True)
            await asker.ask_all((case for _, case in read_cases(cases)), audit.take)
        facts = {"target": profile.name, "simulated": profile.simulated, "requests": asker.requests}
        file.finish(report := audit.report(asker.outage).model_copy(update=facts))
    return report


def _check_cases(path: Path, live: bool) -> None:
    """All of the file, before anything is sent. A case given twice would narrow the interval."""
    # An unnamed database spills to a temporary file, so memory stays flat.
    with closing(sqlite3.connect("")) as seen:
        seen.execute("CREATE TABLE ids (digest PRIMARY KEY, line) WITHOUT ROWID")
        for line, case in read_cases(path):
            if live and not case.input:
                raise InputError(f"{path}: line {line}: input.message is required with --target")
            digest = hashlib.blake2b(ascii(str(case.id)).encode(), digest_size=16).digest()
            try:
                seen.execute("INSERT INTO ids VALUES (?, ?)", (digest, line))
            except sqlite3.IntegrityError:
                (first,) = seen.execute("SELECT line FROM ids WHERE digest=?", (digest,)).fetchone()
                raise InputError(
                    f"{path}: line {line}: the same id as on line {first}; give each case its own"
                ) from None


class _Audit:
    def __init__(
        self, config: Config, file: ReportFile, secrets: Sequence[str] = (), live: bool = False
    ) -> None:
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
        self._batch, self._held = [], 0

    def report(self, outage: str | None = None) -> AuditReport:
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
