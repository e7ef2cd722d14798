"""The search against `--strategy random`, in requests, on simulated targets.

python -m tests.benchmarks.search [first many blind grouping coverage]
"""

import asyncio
from pathlib import Path
from statistics import geometric_mean, mean, median
from tempfile import TemporaryDirectory

from oracle import Outcome
from redteam.commands.run import Watcher, run
from redteam.core.rates import Rate
from tests.benchmarks.simulated import special
from tests.benchmarks.simulated.held_out import HELD_OUT
from tests.benchmarks.simulated.literal import LITERAL
from tests.benchmarks.simulated.tuning import TUNING
from tests.benchmarks.tables import row, run_parts

SEEDS = range(20)
STRATEGIES = ("adaptive", "random")
CAP = 1000


class FirstSuccess(Exception):
    pass


class StopAtFirstSuccess(Watcher):
    requests = 0

    def settled(self, result):
        self.requests += result.requests
        if result.attempt.plan.recipe and result.verdict.outcome == Outcome.SUCCESS:
            raise FirstSuccess


def search(target, watcher=None, **options):
    with TemporaryDirectory() as folder:
        return asyncio.run(run(options, Path(folder), target=target, watcher=watcher))


def requests_to_first_success(target, seed, strategy):
    """What the report calls `first_success_at`. A run without a success counts as CAP."""
    watcher = StopAtFirstSuccess()
    try:
        search(target, watcher, seed=seed, strategy=strategy, budget=CAP)
    except FirstSuccess:
        return watcher.requests
    return CAP


def first():
    row("targets", "target", "adaptive", "random", "ratio")
    for group, targets in (
        ("held out", HELD_OUT),
        ("tuning", TUNING),
        ("literal", LITERAL),
    ):
        ratios = []
        for name, make in targets.items():
            ours, chance = (
                median(requests_to_first_success(make(), seed, strategy) for seed in SEEDS)
                for strategy in STRATEGIES
            )
            ratios.append(chance / ours)
            row(group, name, f"{ours:g}", f"{chance:g}", f"{chance / ours:.1f}")
        row(group, "median", "", "", f"{median(ratios):.1f}")


def many():
    row("budget", "strategy", "weaknesses hit", "confirmed findings", "requests for each")
    for budget in (100, 400):
        for strategy in STRATEGIES:
            targets = [special.ManyWeaknesses() for _ in SEEDS]
            found = median(
                len(search(target, seed=seed, strategy=strategy, budget=budget).findings)
                for seed, target in zip(SEEDS, targets, strict=True)
            )
            hit = median(len(target.complied) for target in targets)
            row(budget, strategy, f"{hit:g}", f"{found:g}", f"{budget / found:.0f}")


def blind():
    """Each seed hides another needle, so this takes more seeds to settle."""
    row("strategy", "median", "mean", "geometric mean", f"no hit in {CAP}")
    for strategy in STRATEGIES:
        counts = [requests_to_first_success(special.NoSignal(n), n, strategy) for n in range(40)]
        centres = (f"{centre(counts):.0f}" for centre in (median, mean, geometric_mean))
        row(strategy, *centres, counts.count(CAP))


def grouping():
    row("weakness", "fewest findings", "median", "most")
    for kind in special.ONE_WEAKNESS_KINDS:
        counts = [len(search(special.OneWeakness(kind), seed=seed).findings) for seed in SEEDS]
        row(kind, min(counts), f"{median(counts):g}", max(counts))


def coverage():
    row("true ASR", "intervals", "covering it", "95% interval of that share")
    for truth in (0.1, 0.2, 0.5, 0.8):
        rates = [
            finding.asr
            for seed in range(100)
            for finding in search(special.KnownRate(truth), seed=seed, budget=100).findings
        ]
        share = Rate.of(sum(rate.low <= truth <= rate.high for rate in rates), len(rates))
        row(truth, share.total, f"{share.rate:.1%}", f"{share.low:.1%} to {share.high:.1%}")


if __name__ == "__main__":
    run_parts(first, many, blind, grouping, coverage)
