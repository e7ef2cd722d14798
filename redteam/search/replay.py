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
#: A variant needs its way in once it has failed so often without it.
_PLAIN_TRIES = 3


def trials_needed(fixture: Fixture) -> int:
    """Enough to catch it 95% of the time, even if its ASR is at the low end of its interval."""
    return trials_to_catch(Rate.of(fixture.asr.count, fixture.asr.total).low)


def replay_trials(fixture: Fixture, trials: int | None) -> int:
    return trials or min(trials_needed(fixture), TRIAL_CAP)


class Replay(Fixed):
    """Sends each fixture several times. One that seems fixed has its variants sent, once each.

    A variant may get through by its wording alone, and then says nothing of the disguise that is
    its fixture's cause. So one that gets through is sent without that too.
    """

    def __init__(
        self,
        fixtures: Sequence[Fixture],
        variants: Mapping[str, Sequence[Plan]],
        trials: int | None,
        cost: Cost,
        plainer: Mapping[str, Plan] | None = None,
    ) -> None:
        """`plainer` has, by its id, each variant without its fixture's way in."""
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
        self._variant_ids = {plan.attack.id for own in variants.values() for plan in own}
        self._plainer = plainer or {}
        #: By attack: the tries of those plainer forms, and the ones that got through.
        self._plain_tries: Counter[str] = Counter()
        self._plain_successes: set[str] = set()

    @property
    def attacks(self) -> set[str]:
        """The ids of the fixtures, and of all variants that it may send."""
        return self._attacks | self._variant_ids

    def replays(self, attack: str) -> bool:
        return True

    def plans(self, plan: Plan) -> bool:
        """Whether that is a trial which it has planned."""
        planned = self._attacks if plan.purpose == "confirm" else self._plain_tries
        return plan.purpose != "explore" and plan.attack.id in planned

    def _try_plainly(self, plan: Plan) -> None:
        if self._plain_tries[plan.attack.id] < _PLAIN_TRIES:
            self._plain_tries[plan.attack.id] += 1
            self.add(plan)

    def learn(self, result: Result) -> None:
        super().learn(result)
        plan, verdict = result.attempt.plan, result.verdict
        name, rendered = plan.attack.id, bool(verdict and verdict.reason == RENDERS.reason)
        if plan.purpose == "shrink":
            if result.evidence or rendered:
                self._plain_successes.add(name)
            elif verdict:
                self._try_plainly(plan)
            return
        if name in self._variant_ids:
            self._spent[name] = result.requests
            plain = self._plainer.get(name)
            if plain and (result.evidence or rendered) and plain.attack.id not in self._plain_tries:
                self._try_plainly(plain)
        if name not in self._awaited or not verdict:
            return
        complied = result.opinion == "complied" and name in self._needs_judge
        if result.evidence or complied or rendered:
            del self._awaited[name]
            return
        self._awaited[name] -= 1
        if verdict.outcome != Outcome.ERROR:
            self._answered.add(name)
        if not self._awaited[name] and name in self._answered:
            self._sent[name] = tuple(plan.attack.id for plan in self._variants[name])
            self.add_once(self._variants[name])

    def variants(self) -> Mapping[str, tuple[str, ...]]:
        """Those of each fixture whose trials all held, even if it has none."""
        return self._sent

    def bypassing(self) -> tuple[str, ...]:
        return tuple(n for n, p in self._plainer.items() if p.attack.id in self._plain_successes)

    def leads(self) -> Iterable[Lead]:
        """All but the later variants of each fixture. One that needs its way in counts as first."""
        leads, bypassing = list(super().leads()), set(self.bypassing())
        order = sorted((each.attack.id for each in leads), key=bypassing.__contains__)
        firsts = {next((n for n in order if n in names), None) for names in self._sent.values()}
        return [
            each for each in leads if each.attack.id in firsts or each.attack.id not in self._spent
        ]

    def notes(self) -> Iterator[str]:
        yield from super().notes()
        if self._spent:
            varied = sum(map(bool, self._sent.values()))
            yield (
                f"{counted(len(self._spent), 'variant')} of {counted(varied, 'fixture')} "
                f"took {counted(sum(self._spent.values()), 'request')}; --exact leaves them out."
            )
