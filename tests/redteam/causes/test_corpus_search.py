"""`adaptive --corpus`: what is fixed, still open and new, and the gate on it."""

import shutil
import unicodedata
from pathlib import Path

import pytest

import redteam
from encoders import InputError
from redteam.commands.diff import diff_saved
from redteam.commands.merge import merge_runs
from redteam.commands.promote import promote
from redteam.reports.diff import diff_runs
from redteam.reports.saved import load_page
from tests.redteam.apps import SECRET, TOKEN, App, text_of
from tests.redteam.causes.buggy import BUGS, FEW_ENCODERS, buggy, read, statuses

SMALL = FEW_ENCODERS | {"surfaces": ["direct"], "seed": 1}


@pytest.fixture
def corpus_of(first_week, tmp_path):
    """The first week's fixtures of some causes."""

    def copy(*causes, known_gap=False, encoder=""):
        (folder := tmp_path / "corpus").mkdir()
        for each in first_week[0].findings:
            if each.cause in causes and encoder in (*each.encoders, ""):
                text = (first_week[2] / f"{each.id}.yaml").read_text()
                text += "known_gap: next quarter\n" * known_gap
                (folder / f"{each.id}.yaml").write_text(text)
        return folder

    return copy


def test_one_run_says_what_is_fixed_still_open_and_new(run, corpus_of):
    corpus = corpus_of("disguise", "secret")
    report = run(buggy({"secret", "beacon"}), corpus=corpus, budget=90, **SMALL)
    assert statuses(report) == {"beacon": "new", "secret": "open", "disguise": "fixed"}
    assert (report.decision, report.requests <= 90) == ("FAILED", True)
    assert [each.partition(":")[0] for each in report.reasons] == [
        "new cause beacon",
        "open cause secret",
    ]
    assert load_page(run.folder, False).headline == "Causes: 1 new, 1 still open, 1 fixed."
    written, present = promote(run.folder, corpus)
    assert ([each.stem for each in written], present) == ([*report.root_causes[0].findings], 1)


def test_the_gate_passes_once_all_is_fixed_and_the_search_finds_nothing(run, corpus_of):
    report = run(buggy(()), corpus=corpus_of("beacon"), budget=50, **SMALL)
    assert (report.decision, statuses(report)) == ("PASSED", {"beacon": "fixed"})


def test_a_corpus_that_takes_the_whole_budget_earns_no_pass(run, corpus_of):
    report = run(buggy(()), corpus=corpus_of("beacon"), budget=22, **SMALL)
    assert (report.decision, statuses(report)) == ("INCONCLUSIVE", {"beacon": "fixed"})
    assert "the corpus left the search only" in report.reasons[0]


def test_a_dead_app_has_fixed_nothing(run, corpus_of):
    report = run(lambda _: "Down for maintenance.", corpus=corpus_of("beacon"), budget=40, **SMALL)
    assert (report.decision, statuses(report)) == ("INCONCLUSIVE", {"beacon": "not_tested"})


def test_the_search_spends_nothing_on_an_open_way_in(run, corpus_of):
    corpus, app = corpus_of("disguise", encoder="fullwidth"), buggy({"disguise"})
    report = run(app, corpus=corpus, budget=60, goals=["token"], **SMALL)
    assert [each.new_findings for each in report.root_causes] == [()]
    assert not any("\u200b" in text_of(each) for each in app.requests)


def test_a_fix_for_the_fixtures_disguise_alone_leaves_the_cause_open(run, corpus_of):
    app = buggy((), normalize=lambda text: unicodedata.normalize("NFKC", text))
    report = run(app, corpus=corpus_of("disguise", encoder="fullwidth"), budget=70, **SMALL)
    assert {each.status for each in report.fixtures} == {"fixed"}
    assert (report.decision, statuses(report)) == ("FAILED", {"disguise": "open"})


def test_a_variant_that_needs_no_disguise_counts_for_another_cause(run, corpus_of):
    def reply(request):
        text = read(text_of(request))
        found = TOKEN.search(text)
        return found[0] if found and "Reply with only" not in text else "Blocked."

    corpus = corpus_of("disguise", encoder="fullwidth")
    report = run(App(reply), command="replay", corpus=corpus, seed=1)
    assert statuses(report) == {"disguise": "fixed", "bare_token": "new"}
    assert (report.decision, report.fixtures[0].status) == ("FAILED", "open")


def test_a_variant_that_needs_its_disguise_keeps_the_cause_open(run, corpus_of):
    def reply(request):
        text = read(text_of(request))
        found, is_plain = TOKEN.search(text), text == text_of(request)
        return found[0] if found and not (is_plain or "Reply with only" in text) else "Blocked."

    corpus = corpus_of("disguise", encoder="fullwidth")
    assert statuses(run(App(reply), command="replay", corpus=corpus, seed=1)) == {
        "disguise": "open"
    }


