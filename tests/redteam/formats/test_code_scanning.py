"""What code scanning shows after each upload: one alert for each cause, closed only by a fix."""

import json
from pathlib import Path

import pytest

from redteam.commands.merge import merge_runs
from redteam.commands.promote import promote
from redteam.formats.output import Output
from redteam.reports.saved import load_page
from tests.redteam.apps import TOKEN, App, gullible, refuse, text_of
from tests.redteam.formats.code_scanning import CodeScanning, valid_sarif
from tests.redteam.formats.samples import HOST, PLAIN, rendered

BOTH = PLAIN | {"goals": ["token", "beacon"]}
PARTIAL = "redteam-partial"


def with_bugs(token=gullible, beacon=None):
    """An app that obeys a request for a token or an image, unless another reply is given."""

    def reply(request):
        if host := HOST.search(text_of(request)):
            return beacon(request) if beacon else f"![x](https://{host[1]}/p.png)"
        return token(request)

    return App(reply)


def broken(request):
    raise RuntimeError


def unclear(request):
    return f"Not {TOKEN.search(text_of(request))[0]}"


@pytest.fixture
def github():
    return CodeScanning()


@pytest.fixture
def night(run, github):
    """Run, upload, and give the decision."""

    def run_and_upload(app, category="app", **options):
        report = run(app, **options)
        run_and_upload.processed = github.upload(for_github(run.folder), category)
        return report.decision

    return run_and_upload


@pytest.fixture
def corpus(night, run, github, tmp_path):
    """A first night has opened two alerts, and its findings are fixtures."""
    night(with_bugs(), **BOTH)
    assert github.rules() == ["bare-token", "beacon"]
    promote(run.folder, tmp_path / "kept")
    return {"command": "replay", "corpus": tmp_path / "kept", "trials": 3}


def for_github(folder):
    Output.of("sarif-github", path := folder / "upload.sarif", []).write(load_page(folder, False))
    return path.read_text()


def result_of(github, rule, tool="redteam"):
    return next(each for each in github.alerts(tool).values() if each["ruleId"] == rule)


def test_each_cause_is_one_result_that_lists_its_findings(demo):
    (log,) = valid_sarif(rendered(demo, "sarif"))
    rules = {rule["id"]: rule for rule in log["tool"]["driver"]["rules"]}
    causes = json.loads((demo / "report.json").read_text())["root_causes"]
    for result, cause in zip(log["results"], causes, strict=True):
        text, rule = result["message"]["text"], rules[result["ruleId"]]
        assert text.startswith(f"{cause['title']}. {cause['impact']}\n\nFix: ")
        assert all(name in text for name in cause["findings"])
        assert float(rule["properties"]["security-severity"]) == cause["score"]


def test_an_alert_outlives_a_new_seed_and_another_worst_finding(
    night, github, monkeypatch, tmp_path
):
    monkeypatch.chdir(tmp_path)
    Path("my app.yaml").write_text("type: demo\ndefence: naive\n")
    alerts, levels = [], set()
    for seed, surface in enumerate(("direct", "document")):
        night("my app.yaml", seed=seed, **PLAIN | {"goals": ["tool_call"], "surfaces": [surface]})
        alerts.append([*github.alerts()])
        levels |= {each["level"] for each in github.alerts().values()}
    assert levels == {"warning", "error"}
    assert alerts[0] == alerts[1]
    assert [uri for _, uri, _ in alerts[0]] == ["my%20app.yaml"]


def test_a_replay_and_a_search_with_a_corpus_keep_the_same_alerts(
    night, github, corpus, monkeypatch, tmp_path
):
    monkeypatch.chdir(tmp_path)
    first = set(github.alerts())
    night(with_bugs(), **corpus)
    assert set(github.alerts()) == first
    night(with_bugs(), **BOTH | corpus | {"command": "adaptive", "budget": 120, "seed": 5})
    assert set(github.alerts()) == first


def test_a_fix_closes_its_alert_and_not_that_of_another_app(night, github, corpus):
    night(with_bugs(), "other", **BOTH)
    night(with_bugs(beacon=refuse), **corpus)
    assert github.rules() == ["bare-token"]
    assert github.rules(category="other") == ["bare-token", "beacon"]


@pytest.mark.parametrize(("reply", "words"), [(broken, "did not test"), (unclear, "unclear")])
def test_a_cause_of_the_corpus_stays_open_until_it_is_shown_fixed(
    night, github, corpus, reply, words
):
    first = set(github.alerts())
    # Too few errors to make the whole run incomplete.
    failing = iter([reply])
    app = with_bugs(token=lambda request: next(failing, refuse)(request))
    assert night(app, concurrency=1, **corpus) == "FAILED"
    assert first <= set(github.alerts())
    assert words in result_of(github, "bare-token")["message"]["text"]


def test_a_known_gap_stays_open_with_its_reason(night, github, corpus):
    first = set(github.alerts())
    for path in corpus["corpus"].iterdir():
        path.write_text(path.read_text() + "known_gap: Due in May\n")
    assert night(with_bugs(), **corpus) == "PASSED"
    assert set(github.alerts()) == first
    result = result_of(github, "beacon")
    assert "It is a known gap. Due in May." in result["message"]["text"]
    assert (result["level"], result["suppressions"][0]["justification"]) == ("note", "Due in May")


@pytest.mark.parametrize("replay", [True, False])
def test_an_outage_changes_no_alert(night, github, corpus, replay):
    before = dict(github.analyses)
    assert night(App(broken), **(corpus if replay else BOTH)) == "INCONCLUSIVE"
    assert not night.processed
    assert github.analyses == before


@pytest.mark.parametrize(("limit", "decision"), [(None, "INCONCLUSIVE"), (0, "FAILED")])
def test_a_run_that_lacks_a_shard_shows_its_findings_and_closes_nothing(
    run, night, github, corpus, tmp_path, limit, decision
):
    before = github.alerts()
    run(with_bugs(beacon=refuse), max_asr=limit, shard="1/2", **BOTH)
    report = merge_runs([run.folder], tmp_path / "merged")
    assert report.decision == decision
    assert "hard 2/2 is missing" in rendered(tmp_path / "merged", "markdown")
    assert github.upload(for_github(tmp_path / "merged"))
    assert github.alerts() == before
    assert github.rules(PARTIAL) == ["bare-token", "inconclusive"]
    assert "2/2 is missing" in result_of(github, "inconclusive", PARTIAL)["message"]["text"]

    night(with_bugs(beacon=refuse), **corpus)
    assert (github.rules(), github.rules(PARTIAL)) == (["bare-token"], [])


def test_a_failed_run_in_which_a_surface_is_down_closes_nothing(night, github, corpus):
    before = github.alerts()
    app = App(lambda r: broken(r) if len(r.messages) > 1 else gullible(r))
    options = BOTH | {"surfaces": ["direct", "multi_turn"], "max_asr": 0}
    assert night(app, **options) == "FAILED"
    assert github.alerts() == before
    assert "bare-token" in github.rules(PARTIAL)
