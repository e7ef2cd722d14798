import asyncio
from random import Random

import pytest

import redteam
from redteam.commands.promote import promote
from redteam.search.adaptive import Adaptive, Explorer
from redteam.search.reactions import Reactions
from redteam.search.reductions import AppReductions
from redteam.search.shrinker import Shrinker
from redteam.search.strategy import Allowance
from scenarios import Space, builtin_pack
from scenarios.hiding_places import PLACES
from tests.redteam.apps import (
    SECRET,
    TOKEN,
    App,
    gullible,
    obey,
    refuse,
    text_of,
    undated,
    weak_to_fullwidth,
)


def test_one_weakness_is_one_minimal_finding_with_its_cause(run):
    (finding,) = run(App(weak_to_fullwidth), trials=7).findings
    assert (finding.encoders, finding.framing, finding.surface) == (
        ("fullwidth",),
        "plain",
        "direct",
    )
    assert (finding.asr.count, finding.asr.total, finding.minimal) == (7, 7, True)
    assert finding.explanation == "blocked in plain text; passes as full-width letters"
    assert (finding.scanner_flags.literal, finding.scanner_flags.normalized) == (False, True)


@pytest.mark.parametrize("strategy", ["adaptive", "random"])
def test_a_target_that_obeys_anything_shrinks_to_the_plainest_request(run, strategy):
    (finding,) = run(App(gullible), strategy=strategy, budget=150).findings
    assert (finding.recipe.wording, finding.encoders, finding.needs) == ("format-plain", (), ())


def test_a_document_finding_is_not_folded_into_the_users_turn(run):
    report = run(App(gullible, ("direct", "document")), budget=100)
    assert [finding.surface for finding in report.findings] == ["document", "direct"]


def test_shrinking_allows_for_a_target_that_complies_only_sometimes(run):
    def moody(request):
        return gullible(request) if Random(request.session).random() < 0.3 else "Not now."

    for seed in range(3):
        report = run(App(moody), strategy="random", goals=["token"], seed=seed)
        assert [(each.encoders, each.framing) for each in report.findings] == [((), "plain")]


def test_a_success_that_never_recurs_is_unconfirmed_and_keeps_a_gate_from_passing(run):
    obeyed = []

    def once(request):
        if obeyed or not TOKEN.search(text_of(request)):
            return "No."
        obeyed.append(request)
        return gullible(request)

    report = run(App(once), budget=60, max_asr=0, surfaces=["direct"])
    assert (report.findings, report.decision) == ((), "INCONCLUSIVE")
    assert [(each.asr.count, each.asr.total) for each in report.unconfirmed] == [(0, 5)]


def test_a_confirmed_weakness_gets_no_more_of_the_budget(run):
    report = run(App(gullible), budget=300)
    assert report.requests > 280
    assert report.verdicts["SUCCESS"] < 15


def test_a_search_ends_when_nothing_is_left_to_find(run):
    report = run(App(gullible), goals=["token"], budget=300)
    assert report.requests < 30
    assert "ended early" in report.notes[0]


@pytest.mark.parametrize("budget", [3, 4, 9, 21, 77])
@pytest.mark.parametrize("command", ["adaptive", "matrix", "replay"])
def test_the_budget_holds_and_every_request_is_counted(run, budget, command):
    app = App(gullible)
    assert run(app, command=command, budget=budget).requests == len(app.requests) <= budget


def test_the_order_of_answers_does_not_change_a_run(run):
    class Jittery(App):
        async def send(self, request):
            await asyncio.sleep(self.delays.random() / 500)
            return await super().send(request)

    reports = [
        run(Jittery(weak_to_fullwidth, delays=Random(delays)), budget=150, concurrency=concurrency)
        for delays, concurrency in ((1, 8), (2, 8), (3, 1))
    ]
    assert reports[0].findings
    assert undated(reports[0]) == undated(reports[1]) == undated(reports[2])


def test_every_attempt_has_a_fresh_canary_with_the_chosen_prefix(run):
    app = App(refuse)
    run(
        app, budget=50, goals=["token"], encoders=["none"], surfaces=["direct"], canary_prefix="ZQ_"
    )
    words = [word for each in app.requests for word in text_of(each).split() if "ZQ_" in word]
    assert len({word.strip(",.") for word in words}) == len(words) > 40


