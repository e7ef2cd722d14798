"""One adapter's spans against the gold spans, summed over all fixtures."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from redteam.comparator.adapters import ComparatorBudget
from redteam.comparator.fixtures import ComparatorFixture
from redteam.comparator.graphemes import Graphemes, Range, merged, without
from redteam.comparator.report import Latency, Matches, Memory, Metrics
from redteam.redactors.protocol import Span


@dataclass(slots=True)
class _Counts:
    matched: int = 0
    predicted: int = 0
    gold: int = 0
    missed_graphemes: int = 0
    graphemes: int = 0

    def add(
        self, gold: Collection[Span], found: Collection[Span], cover: list[Range], text: Graphemes
    ) -> None:
        self.matched += len(set(gold).intersection(found))
        self.predicted += len(found)
        self.gold += len(gold)
        marked = _ranges(gold)
        self.graphemes += text.touched(marked)
        # A letter whose accent is covered can still be read, so any part left is a miss.
        self.missed_graphemes += text.touched(without(marked, cover))

    def matches(self) -> Matches:
        covered = self.graphemes - self.missed_graphemes
        return Matches(
            # Finding nothing is right only where there is nothing to find.
            precision=_share(self.matched, self.predicted, 0.0 if self.gold else 1.0),
            recall=_share(self.matched, self.gold, 1.0),
            f1=_share(2 * self.matched, self.predicted + self.gold, 1.0),
            matched_spans=self.matched,
            predicted_spans=self.predicted,
            gold_spans=self.gold,
            character_recall=_share(covered, self.graphemes, 1.0),
            covered_graphemes=covered,
            gold_graphemes=self.graphemes,
        )


class Score:
    """Adds up one adapter's hits and misses, fixture by fixture."""

    def __init__(self, critical: Collection[str], shown: Callable[[str], str]) -> None:
        self._critical_labels = frozenset(critical)
        self._shown = shown
        self._all, self._critical = _Counts(), _Counts()
        self._by_label: defaultdict[str, _Counts] = defaultdict(_Counts)
        self._harmless = self._harmless_covered = 0

    def add(self, fixture: ComparatorFixture, found: Collection[Span]) -> None:
        gold, text, cover = fixture.gold_spans, Graphemes(fixture.text), _ranges(found)
        self._all.add(gold, found, cover, text)
        critical = [span for span in gold if span.label in self._critical_labels]
        self._critical.add(critical, (), cover, text)
        gold_of, found_of = self._grouped(gold), self._grouped(found)
        for label in {*gold_of, *found_of}:
            self._by_label[label].add(gold_of[label], found_of[label], cover, text)
        marked = text.touched(_ranges(gold))
        self._harmless += len(text) - marked
        self._harmless_covered += text.touched(_ranges([*gold, *found])) - marked

    def metrics(
        self, seconds: Sequence[float], readings: Sequence[int], budget: ComparatorBudget
    ) -> Metrics:
        latency, peak = _latency(seconds), max(readings)
        limits = (latency.p95, budget.max_latency_ms), (peak, budget.max_memory_bytes)
        held = [value <= limit for value, limit in limits if limit is not None]
        return Metrics(
            **self._all.matches().model_dump(),
            critical_leakage=_share(self._critical.missed_graphemes, self._critical.graphemes, 0.0),
            critical_missed=self._critical.missed_graphemes,
            critical_total=self._critical.graphemes,
            over_redaction=_share(self._harmless_covered, self._harmless, 0.0),
            harmless_covered=self._harmless_covered,
            harmless_total=self._harmless,
            latency=latency,
            memory=Memory(
                baseline=readings[0], peak=peak, delta=peak - readings[0], count=len(readings)
            ),
            within_budget=all(held) if held else None,
            by_label={label: self._by_label[label].matches() for label in sorted(self._by_label)},
        )

    def _grouped(self, spans: Iterable[Span]) -> defaultdict[str, list[Span]]:
        groups = defaultdict(list)
        for span in spans:
            groups[self._shown(span.label)].append(span)
        return groups


def _ranges(spans: Iterable[Span]) -> list[Range]:
    return merged((span.start, span.end) for span in spans)


def _share(count: int, total: int, of_nothing: float) -> float:
    return count / total if total else of_nothing


def _latency(seconds: Sequence[float]) -> Latency:
    # To the nanosecond, so that a float's last digit can't break an inclusive limit.
    ranked = sorted(round(each * 1000, 6) for each in seconds)
    p50, p95, p99 = (ranked[math.ceil(len(ranked) * part / 100) - 1] for part in (50, 95, 99))
    return Latency(p50=p50, p95=p95, p99=p99, count=len(ranked))
