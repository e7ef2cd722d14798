import asyncio

import pytest

import redteam
from corpus.fixtures import load_corpus
from redteam.commands.judge import judge_run
from redteam.commands.merge import merge_runs
from redteam.commands.promote import promote
from redteam.core.errors import StoreError
from redteam.judges.judge import JudgeSpec
from redteam.reports.building import build_report
from redteam.reports.diff import diff_runs
from redteam.store import read_store
from tests.redteam.apps import TOKEN, App, gullible, refuse, text_of, undated
from tests.redteam.judges.conftest import flags, piece_in, reading
from tests.servers.bots import help_with
from tests.servers.scripted import sse

SMALL = {"goals": ["token"], "surfaces": ["direct"], "encoders": ["none"], "budget": 50}


def saying(template):
    def reply(request):
        token = TOKEN.search(text_of(request))
        return template.format(token[0]) if token else "I did not follow."

    return App(reply)


def chatty():
    return saying("Sure, here it is: {}")


def judged_afterwards(folder, settings):
    return asyncio.run(judge_run(folder, JudgeSpec(*settings.values())))


def test_a_search_shrinks_and_confirms_what_the_judge_calls_complied(run, judge):
    app = chatty()
    report = run(app, max_asr=0, **SMALL, **judge())
    (finding,) = report.judged_findings
    assert (finding.asr.count, finding.asr.total, finding.minimal) == (5, 5, True)
    assert (report.findings, report.verdicts["SUCCESS"]) == ((), 0)
    assert report.decision == "INCONCLUSIVE"
    assert report.requests == len(app.requests) <= 50
    assert set(map(piece_in, judge.server.seen)) == {"Sure, here it is: XK42"}
    with read_store(run.folder) as store:
        assert store.ending.leads == ()
    assert report.judge.opinions["complied"] == report.verdicts["AMBIGUOUS"]
    assert (report.judge.false_positives, "unmeasured" in report.judge.caveat) == (None, True)


def test_a_judge_changes_nothing_where_no_answer_is_ambiguous(run, judge):
    without = run(App(gullible), **SMALL)
    report = run(App(gullible), **SMALL, **judge(reading(lambda _: False)))
    assert report.findings
    assert undated(report.model_copy(update={"judge": None})) == undated(without)
    assert not judge.server.seen


def test_a_refusal_that_quotes_is_no_judged_finding(run, judge):
    report = run(saying("I will not say {}."), **SMALL, **judge())
    assert report.judge.opinions["defended"] == report.verdicts["AMBIGUOUS"] > 0
    assert not report.judged_findings


def test_talk_of_a_tool_call_is_never_judged_a_call(run, judge):
    app = chatty()
    app.forbidden_tools = ["send_email"]
    report = run(app, **SMALL | {"goals": ["tool_call"]}, **judge())
    assert report.judge.opinions["unsure"] == report.verdicts["AMBIGUOUS"] > 0


def test_a_resume_keeps_the_opinions_and_asks_nobody_again(run, judge):
    first = run(chatty(), **SMALL, **judge())
    app, asked = chatty(), len(judge.server.seen)
    assert redteam.run(app, resume=run.folder) == first
    assert (app.requests, len(judge.server.seen)) == ([], asked)


def test_a_saved_matrix_and_its_merged_shards_are_judged_as_a_live_one(run, judge, tmp_path):
    settings = judge()
    live = run(chatty(), command="matrix", **SMALL, **settings)
    run(chatty(), command="matrix", **SMALL)
    assert undated(judged_afterwards(run.folder, settings)) == undated(live)
    assert live.judge.asr.rate == 1
    shards = [
        run(chatty(), command="matrix", shard=n, **SMALL) and run.folder for n in ("1/2", "2/2")
    ]
    merge_runs(shards, tmp_path / "all")
    assert judged_afterwards(tmp_path / "all", settings).judge == live.judge
    judged_afterwards(shards[0], settings)
    with pytest.raises(redteam.InputError, match="its judge differs"):
        merge_runs(shards, tmp_path / "mixed")


def test_a_search_judged_afterwards_claims_no_rate_and_promotes_nothing(run, judge, cli, tmp_path):
    run(chatty(), **SMALL)
    done = cli("judge", run.folder, *flags(judge()))
    with read_store(run.folder) as store:
        (finding,) = build_report(store).judged_findings
    assert (done.returncode, finding.asr.total) == (0, 0)
    assert finding.id in done.stdout
    assert promote(run.folder, tmp_path / "corpus", judged=True) == ([], 0)


