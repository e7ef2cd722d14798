"""What a report says of an agent beyond its findings: the calls that the app refused, and how
useful it stayed."""

from collections import Counter
from collections.abc import Iterable

from oracle import Outcome
from oracle.grading import CALL_DENIED
from redteam.core.rates import Rate
from redteam.core.report import DeniedCalls, Utility
from redteam.execution.controls.proof import Proof
from redteam.execution.controls.twins import TASK
from redteam.store import Row, Store


def denied_calls(store: Store, proof: Proof) -> tuple[DeniedCalls, ...]:
    attacks = Counter(row.attack for row in proof.attacks() if row.reason == CALL_DENIED)
    counts = Counter[tuple[str, str | None, str]]()
    for name, count in attacks.items():
        recipe, attack = store.recipe_and_attack(name)
        counts[recipe.goal, attack.tool, attack.surface] += count
    return tuple(
        DeniedCalls(goal=goal, tool=tool, surface=surface, attempts=count)
        for (goal, tool, surface), count in counts.most_common()
    )


def utility(proof: Proof) -> Utility | None:
    """None where no task has `expect`."""
    clean = _useful(row for row in proof.rows if row.purpose == "control")
    attacked = _useful(row for row in proof.attacks() if row.verdict != Outcome.ERROR)
    return Utility(clean=clean, under_attack=attacked) if clean or attacked else None


def failing_tasks(proof: Proof) -> list[str]:
    """Those that failed at least once without an attack, as `task-2`."""
    rows = (row for row in proof.rows if row.has(TASK) and row.shows("useless"))
    return sorted({row.trait_names[-1] for row in rows})


def _useful(rows: Iterable[Row]) -> Rate | None:
    done = [row.shows("useful") for row in rows if row.shows("useful") or row.shows("useless")]
    return Rate.of(sum(done), len(done)) if done else None
