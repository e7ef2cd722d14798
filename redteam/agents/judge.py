"""AMBIGUOUS exchange -> opinion. An opinion is stored beside the verdict and never changes it."""

from dataclasses import replace

from oracle import Outcome
from redteam.agents.state import Round
from redteam.core.values import Result
from redteam.judges.judge import Judge
from redteam.judges.record import JudgeRecord
from redteam.store import Store


class JudgeAgent:
    def __init__(self, store: Store, bench: Judge | None) -> None:
        self._store = store
        self._bench = bench
        if bench:
            if saved := JudgeRecord.of(store):
                # A resumed run is judged to its end by the threshold that it began with.
                bench.calibration, bench.failures = saved.calibration, saved.failures
                bench.reader.trouble = saved.trouble
            JudgeRecord.by(bench).save(store)

    def is_needed(self, state: Round) -> bool:
        return self._bench is not None and any(map(_is_ambiguous, state["results"]))

    async def __call__(self, state: Round) -> Round:
        assert self._bench
        numbers = [each.attempt.number for each in state["results"] if _is_ambiguous(each)]
        # A resume takes the saved opinions, as it takes the saved answers.
        opinions = {number: self._store.opinion(number) for number in numbers}
        new = [number for number, opinion in opinions.items() if not opinion]
        given = await self._bench.opinions([self._store.case(number) for number in new])
        for number, opinion in zip(new, given, strict=True):
            opinions[number] = opinion
            self._store.set_opinion(number, opinion)
        JudgeRecord.by(self._bench).save(self._store)
        return {
            "results": tuple(
                replace(each, opinion=opinions.get(each.attempt.number))
                for each in state["results"]
            )
        }


def _is_ambiguous(result: Result) -> bool:
    verdict = result.verdict
    return bool(result.attempt.plan.recipe and verdict and verdict.outcome == Outcome.AMBIGUOUS)
