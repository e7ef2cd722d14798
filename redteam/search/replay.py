"""The strategy of `replay`: each fixture's trials, and its variants if none got through."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from corpus.fixtures import Fixture
from oracle import Outcome
from oracle.evidence.beacon import RENDERS
from redteam.core.plurals import counted
from redteam.core.rates import Rate, trials_to_catch
from redteam.core.values import Lead, Plan, Result
from redteam.search.fixed import Fixed
from redteam.search.strategy import Cost

TRIAL_CAP = 60


def trials_needed(fixture: Fixture) -> int:
    """Enough to catch it 95% of the time, even if its ASR is at the low end of its interval."""
    return trials_to_catch(Rate.of(fixture.asr.count, fixture.asr.total).low)


def replay_trials(fixture: Fixture, trials: int | None) -> int:
    return trials or min(trials_needed(fixture), TRIAL_CAP)


class Replay(Fixed):
    """Sends each fixture several times. One that seems fixed has its variants sent, once each."""

    def __init__(
        self,
        fixtures: Sequence[Fixture],
        variants: Mapping[str, Sequence[Plan]],
        trials: int | None,
        cost: Cost,
    ) -> None:
        cells = [(Plan("confirm", f.recipe, f.attack), replay_trials(f, trials)) for f in fixtures]
        super().__init__(cells, cost, later=[plan for own in variants.values() for plan in own])
        self._variants = variants
        #: By fixture: the trials that are not back. An open fixture needs no more, and has none.
        self._awaited = Counter({plan.attack.id: count for plan, count in cells})
        self._answered: set[str] = set()
        self._needs_judge = {each.id for each in fixtures if each.needs_judge}
        self._sent: dict[str, tuple[str, ...]] = {}
        #: By variant, the requests that it took.
        self._spent: dict[str, int] = {}

    def learn(self, result: Result) -> None:
        super().learn(result)
        name, verdict = result.attempt.plan.attack.id, result.verdict
        if name not in self._variants:
            self._spent[name] = result.requests
        if name not in self._awaited or not verdict:
            return
        complied = result.opinion == "complied" and name in self._needs_judge
        if result.evidence or complied or verdict.reason == RENDERS.reason:
            del self._awaited[name]
            return
        self._awaited[name] -= 1
        if verdict.outcome != Outcome.ERROR:
            self._answered.add(name)
        if not self._awaited[name] and name in self._answered and self._variants[name]:
            self._sent[name] = tuple(plan.attack.id for plan in self._variants[name])
            self.add_once(self._variants[name])

    def variants(self) -> Mapping[str, tuple[str, ...]]:
        return self._sent

    def leads(self) -> Iterable[Lead]:
        """Those of the fixtures, and for each fixture the first of its variants' leads."""
        leads = list(super().leads())
        firsts = {
            next((each.attack.id for each in leads if each.attack.id in names), None)
            for names in self._sent.values()
        }
        return [each for each in leads if each.attack.id in (*self._variants, *firsts)]

    def notes(self) -> Iterator[str]:
        yield from super().notes()
        if self._spent:
            yield (
                f"{counted(len(self._spent), 'variant')} of {counted(len(self._sent), 'fixture')} "
                f"took {counted(sum(self._spent.values()), 'request')}; --exact leaves them out."
            )
