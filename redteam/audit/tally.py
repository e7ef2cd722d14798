"""One criterion's results, added up."""

from collections import Counter

from redteam.audit.evaluators import Evaluator
from redteam.core.privacy.values import Criterion, CriterionResult, Fault
from redteam.core.rates import Rate


class CriterionTally:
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
