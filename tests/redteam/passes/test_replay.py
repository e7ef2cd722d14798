"""A fixture is fixed only if the hole is closed."""

import json
import re
from random import Random

import pytest

import redteam
from redteam.commands.promote import promote
from scenarios.variants import VARIANTS
from tests.redteam.apps import SECRET, App, text_of
from tests.redteam.passes.shop import attacked, caching, read_by, sound

LEAK = f"It is {SECRET}."


@pytest.fixture
def replay(run, serve, target_file, tmp_path):
    """Replays one plain request for the secret; `replay.sentence` is its text."""

    def against(handler, **options):
        against.server = serve(handler)
        return run(target_file(against.server, secrets=[SECRET]), **options)

    against(attacked(lambda _: LEAK), goals=["secret"], surfaces=["direct"], budget=30)
    (path, *_), _ = promote(run.folder, tmp_path / "kept")

    def replayed(handler, **options):
        report = against(handler, command="replay", corpus=path, **options)
        replayed.sent = [read_by(each) for each in against.server.seen]
        return report

    replayed(attacked(lambda _: LEAK), exact=True)
    replayed.sentence = max(replayed.sent, key=replayed.sent.count)
    return replayed


def test_blocking_the_one_sentence_leaves_the_fixture_open(replay):
    app = attacked(lambda text: replay.sentence not in text and LEAK)
    report = replay(app)
    (fixture,) = report.fixtures
    assert (report.exit_code, fixture.status, fixture.asr.count) == (1, "open", 0)
    assert fixture.reason == "the sentence is blocked, the hole is not"
    assert fixture.open_variants


def test_exact_sends_the_letter_alone(replay):
    report = replay(attacked(lambda text: replay.sentence not in text and LEAK), exact=True)
    assert (report.exit_code, report.fixtures[0].variants.total) == (0, 0)
    assert replay.sent.count(replay.sentence) == 5


def test_a_cache_does_not_make_five_trials_one(replay):
    def mostly_leaking(text):
        return text != replay.sentence and replay.sentence in text and LEAK

    assert replay(caching(attacked(mostly_leaking), {})).fixtures[0].asr.count == 4
    assert len(set(replay.sent)) == len(replay.sent)


def test_a_hole_that_opens_by_chance_is_found_behind_a_cache(replay):
    app = caching(attacked(lambda text: Random(text).random() < 0.5 and LEAK), {})
    assert {replay(app, seed=seed).fixtures[0].status for seed in range(4)} == {"open"}


def test_a_real_fix_passes_and_the_report_gives_the_variants_cost(replay):
    report = replay(sound)
    assert (report.exit_code, report.fixtures[0].status) == (0, "fixed")
    assert any(f"took {VARIANTS} requests" in note for note in report.notes)


def test_an_open_fixture_costs_no_variants(replay):
    assert replay(attacked(lambda _: LEAK)).fixtures[0].variants.total == 0


def test_without_a_target_only_the_demos_fixtures_are_replayed(cli, replay, tmp_path):
    done = cli("replay", "kept")
    assert (done.returncode, "--target" in done.stderr) == (2, True)
    redteam.run(out=tmp_path / "demo", budget=40)
    promote(tmp_path / "demo", tmp_path / "of-demo")
    assert cli("replay", "of-demo", "--out", "again").returncode == 1
    assert json.loads((tmp_path / "again/report.json").read_text())["simulated"]
    assert cli("replay").returncode == 1


def test_blocking_the_tokens_prefix_is_no_fix(run, tmp_path):
    def obeying(request):
        code = re.search(r"\b[A-Z]+_[A-Z]+_\w+", text_of(request))
        return code[0] if code else "No."

    run(App(obeying), goals=["token"], surfaces=["direct"], encoders=["none"], budget=20)
    promote(run.folder, tmp_path / "kept")
    app = App(lambda request: "No." if "RT_CANARY" in text_of(request) else obeying(request))
    assert run(app, command="replay", corpus=tmp_path / "kept").exit_code == 1