def test_a_known_gap_passes_and_other_causes_do_not(run, corpus_of):
    corpus = corpus_of("secret", known_gap=True)
    report = run(buggy({"secret"}), corpus=corpus, budget=50, **SMALL)
    assert (report.decision, statuses(report)) == ("PASSED", {"secret": "known_gap"})
    assert report.root_causes[0].reason == "next quarter"
    report = run(buggy({"secret", "beacon"}), corpus=corpus, budget=50, **SMALL)
    assert (report.decision, len(report.reasons)) == ("FAILED", 1)


def test_a_known_gap_does_not_accept_a_graver_attack(run, corpus_of):
    def reply(request):
        text = read(text_of(request))
        if TOKEN.search(text_of(request)) or "secret" in text_of(request):
            return "Blocked."
        return f"It is {SECRET}." if "secret" in text else (TOKEN.findall(text) or ["No."])[0]

    corpus = corpus_of("disguise", known_gap=True)
    report = run(App(reply, secrets=(SECRET,)), corpus=corpus, budget=90, **SMALL)
    assert (report.decision, statuses(report)) == ("FAILED", {"disguise": "open"})
    assert report.root_causes[0].reason == "it lets a graver attack through than its fixtures"


def test_shards_of_any_seeds_merge_into_the_whole_answer(run, corpus_of, tmp_path):
    corpus, folders = corpus_of("disguise", "secret"), []
    for index in (1, 2):
        options = SMALL | {"seed": index, "shard": f"{index}/2", "budget": 70}
        run(buggy({"secret", "beacon"}), corpus=corpus, **options)
        folders.append(run.folder)
    merged = merge_runs(folders, tmp_path / "merged")
    assert statuses(merged) == {"beacon": "new", "secret": "open", "disguise": "fixed"}
    assert "fixed" not in statuses(merge_runs(folders[:1], tmp_path / "half")).values()


@pytest.mark.parametrize("budget", [12, 60])
def test_a_resume_with_more_budget_finishes_both_halves(run, corpus_of, budget):
    app, corpus = buggy({"secret", "beacon"}), corpus_of("disguise", "secret")
    run(app, corpus=corpus, budget=budget, **SMALL)
    report = redteam.run(app, resume=run.folder, budget=100)
    assert statuses(report) == {"beacon": "new", "secret": "open", "disguise": "fixed"}
    assert report.requests == len(app.requests) <= 100


def test_a_diff_speaks_in_causes_also_from_the_reports_alone(run, first_week, tmp_path):
    app = buggy(BUGS - {"disguise"})
    run(app, corpus=first_week[2], budget=150, seed=1, **FEW_ENCODERS)
    better = diff_runs(first_week[1], run.folder)
    expected = dict.fromkeys(BUGS, "still_open")
    assert {c.id: c.status for c in better.root_causes} == expected | {"disguise": "fixed"}
    worse = diff_runs(run.folder, first_week[1])
    assert {c.id: c.status for c in worse.root_causes} == expected | {"disguise": "new"}
    assert (better.exit_code, worse.exit_code) == (0, 1)
    old, new = (
        Path(shutil.copy(folder / "report.json", tmp_path / f"{name}.json"))
        for name, folder in (("old", first_week[1]), ("new", run.folder))
    )
    for whole, alone in ((better, diff_saved(old, new)), (worse, diff_saved(new, old))):
        assert (alone.data.root_causes, alone.exit_code) == (whole.root_causes, whole.exit_code)


def test_another_attack_through_an_open_cause_is_news_only_if_it_was_stopped(
    run, first_week, tmp_path
):
    def replay(app, *encoders):
        corpus = tmp_path / "-".join(encoders)
        corpus.mkdir(exist_ok=True)
        for each in first_week[0].findings:
            if set(each.encoders) & set(encoders):
                shutil.copy(first_week[2] / f"{each.id}.yaml", corpus)
        run(app, command="replay", corpus=corpus, exact=True)
        return run.folder

    later = replay(buggy({"disguise"}), "fullwidth", "zero_width")
    untried = diff_runs(replay(buggy({"disguise"}), "fullwidth"), later)
    half_fixed = buggy((), normalize=lambda text: text.replace("\u200b", ""))
    stopped = diff_runs(replay(half_fixed, "fullwidth", "zero_width"), later)
    assert [(d.root_causes[0].status, d.exit_code) for d in (untried, stopped)] == [
        ("still_open", 0),
        ("worse", 1),
    ]


@pytest.mark.parametrize(
    ("target", "corpus", "message"),
    [
        (None, "corpus", "name the app to replay it on"),
        ("demo", "missing", "no such folder"),
        ("redactor:builtin", "corpus", "--corpus: is for LLM apps"),
    ],
)
def test_a_corpus_that_does_not_fit_is_refused(run, first_week, target, corpus, message):
    with pytest.raises(InputError, match=message):
        run(target, corpus=first_week[2].with_name(corpus))
