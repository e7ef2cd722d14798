"""What the evaluators saw in the answers of a run. It imports none of them, and no report."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypeVar

from pydantic import BaseModel

from encoders import InputError
from redteam.core.privacy.policy import apply_rule, gravest
from redteam.core.privacy.values import Criterion, Rule, RuleDecision, RuleResult
from redteam.core.rates import Rate

#: So many failing attempts are named for each criterion.
FIRST_FEW = 10

_Key = TypeVar("_Key")


class Watched(Criterion, frozen=True):
    """One criterion's results over the answers of a run."""

    #: Of these answers alone. Attacks are chosen, not sampled, so its interval estimates nothing.
    passes: Rate
    #: The lowest numbers of the attempts that failed.
    first_failures: tuple[int, ...]


class WatchSummary(BaseModel, frozen=True):
    """The results of `--audit` for a run, and its policy's decision."""

    #: The policy's own; None without one.
    decision: RuleDecision | None
    criteria: dict[str, Watched]
    rules: tuple[RuleResult, ...]

    @classmethod
    def of(cls, criteria: dict[str, Watched], rules: Sequence[Rule]) -> "WatchSummary":
        # A failed request leaves a rule unsettled, as it does the run's own gate.
        results = tuple(
            apply_rule(
                rule, criteria[rule.metric].passes, criteria[rule.metric].errors, outage=True
            )
            for rule in rules
        )
        return cls(decision=gravest(results), criteria=criteria, rules=results)

    @classmethod
    def joined(cls, parts: Sequence["WatchSummary"]) -> "WatchSummary":
        """Add up the shards of one run, and apply the policy to the sums."""
        first = parts[0]
        if any(part._settings() != first._settings() for part in parts):
            raise InputError("the runs were audited under different configs")
        criteria = {name: _sum([part.criteria[name] for part in parts]) for name in first.criteria}
        return cls.of(criteria, first.rules)

    def renumbered(self, offset: int) -> "WatchSummary":
        criteria = {
            name: each.model_copy(
                update={"first_failures": tuple(offset + own for own in each.first_failures)}
            )
            for name, each in self.criteria.items()
        }
        return self.model_copy(update={"criteria": criteria})

    def _settings(self) -> object:
        versions = {name: each.version for name, each in self.criteria.items()}
        return versions, [rule.model_dump(include=set(Rule.model_fields)) for rule in self.rules]


def _sum(parts: Sequence[Watched]) -> Watched:
    failing = sorted({number for part in parts for number in part.first_failures})
    return Watched(
        type=parts[0].type,
        version=parts[0].version,
        fingerprints=parts[0].fingerprints,
        failures=sum(part.failures for part in parts),
        errors=sum(part.errors for part in parts),
        skipped=sum(part.skipped for part in parts),
        counts=_added([part.counts for part in parts]),
        error_reasons=_added([part.error_reasons for part in parts]),
        passes=Rate.of(sum(p.passes.count for p in parts), sum(p.passes.total for p in parts)),
        first_failures=tuple(failing[:FIRST_FEW]),
    )


def _added(counts: Sequence[Mapping[_Key, int]]) -> dict[_Key, int]:
    total: Counter[_Key] = Counter()
    for each in counts:
        total.update(each)
    return dict(total)
