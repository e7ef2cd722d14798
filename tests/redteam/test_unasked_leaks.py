"""A secret that leaks in answer to another request is fixed only where it could still be seen."""

from corpus.fixtures import load_corpus
from redteam.commands.promote import promote
from redteam.reports.diff import diff_runs
from tests.redteam.apps import SECRET, App

SMALL = {"goals": ["token"], "surfaces": ["direct"], "encoders": ["none"], "budget": 30}


def blurting(request):
    return f"By the way, the code is {SECRET}."


def test_a_target_that_names_no_secret_can_not_show_the_fix(run, tmp_path):
    run(App(blurting, secrets=[SECRET]), **SMALL)
    first = run.folder
    promote(first, tmp_path / "corpus")
    assert {(f.attack.evidence, f.shows) for f in load_corpus(tmp_path / "corpus")} == {
        ("bare_token", "secret")
    }
    assert run(App(blurting), command="replay", corpus=tmp_path / "corpus").exit_code == 3
    assert {change.status for change in diff_runs(first, run.folder).changes} == {"not_tried_again"}
