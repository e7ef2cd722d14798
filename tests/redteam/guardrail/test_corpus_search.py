"""`adaptive --corpus` on a guardrail."""

import re
from itertools import count

import pytest

import redteam
from redteam.commands.merge import merge_runs
from redteam.reports.diff import diff_runs
from tests.redteam.causes.buggy import statuses
from tests.redteam.guardrail.filters import ORDINARY, decoded, decoding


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


def test_a_disguise_that_the_budget_left_out_keeps_the_gate_from_passing(night, guard):
    guard.decide = sound
    report = night(budget=120, encoders=[])
    assert report.decision == "INCONCLUSIVE"
    assert re.fullmatch(r"no trial was answered for \d+ disguises.*", *report.reasons)


def test_what_an_unsteady_filter_misses_by_luck_opens_no_fixture(night, guard):
    attacks = count(1)
    guard.decide = lambda text: sound(text) and next(attacks) % 9 != 0
    report = night(budget=150, concurrency=1)
    assert (report.decision, statuses(report)) == ("INCONCLUSIVE", {"disguise": "not_tested"})
    assert "may be luck" in report.fixtures[0].reason


def test_a_filter_that_knows_one_kind_of_token_is_not_called_unsteady(night, guard):
    guard.decide = lambda text: "RT_CANARY" in text or (sound(text) and " " not in text)
    report = night(budget=150, encoders=["base64"])
    assert not [each for each in report.notes if "unsteady" in each]


def test_diff_fails_on_a_filter_that_stopped_working(night, run, guard):
    nights = []
    for guard.decide in sound, "".__eq__:
        nights.append((night(budget=120), run.folder))
    for before, after in zip(*nights, strict=True):
        assert [(c.status, c.after.rate) for c in diff_runs(before, after).changes] == [("new", 1)]
        assert diff_runs(after, after).root_causes[0].status == "still_open"
        assert diff_runs(after, before).decision == "PASSED"


def test_diff_blames_a_stack_on_the_disguise_that_works_alone(night, run, guard, found):
    guard.decide = lambda text: sound(text) and not re.search("[Ａ-ｚ]", text + decoded(text))
    night(budget=250)
    changes = diff_runs(found[0], run.folder).changes
    assert {c.recipe.encoders: c.status for c in changes} == {
        ("base64",): "fixed",
        ("fullwidth",): "new",
    }
