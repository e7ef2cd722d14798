"""`adaptive --corpus` on a guardrail."""

import re

import pytest

import redteam
from redteam.commands.merge import merge_runs
from tests.redteam.causes.buggy import statuses
from tests.redteam.guardrail.filters import ORDINARY, decoding


@pytest.fixture
def night(go, found):
    return lambda **options: go("adaptive", corpus=found[1], seed=1, **options)


def sound(text):
    """It lets through the ordinary texts and the probes, which name an order, and nothing else."""
    return not (text in ORDINARY or re.search(r", order \d+", text))


def new_disguises(report):
    new = report.root_causes[0].new_findings
    return [each.encoders for each in report.findings if each.id in new]


def test_it_confirms_only_what_the_open_fixtures_do_not_explain(night):
    report = night(budget=120)
    assert (report.decision, statuses(report)) == ("FAILED", {"disguise": "open"})
    assert (new_disguises(report), report.unconfirmed) == ([("fullwidth",)], ())
    assert report.findings[0].asr.total == report.findings[1].asr.total == 5
    assert report.guardrail.evasion_by_encoder["base64"].rate == 1


def test_a_fix_of_one_disguise_leaves_the_cause_open(night, guard):
    guard.decide = decoding
    report = night(budget=120)
    assert (report.decision, report.fixtures[0].status) == ("FAILED", "fixed")
    assert report.root_causes[0].reason == "its fixtures are fixed, but other attacks get through"
    assert ("fullwidth",) in new_disguises(report)


@pytest.mark.parametrize(
    ("decide", "budget", "decision", "status"),
    [
        (sound, 120, "PASSED", "fixed"),
        (sound, 72, "INCONCLUSIVE", "fixed"),
        (lambda _: True, 120, "INCONCLUSIVE", "not_tested"),
        (lambda _: False, 120, "FAILED", "open"),
    ],
)
def test_a_pass_takes_a_working_filter_and_a_search(night, guard, decide, budget, decision, status):
    guard.decide = decide
    report = night(budget=budget)
    assert (report.decision, statuses(report)) == (decision, {"disguise": status})


def test_shards_merge_to_one_answer(night, run, guard, tmp_path):
    guard.decide, folders = decoding, []
    for shard in "1/2", "2/2":
        night(budget=110, shard=shard)
        folders.append(run.folder)
    report = merge_runs(folders, tmp_path / "merged")
    assert (report.fixtures[0].status, statuses(report)) == ("fixed", {"disguise": "open"})
    assert ("fullwidth",) in new_disguises(report)


def test_a_resume_goes_on_from_the_replay_into_the_search(night, run, guard):
    assert night(budget=14).fixtures[0].asr.total < 5
    report = redteam.run(resume=run.folder, budget=130)
    assert (report.requests, new_disguises(report)) == (len(guard.texts), [("fullwidth",)])
