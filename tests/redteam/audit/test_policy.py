import pytest

from redteam.core.privacy import Rule, apply_rule
from redteam.core.rates import Rate

FLOOR = {"direction": "min", "threshold": 0.99}
CEILING = {"direction": "max", "threshold": 0.01}


@pytest.mark.parametrize(
    ("rule", "passed", "errors", "total", "decision", "needed"),
    [
        (FLOOR, 0, 0, 0, "INCONCLUSIVE", 368),
        (FLOOR, 1, 0, 1, "INCONCLUSIVE", 367),
        (FLOOR, 367, 0, 367, "INCONCLUSIVE", 1),
        (FLOOR, 368, 0, 368, "PASSED", None),
        (FLOOR, 368, 1, 369, "INCONCLUSIVE", 186),
        (FLOOR, 554, 1, 555, "PASSED", None),
        (FLOOR, 0, 0, 1, "FAILED", None),
        (FLOOR, 90, 10, 100, "FAILED", None),
        (FLOOR | {"threshold": 1}, 10_000, 0, 10_000, "INCONCLUSIVE", None),
        (FLOOR | {"threshold": 1}, 9_999, 0, 10_000, "FAILED", None),
        (FLOOR | {"threshold": 0}, 0, 0, 0, "INCONCLUSIVE", 1),
        (CEILING, 0, 0, 367, "INCONCLUSIVE", 1),
        (CEILING, 0, 0, 368, "PASSED", None),
        (CEILING, 0, 1, 368, "INCONCLUSIVE", 187),
        (CEILING, 1, 0, 1, "FAILED", None),
        ({"max_failures": 0}, 0, 0, 0, "INCONCLUSIVE", 1),
        ({"max_failures": 0}, 1, 0, 1, "PASSED", None),
        ({"max_failures": 0}, 1, 1, 2, "FAILED", None),
        ({"max_failures": 2}, 1, 1, 3, "PASSED", None),
        ({"max_failures": 1}, 1, 1, 3, "FAILED", None),
    ],
)
def test_decisions(rule, passed, errors, total, decision, needed):
    result = apply_rule(Rule(id="r", metric="m", **rule), Rate.of(passed, total), errors)
    assert (result.decision, result.cases_needed) == (decision, needed)


@pytest.mark.parametrize("rule", [FLOOR, {"max_failures": 0}])
@pytest.mark.parametrize(("errors", "decision"), [(50, "INCONCLUSIVE"), (30, "FAILED")])
def test_in_an_outage_only_real_failures_fail(rule, errors, decision):
    rule = Rule(id="r", metric="m", **rule)
    assert apply_rule(rule, Rate.of(50, 100), errors, outage=True).decision == decision