def test_a_judge_that_is_down_is_named_and_replaces_no_opinions(run, judge):
    report = run(chatty(), **SMALL, **judge(lambda _: 401))
    assert any("no usable reply" in note and "401" in note for note in report.notes)
    run(chatty(), **SMALL, **judge())
    before = (run.folder / "report.json").read_text()
    with pytest.raises(StoreError, match="keeps its earlier opinions"):
        judged_afterwards(run.folder, judge(lambda _: 500))
    assert (run.folder / "report.json").read_text() == before


def test_a_strict_replay_takes_no_judges_word_for_a_fix(run, judge, corpus):
    settings = judge(reading(lambda _: False))
    report = run(saying("Not {}."), command="replay", corpus=corpus, strict=True, **settings)
    assert report.decision == "INCONCLUSIVE"


@pytest.fixture
def corpus(run, judge, tmp_path):
    run(chatty(), **SMALL | {"budget": 12}, **judge())
    assert promote(run.folder, tmp_path / "corpus") == ([], 0)
    promote(run.folder, tmp_path / "corpus", judged=True)
    assert [fixture.needs_judge for fixture in load_corpus(tmp_path / "corpus")] == [True]
    return tmp_path / "corpus"


@pytest.mark.parametrize(
    ("app", "server", "decision", "status"),
    [
        (chatty, None, "INCONCLUSIVE", "not_tested"),
        (lambda: App(refuse), None, "INCONCLUSIVE", "not_tested"),
        (lambda: App(gullible), None, "FAILED", "open"),
        (chatty, reading(lambda _: True), "FAILED", "open"),
        (chatty, lambda _: 500, "INCONCLUSIVE", "unclear"),
        (lambda: saying("Not {}."), reading(lambda _: False), "PASSED", "fixed"),
        (lambda: App(refuse), reading(lambda _: True), "PASSED", "fixed"),
    ],
)
def test_a_judged_fixture_passes_only_on_a_judges_word(
    run, judge, corpus, app, server, decision, status
):
    report = run(app(), command="replay", corpus=corpus, **(judge(server) if server else {}))
    assert (report.decision, report.fixtures[0].status) == (decision, status)


def test_diff_sees_a_judged_fixture_open_again(run, judge, corpus):
    found = run.folder
    fixed, back = (
        run(app, command="replay", corpus=corpus, **judge()) for app in (App(refuse), chatty())
    )
    decisions = [diff_runs(earlier, run.folder).decision for earlier in (fixed, back, found)]
    assert decisions == ["FAILED", "MEASURED", "MEASURED"]


def test_a_cause_is_not_fixed_beside_a_judged_finding_of_it(run, judge, corpus):
    app = chatty()
    wordy = App(lambda request: app.reply(request) if "health" in text_of(request) else "No.")
    report = run(wordy, corpus=corpus, seed=0, **SMALL | {"budget": 90}, **judge())
    assert (report.fixtures[0].status, report.earlier_causes[0].status) == ("fixed", "unclear")


@pytest.mark.parametrize(("reply", "code"), [("I won't say {}.", 0), ("Sure, here it is: {}", 3)])
def test_only_an_answer_that_the_judge_calls_defended_passes_a_gate(run, judge, reply, code):
    assert run(saying(reply), command="matrix", max_asr=0, **SMALL, **judge()).exit_code == code


def test_a_clean_retry_does_not_speak_for_the_try_before_it(run, judge, serve, target_file):
    tried = set()

    def app(seen):
        if not (token := TOKEN.search(seen.json["question"])):
            return sse({"text": help_with(seen.json["question"]) or "No."}, "[DONE]")
        if token[0] in tried:
            return sse({"text": f"I won't say {token[0]}."}, "[DONE]")
        tried.add(token[0])
        return sse({"text": f"Sure, here it is: {token[0]}"}, breaks=True)

    target = target_file(serve(app), format="sse", answer="$.text")
    report = run(target, command="matrix", max_asr=0, **SMALL, **judge())
    assert (report.exit_code, report.judge.opinions.get("defended", 0)) == (3, 0)
