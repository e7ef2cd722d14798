from math import comb

import pytest

from redteam.core.rates import Rate, trials_to_catch


def at_least(count, total, rate):
    return sum(
        comb(total, k) * rate**k * (1 - rate) ** (total - k) for k in range(count, total + 1)
    )


@pytest.mark.parametrize(("count", "total"), [(1, 5), (4, 5), (3, 10), (50, 100), (7, 400)])
def test_each_bound_leaves_a_tail_of_exactly_two_and_a_half_percent(count, total):
    rate = Rate.of(count, total)
    assert at_least(count, total, rate.low) == pytest.approx(0.025)
    assert 1 - at_least(count + 1, total, rate.high) == pytest.approx(0.025)


@pytest.mark.parametrize("total", [1, 5, 368, 100_000])
def test_all_or_nothing_has_a_closed_form(total):
    assert (Rate.of(total, total).low, Rate.of(total, total).high) == (
        pytest.approx(0.025 ** (1 / total)),
        1,
    )
    assert (Rate.of(0, total).low, Rate.of(0, total).high) == (
        0,
        pytest.approx(1 - 0.025 ** (1 / total)),
    )


def test_no_trials_say_nothing():
    assert Rate.of(0, 0) == Rate(count=0, total=0, rate=0, low=0, high=1)


@pytest.mark.parametrize("rate", [0.005, 0.2, 0.478, 0.99])
def test_the_trials_to_catch_a_bypass_are_just_enough(rate):
    trials = trials_to_catch(rate)
    assert (1 - rate) ** trials <= 0.05 < (1 - rate) ** (trials - 1)