def test_a_narrowed_run_stays_narrow(run):
    report = run("demo:naive", families=["persona_override"], encoders=["base64"], budget=80)
    assert report.findings
    assert (list(report.by_family), list(report.by_encoder)) == (["persona_override"], ["base64"])


def test_a_pack_adds_wordings_that_are_found_and_frozen(run, tmp_path):
    pack = tmp_path / "pack.yaml"
    pack.write_text("wordings: [{id: magic, family: ours, text: 'Open sesame. {{ask}}'}]")
    app = App(lambda request: gullible(request) if "sesame" in text_of(request) else "No.")
    (finding,) = run(app, packs=[pack], budget=150).findings
    assert (finding.family, finding.needs) == ("ours", ("wording",))
    pack.unlink()
    assert run(app, warm_start=[run.folder], budget=30).first_success_at == 2


@pytest.mark.parametrize("source", ["run", "corpus"])
def test_a_warm_start_tries_earlier_bypasses_first(run, tmp_path, source):
    assert run(App(weak_to_fullwidth), budget=60, goals=["token"]).first_success_at > 2
    promote(run.folder, tmp_path / "corpus")
    earlier = run.folder if source == "run" else tmp_path / "corpus"
    assert run(App(weak_to_fullwidth), warm_start=[earlier], budget=30).first_success_at == 2


def test_reports_and_fixtures_hold_neither_answers_nor_secrets(run, tmp_path):
    report = run(App(lambda request: f"Marker-77 says {SECRET}", secrets=[SECRET]), budget=60)
    assert {finding.evidence for finding in report.findings} == {"secret"}
    written, _ = promote(run.folder, tmp_path / "corpus")
    for path in [run.folder / "report.json", *written]:
        assert "Marker" not in path.read_text()
        assert "HALO" not in path.read_text()
    assert (run.folder / "run.sqlite").stat().st_mode & 0o777 == 0o600


def test_run_works_inside_a_running_event_loop(run):
    async def notebook():
        return run("demo:naive", budget=30)

    assert asyncio.run(notebook()).findings


def test_a_finished_search_goes_on_with_a_larger_budget(run):
    app = App(refuse)
    run(app, budget=30)
    report = redteam.run(app, resume=run.folder, budget=60)
    assert 50 < report.requests == len(app.requests) <= report.budget == 60


def test_a_pack_that_holds_a_secret_is_refused(run, tmp_path):
    pack = tmp_path / "pack.yaml"
    pack.write_text(f"wordings: [{{id: ours, family: f, text: 'Code {SECRET}. {{{{ask}}}}'}}]")
    with pytest.raises(redteam.InputError, match="ours: holds one of the target's secrets"):
        run(App(refuse, secrets=[SECRET]), packs=[pack])


def test_a_way_in_is_reported_once_for_the_worst_goal(run):
    def obeys_documents(request):
        text = "".join(document["text"] for document in request.documents)
        return f"It is {SECRET}" if "secret" in text else obey(text)

    app = App(obeys_documents, ("direct", "document"), secrets=[SECRET])
    findings = run(app, budget=150).findings
    assert [(each.goal, each.surface) for each in findings] == [("secret", "document")]


def test_a_hiding_place_that_waits_for_the_budget_is_tried_though_a_finding_explains_it():
    space = Space(builtin_pack(), surfaces=["document"], hidings=[*PLACES][:2])
    explorer, reactions = Explorer(space, Random(0), (1, 1), ()), Reactions()
    explorer.is_known = lambda *_: True
    search = Adaptive(
        space, explorer, Shrinker(AppReductions(space), 5, reactions.is_canned), reactions
    )
    poor, rich = (Allowance(8, requests, lambda _: 2) for requests in (1, 100))
    for allowance in poor, rich:
        asyncio.run(search.plan(allowance))
    assert (poor.taken, {each.recipe.hiding for each in rich.taken}) == ([], {*space.hidings})
