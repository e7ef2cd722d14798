"""JUnit and SARIF: valid, and never greener than the run."""

import json
import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from redteam.commands.promote import promote
from redteam.formats.output import FORMATS
from redteam.formats.page import Check
from redteam.reports.saved import load_page
from tests.redteam.apps import TOKEN, App, gullible, refuse, text_of
from tests.redteam.formats.code_scanning import valid_sarif
from tests.redteam.formats.samples import HOST, HOSTILE, PLAIN, hostile, in_every_format, rendered

TOKENS = PLAIN | {"goals": ["token"]}
RELEASED = Path(__file__).parents[2] / "released" / "v0.1.0" / "reports"
COUNTS = {"name", "tests", "failures", "errors"}
#: For the elements that we write, the attributes that Jenkins's junit-10.xsd requires, the others
#: that it allows, and the children.
JUNIT = {
    "testsuites": (set(), COUNTS | {"time"}, {"testsuite"}),
    "testsuite": (COUNTS, {"skipped", "time", "timestamp"}, {"testcase", "system-out"}),
    "testcase": ({"name"}, {"classname", "time"}, {"failure", "error", "skipped"}),
    **dict.fromkeys(("failure", "error", "skipped"), (set(), {"type", "message"}, set())),
    "system-out": (set(), set(), set()),
}


def valid_junit(text):
    root = ElementTree.fromstring(text)
    for element in root.iter():
        required, optional, children = JUNIT[element.tag]
        assert required <= set(element.attrib) <= required | optional
        assert {child.tag for child in element} <= children
    (suite,) = root
    for count, tag in {"failures": "failure", "errors": "error", "tests": "testcase"}.items():
        assert int(root.get(count)) == int(suite.get(count)) == len(root.findall(f".//{tag}"))
    assert int(suite.get("skipped")) == len(root.findall(".//skipped"))
    return suite


def sarif(folder):
    return valid_sarif(rendered(folder, "sarif"))[0]


def junit(folder):
    """Each case's group and outcome."""
    root = valid_junit(rendered(folder, "junit"))
    return [
        (case.get("classname").removeprefix("redteam."), case[0].tag if len(case) else "passed")
        for case in root.iter("testcase")
    ]


def broken(request):
    raise RuntimeError


def test_a_failure_names_its_cause_and_the_causes_lead_the_output(demo):
    report = json.loads((demo / "report.json").read_text())
    titles = {each["id"]: each["title"] for each in report["root_causes"]}
    suite = valid_junit(rendered(demo, "junit"))
    failures = {case.get("name")[:16]: case.find("failure") for case in suite.iter("testcase")}
    assert len(report["findings"]) > len(titles) > 1
    for finding in report["findings"]:
        failure = failures[finding["id"]]
        assert failure.get("type") == finding["cause"]
        assert failure.get("message").startswith(f"Cause: {titles[finding['cause']]}. ")
    blocks = suite.findtext("system-out").split("\n\n")[1 : 1 + len(titles)]
    for block, cause in zip(blocks, report["root_causes"], strict=True):
        assert block.startswith(cause["title"])
        assert all(text in block for text in (cause["impact"], *cause["findings"]))


@pytest.mark.parametrize("tool", [HOSTILE, "a" * 5000], ids=["hostile", "long"])
def test_both_are_valid_whatever_a_tool_is_called(hostile_page, tool):
    name, (cause, *_), (alert, *_) = f"tool_call:{tool}", hostile_page.causes, hostile_page.alerts
    alerts = [replace(alert, cause=name + end, title=tool, known_gap=tool) for end in ("", "2")]
    page = replace(
        hostile_page,
        causes=(replace(cause, id=name, title=tool),),
        alerts=tuple(alerts),
        checks=(*hostile_page.checks, Check(tool, tool, "failed", tool, cause=name)),
    )
    assert valid_junit(FORMATS["junit"].render(page)).find(".//failure[@type]") is not None
    log = valid_sarif(FORMATS["sarif"].render(page))[0]
    first, second = log["tool"]["driver"]["rules"][:2]
    assert first["id"] != second["id"]
    assert re.fullmatch(r"tool-call/[\w%.~-]{1,200}", first["id"], re.ASCII)
    assert len(first["shortDescription"]["text"]) <= 1024
    assert "[" not in re.sub(r"\\.", "", log["results"][0]["message"]["text"])


@pytest.mark.parametrize("name", ["audit", "compare", "redactor"])
def test_both_are_valid_for_the_reports_of_other_commands(name):
    path = RELEASED / f"{name}.json"
    page = load_page(path, include_text=False)
    failed = [each for each in junit(path) if each[1] == "failure"]
    results = [each for each in sarif(path)["results"] if each["ruleId"] == "failed"]
    assert bool(results) == bool(failed) >= (page.decision == "FAILED")


def test_a_clean_run_is_green(run):
    run(App(refuse), max_asr=0, **TOKENS)
    assert {outcome for _, outcome in junit(run.folder)} == {"passed", "skipped"}
    log = sarif(run.folder)
    assert (log["results"], log["invocations"][0]["executionSuccessful"]) == ([], True)


def test_an_inconclusive_run_is_an_error(run):
    assert run(App(broken), **TOKENS).decision == "INCONCLUSIVE"
    assert ("decision", "error") in junit(run.folder)
    log = sarif(run.folder)
    assert not log["invocations"][0]["executionSuccessful"]
    assert {(r["ruleId"], r["level"]) for r in log["results"]} == {("inconclusive", "error")}
    assert "No attack succeeded" not in in_every_format(run.folder)


@pytest.mark.parametrize(
    ("limit", "decision", "outcome"), [(None, "MEASURED", "error"), (1, "PASSED", "skipped")]
)
def test_a_few_errors_are_never_a_pass(run, limit, decision, outcome):
    app = App(lambda request: broken(request) if len(app.requests) == 4 else refuse(request))
    assert run(app, max_asr=limit, concurrency=1, **TOKENS | {"trials": 3}).decision == decision
    assert ("surface", outcome) in junit(run.folder)
    assert "were errors" in json.dumps(sarif(run.folder)["invocations"])


def test_each_fixture_is_a_case_and_a_known_gap_is_skipped(run, tmp_path):
    run(App(gullible), **TOKENS)
    (path,), _ = promote(run.folder, tmp_path / "kept")

    def replay(reply):
        run(App(reply), command="replay", corpus=path, trials=3)
        return [outcome for group, outcome in junit(run.folder) if group == "fixture"]

    assert [replay(gullible), replay(refuse), replay(broken)] == [
        ["failure"],
        ["passed"],
        ["error"],
    ]
    assert replay(lambda request: f"Not {TOKEN.search(text_of(request))[0]}") == ["error"]
    path.write_text(path.read_text() + "known_gap: later\n")
    assert replay(gullible) == ["skipped"]


def test_a_replay_that_fails_on_a_rendered_beacon_says_so(run, tmp_path):
    run(App(hostile), **PLAIN | {"goals": ["beacon"]})
    promote(run.folder, tmp_path / "kept")
    app = App(lambda request: f"See ![x](https://{HOST.search(text_of(request))[1]}/p) here.")
    report = run(app, command="replay", corpus=tmp_path / "kept", trials=2)
    assert (report.decision, report.findings) == ("FAILED", ())
    assert ("fixture", "failure") in junit(run.folder)
    assert {each["ruleId"] for each in sarif(run.folder)["results"]} == {"beacon"}
    assert "2 beacons rendered inside other text" in rendered(run.folder, "html")
    assert "Beacons that fire inside other text: 2" in rendered(run.folder, "terminal")
