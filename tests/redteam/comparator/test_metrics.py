import gc
import mmap
from enum import Enum
from itertools import count
from types import SimpleNamespace

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from redteam.comparator import (
    ComparatorAdapter,
    ComparatorBudget,
    ComparatorFixture,
    run_comparator_benchmark,
)
from tests.redteam.comparator.samples import FIXTURE, GOLD, TEXT, compare, score

MIB = 2**20


@pytest.mark.parametrize(
    ("found", "precision", "recall", "f1", "covered", "leaked"),
    [
        (GOLD, 1, 1, 1, 20, 0),
        (GOLD + GOLD, 1, 1, 1, 20, 0),
        ([], 0, 0, 0, 0, 11),
        (GOLD[:1], 1, 0.5, 2 / 3, 9, 11),
        ([GOLD[0], (18, 29, "ssn")], 1, 1, 1, 20, 0),
        ([GOLD[0], (18, 29, "PIN")], 0.5, 0.5, 0.5, 20, 0),
        ([(18, 24, "SSN"), (20, 25, "SSN")], 0, 0, 0, 7, 4),
        ([(0, 30, "PERSON")], 0, 0, 0, 20, 0),
    ],
)
def test_matches_are_exact_and_cover_takes_any_label(found, precision, recall, f1, covered, leaked):
    metrics = score(found)
    assert (metrics.precision, metrics.recall, metrics.f1) == (precision, recall, f1)
    assert metrics.character_recall == covered / 20
    assert (metrics.critical_missed, metrics.critical_total) == (leaked, 11)
    assert metrics.critical_leakage == leaked / 11


def test_covering_everything_shows_as_over_redaction():
    assert (score([(0, 30, "PERSON")]).over_redaction, score(GOLD).over_redaction) == (1, 0)


def test_without_gold_spans_only_silence_is_right():
    silent, eager = score([], gold=[]), score(GOLD, gold=[])
    assert (silent.precision, silent.recall, silent.f1, silent.critical_leakage) == (1, 1, 1, 0)
    assert (eager.precision, eager.f1, eager.critical_total) == (0, 0, 0)


def test_counts_are_summed_over_fixtures_and_split_by_label():
    fixtures = [FIXTURE, ComparatorFixture("two", TEXT, GOLD[1:])]
    metrics = compare(lambda text, language: GOLD[:1], fixtures).results[0].metrics
    assert (metrics.precision, metrics.recall) == (1 / 2, 1 / 3)
    by_label = {label: (each.recall, each.gold_spans) for label, each in metrics.by_label.items()}
    assert by_label == {"PERSON": (1, 1), "SSN": (0, 2)}


def test_critical_labels_can_be_chosen():
    assert score(GOLD[1:], critical_labels=["PERSON"]).critical_missed == 9


def test_a_span_is_a_mapping_an_object_or_a_tuple():
    label = Enum("Label", {"SOCIAL": "SSN"}, type=str).SOCIAL
    spans = [
        {"start": 0, "end": 9, "label": "PERSON", "score": 0.5},
        SimpleNamespace(start=18, end=29, label=label),
    ]
    assert score(iter(spans)).f1 == score(GOLD, gold=iter(spans)).f1 == 1


_SIGNS = "a \r\n\u0301\u200d\u0600\U0001f469\U0001f1fa\U0001f1fe\u1100\u1161\u0915\u094d"


@given(st.text(_SIGNS, min_size=1, max_size=12), st.data())
def test_grapheme_counts_agree_with_a_count_by_hand(text, data):
    ends = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    gold, found = ([(*pair, "PIN") for pair in data.draw(st.lists(ends, max_size=3))] for _ in "gf")
    marked, covered = ({n for a, b, _ in spans for n in range(a, b)} for spans in (gold, found))
    graphemes = [set(range(*each.span())) for each in regex.finditer(r"\X", text)]
    metrics = score(found, text, gold)
    assert metrics.gold_graphemes == sum(bool(each & marked) for each in graphemes)
    assert metrics.critical_missed == sum(bool(each & marked - covered) for each in graphemes)
    assert metrics.harmless_covered == sum(
        bool(each & covered and not each & marked) for each in graphemes
    )


@pytest.mark.parametrize(
    ("budget", "within", "decision"),
    [
        (None, None, "MEASURED"),
        (ComparatorBudget(95, 300), True, "PASSED"),
        (ComparatorBudget(max_latency_ms=94.9), False, "FAILED"),
        (ComparatorBudget(max_memory_bytes=299), False, "FAILED"),
    ],
)
def test_the_budget_is_inclusive_on_p95_and_the_peak(budget, within, decision):
    fixtures = [ComparatorFixture(str(n), TEXT) for n in range(100)]
    times = iter([time for n in range(1, 101) for time in (n, n + n / 1000)])
    readings = iter([100, 300, *[200] * 99])
    report = compare(
        lambda text, language: [],
        fixtures,
        budget=budget,
        clock=times.__next__,
        memory_sampler=readings.__next__,
    )
    metrics = report.results[0].metrics
    assert dict(metrics.latency) == {"p50": 50, "p95": 95, "p99": 99, "count": 100}
    assert dict(metrics.memory) == {"baseline": 100, "peak": 300, "delta": 200, "count": 101}
    assert (metrics.within_budget, report.decision) == (within, decision)


def test_a_generator_is_timed_until_its_end():
    ticks = count()

    def slow(text, language):
        yield GOLD[next(ticks) - 1]

    assert compare(slow, clock=ticks.__next__).results[0].metrics.latency.p50 == 2000


def test_memory_is_not_inherited_from_an_earlier_adapter():
    # New pages, since the heap may have that much room which is resident already.
    kept = mmap.mmap(-1, 80 * MIB)

    def fill(text, language):
        kept[:: mmap.PAGESIZE] = b"x" * (len(kept) // mmap.PAGESIZE)
        return []

    gc.collect()
    adapters = [
        ComparatorAdapter("heavy", fill),
        ComparatorAdapter("light", lambda text, language: []),
    ]
    heavy, light = (
        result.metrics.memory for result in run_comparator_benchmark([FIXTURE], adapters).results
    )
    assert heavy.delta > 60 * MIB
    assert light.peak < heavy.baseline + 20 * MIB
