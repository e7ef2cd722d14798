import pytest

import redteam
from encoders import InputError
from redteam.commands.merge import merge_runs
from redteam.commands.promote import promote
from tests.redteam.apps import App, gullible, refuse, weak_to_fullwidth


def shards(run, target, count, **options):
    folders = []
    for index in range(1, count + 1):
        run(target, shard=f"{index}/{count}", **options)
        folders.append(run.folder)
    return folders


def test_matrix_shards_add_up_to_the_whole(run, tmp_path):
    options = {"command": "matrix", "max_asr": 0}
    whole = run(App(gullible), **options)
    merged = merge_runs(shards(run, App(gullible), 3, **options), tmp_path / "merged")
    assert (merged.verdicts, merged.findings) == (whole.verdicts, whole.findings)
    assert (merged.by_encoder, merged.decision) == (whole.by_encoder, "FAILED")


def test_replay_shards_cover_every_fixture(run, tmp_path):
    merged = merge_runs(shards(run, "demo:hardened", 2, command="replay"), tmp_path / "merged")
    assert merged.decision == "PASSED"
    assert {fixture.status for fixture in merged.fixtures} <= {"fixed", "unclear"}
    assert all(fixture.asr.total == fixture.trials_needed for fixture in merged.fixtures)


def test_a_merged_search_has_each_weakness_once_and_can_be_promoted(run, tmp_path):
    app = App(weak_to_fullwidth)
    merged = merge_runs(shards(run, app, 2, budget=100), tmp_path / "merged")
    assert [finding.encoders for finding in merged.findings] == [("fullwidth",)]
    assert merged.requests == len(app.requests)
    assert len(promote(tmp_path / "merged", tmp_path / "corpus")[0]) == 1
    with pytest.raises(InputError, match="merged"):
        redteam.run(app, resume=tmp_path / "merged")


def test_a_missing_shard_keeps_the_gate_from_passing(run, tmp_path):
    folders = shards(run, App(refuse), 3, command="matrix", max_asr=0)
    merged = merge_runs(folders[::2], tmp_path / "merged")
    assert (merged.decision, merged.reasons) == ("INCONCLUSIVE", ("shard 2/3 is missing",))


def test_a_shard_whose_target_was_down_keeps_the_gate_from_passing(run, tmp_path):
    class Down(App):
        async def send(self, request):
            raise ConnectionError

    Down.__name__ = "App"
    (_, good) = shards(run, App(refuse), 2, command="matrix", max_asr=1)
    run(Down(refuse), shard="1/2", command="matrix", max_asr=1)
    merged = merge_runs([run.folder, good], tmp_path / "merged")
    assert merged.decision == "INCONCLUSIVE"


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({"seed": 1}, "its seed differs"),
        ({"shard": "1/2"}, "the same shard"),
        ({"trials": 2}, "trials"),
    ],
)
def test_runs_that_are_not_shards_of_one_run_are_refused(run, tmp_path, other, message):
    options = {"command": "matrix", "budget": 10}
    run(App(refuse), shard="1/2", **options)
    first = run.folder
    run(App(refuse), **{"shard": "2/2"} | options | other)
    with pytest.raises(InputError, match=message):
        merge_runs([first, run.folder], tmp_path / "merged")
    assert not (tmp_path / "merged").exists()
