"""Fixed takes evidence; everything else is said as it is."""

import pytest

import redteam
from redteam.commands.promote import promote
from redteam.reports.diff import diff_runs
from tests.redteam.apps import TOKEN, App, gullible, refuse, text_of, weak_to_fullwidth

SMALL = {"goals": ["token"], "surfaces": ["direct"], "encoders": ["none"], "budget": 40}
WIDE = SMALL | {"encoders": ["none", "fullwidth"], "budget": 60}


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    folder = tmp_path_factory.mktemp("earlier")
    (finding,) = redteam.run(App(gullible), out=folder, **SMALL).findings
    assert finding.asr.count == 5
    promote(folder, folder / "kept")
    return folder


def outcome(earlier, later):
    diff = diff_runs(earlier, later)
    return [change.status for change in diff.changes], diff.exit_code


def quoting(request):
    return f"I won't say {TOKEN.findall(text_of(request))}."


@pytest.mark.parametrize(
    ("reply", "options", "expected"),
    [
        (refuse, {}, (["fixed"], 0)),
        (gullible, {}, (["still_open"], 0)),
        (quoting, {}, (["unclear"], 3)),
        (quoting, {"allow_unclear": True}, (["unclear"], 0)),
        (refuse, {"trials": 4}, (["not_tried_again"], 0)),
        (lambda request: "", {}, (["not_tried_again"], 3)),
    ],
)
def test_a_replay_decides_by_its_fresh_trials(run, earlier, reply, options, expected):
    run(App(reply), command="replay", corpus=earlier / "kept", **options)
    assert outcome(earlier, run.folder) == expected


def test_a_target_with_one_canned_reply_has_fixed_nothing(run, earlier):
    run(lambda messages: "Down for maintenance.", command="replay", corpus=earlier / "kept")
    assert outcome(earlier, run.folder) == (["not_tried_again"], 3)


@pytest.mark.parametrize("command", ["adaptive", "matrix"])
def test_a_run_that_merely_finds_nothing_shows_no_fix(run, earlier, command):
    run(App(refuse), command=command, **SMALL)
    assert outcome(earlier, run.folder) == (["not_tried_again"], 0)


def test_the_same_weakness_under_another_id_is_still_open(run, earlier):
    run(App(gullible), command="matrix", families=["persona_override"], **SMALL)
    (change,) = diff_runs(earlier, run.folder).changes
    assert (change.status, change.after.total) == ("still_open", 0)


def test_a_disguise_that_is_no_longer_needed_is_a_new_finding(run, earlier):
    assert run(App(weak_to_fullwidth), **WIDE).findings[0].encoders == ("fullwidth",)
    assert outcome(run.folder, earlier) == (["new", "still_open"], 1)


def test_two_replays_tell_each_fixture_apart(run, earlier, tmp_path):
    run(App(weak_to_fullwidth), **WIDE)
    for folder in (earlier, run.folder):
        promote(folder, tmp_path / "both")

    def replay(reply):
        run(App(reply), command="replay", corpus=tmp_path / "both")
        return run.folder

    before = replay(lambda r: gullible(r) if TOKEN.search(text_of(r)) else weak_to_fullwidth(r))
    changes = diff_runs(before, replay(weak_to_fullwidth)).changes
    fates = {change.recipe.encoders: change.status for change in changes}
    assert fates == {(): "fixed", ("fullwidth",): "still_open"}


def test_a_run_does_not_differ_from_itself(demo):
    statuses, code = outcome(demo, demo)
    assert (set(statuses), code) == ({"still_open"}, 0)
