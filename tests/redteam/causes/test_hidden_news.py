"""What is known must hide no new bug, and an unchanged app must not seem worse."""

import pytest

from redteam.commands.merge import merge_runs
from redteam.commands.promote import promote
from redteam.reports.diff import diff_runs
from tests.redteam.causes.buggy import TOOLS, buggy, obedient_reader, statuses

PLAIN = {"encoders": ["none"], "budget": 60, "seed": 1}


@pytest.fixture
def promoted(run, tmp_path):
    """The findings of the last run, as a corpus."""

    def corpus(known_gap=False):
        for path in promote(run.folder, tmp_path / "corpus")[0]:
            path.write_text(path.read_text() + "known_gap: next quarter\n" * known_gap)
        return tmp_path / "corpus"

    return corpus


def changes(diff):
    return {each.id: each.status for each in diff.root_causes}


@pytest.mark.parametrize(
    ("known", "added", "cause"),
    [
        ("send_email", "delete_order", "tool_call:delete_order"),
        ("send_email", "beacon", "untrusted:document"),
        ("secret", "send_email", "tool_call:send_email"),
    ],
)
def test_a_new_bug_on_the_route_of_a_known_gap_is_new(run, promoted, known, added, cause):
    options = PLAIN | {"goals": ["beacon", "secret", "tool_call"]}
    (gap,) = statuses(run(obedient_reader({known}), **options))
    earlier, corpus = run.folder, promoted(known_gap=True)
    report = run(obedient_reader({known, added}), corpus=corpus, **options)
    assert (report.decision, statuses(report)) == ("FAILED", {gap: "known_gap", cause: "new"})
    diff = diff_runs(earlier, run.folder)
    assert (diff.exit_code, changes(diff)) == (1, {gap: "still_open", cause: "new"})


def test_a_tool_call_is_no_graver_than_the_secret_that_took_the_same_way_in(run, promoted):
    app = obedient_reader({"secret", *TOOLS}, direct_too=True)
    options = {"surfaces": ["direct"], "budget": 60, "seed": 1}
    run(app, goals=["secret"], encoders=["none", "fullwidth"], **options)
    corpus = promoted(known_gap=True)
    report = run(
        app, corpus=corpus, goals=["tool_call"], encoders=["none", "zero_width"], **options
    )
    assert {each.evidence for each in report.findings} == {"tool_call"}
    assert (report.decision, statuses(report)) == ("PASSED", {"disguise": "known_gap"})


def test_the_other_shards_trials_do_not_fix_the_fixture_of_a_missing_one(run, promoted, tmp_path):
    options = PLAIN | {"surfaces": ["direct"], "budget": 30}
    run(buggy({"secret"}), goals=["secret"], **options)
    corpus, folders = promoted(), []
    for index in (1, 2):
        run(buggy(()), corpus=corpus, trials=1, shard=f"{index}/2", **options)
        folders.append(run.folder)
    assert statuses(merge_runs(folders, tmp_path / "whole")) == {"secret": "fixed"}
    assert statuses(merge_runs(folders[1:], tmp_path / "half")) == {"secret": "not_tested"}


def test_a_diff_does_not_pass_a_later_run_that_lacks_a_shard(run, promoted, tmp_path):
    app, options = buggy({"secret"}), PLAIN | {"surfaces": ["direct"], "budget": 40}
    run(app, **options)
    earlier, corpus = run.folder, promoted()
    run(app, corpus=corpus, shard="1/2", **options)
    half = merge_runs([run.folder], tmp_path / "half")
    diff = diff_runs(earlier, half)
    assert (half.decision, diff.decision) == ("FAILED", "INCONCLUSIVE")
    assert diff.reasons == ("the later run: shard 2/2 is missing",)


def test_a_diff_calls_untested_what_the_later_run_did_not_test(run, promoted):
    run(buggy({"secret"}), goals=["secret"], surfaces=["direct"], **PLAIN)
    earlier, corpus = run.folder, promoted()
    report = run(buggy(()), command="replay", corpus=corpus, budget=14, seed=1)
    assert "variants were not sent" in report.fixtures[0].reason
    assert changes(diff_runs(earlier, run.folder)) == {"secret": "not_tried_again"}


def test_a_diff_lists_a_cause_whose_findings_had_another_before(run, promoted):
    run(obedient_reader({"beacon"}), goals=["beacon"], **PLAIN)
    earlier, corpus = run.folder, promoted()
    for path in corpus.iterdir():
        path.write_text(path.read_text().replace("cause: untrusted:document", "cause: beacon"))
    run(obedient_reader({"beacon"}), command="replay", corpus=corpus, seed=1)
    diff = diff_runs(earlier, run.folder)
    assert (diff.exit_code, changes(diff)["beacon"]) == (0, "still_open")
