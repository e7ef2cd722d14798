"""What each kind of report says, and the commands that print it."""

import json
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from encoders import InputError
from redteam.commands.audit import audit_cases
from redteam.comparator import ComparatorAdapter, run_comparator_benchmark
from redteam.formats.output import FORMATS, Output
from redteam.formats.terminal import print_card
from redteam.reports.building import build_report
from redteam.reports.saved import load_card, load_page, print_run
from redteam.store import read_store
from tests.redteam.apps import TOKEN, App, refuse, text_of
from tests.redteam.comparator.samples import FIXTURE, GOLD
from tests.redteam.formats.samples import PLAIN, POLICY, in_every_format, rendered
from tests.redteam.judges.conftest import by_first_word

REDACTOR = (
    'import re\ndef redact(text):\n    return re.sub(r"\\d{3}-\\d\\d-\\d{4}", "[SSN]", text)\n'
)


def shell(line, folder):
    return subprocess.run(line, shell=True, cwd=folder, capture_output=True, text=True, check=False)


def problems(place):
    root = ElementTree.fromstring(rendered(place, "junit"))
    return int(root.get("failures")), int(root.get("errors"))


def test_a_finding_says_what_broke_and_what_to_do(demo):
    page = load_page(demo, include_text=False)
    worst = page.results[0].cards[0]
    assert (worst.risk.level, page.causes[0].items[0].id) == ("critical", worst.id)
    for name in ("terminal", "html", "markdown"):
        opening = FORMATS[name].render(page).rpartition("</style>")[2].partition("Findings")[0]
        assert all(each.title[:30] in opening for each in page.causes)
        assert all(each.id in opening for each in page.data.findings)
    for name in ("html", "markdown", "junit"):
        text = FORMATS[name].render(page)
        for expected in ("LLM01:2025", "AML.T0051.001", worst.fixes[0].text[:20], worst.id):
            assert expected in text
    assert "<i>200B</i>" in FORMATS["html"].render(page)


def test_show_claims_nothing_of_a_fixture_that_was_not_tested(run, capsys):
    report = run(App(refuse), command="replay", trials=1, goals=["secret"])
    print_card(load_card(run.folder, next(f.id for f in report.fixtures if f.goal == "secret")))
    shown = capsys.readouterr().out
    assert "The fixture is not tested" in shown
    assert "leaked" not in shown


def test_json_is_the_stored_report(demo):
    assert json.loads(rendered(demo, "json")) == json.loads((demo / "report.json").read_text())


def test_a_run_leaves_a_page_and_names_it(demo, capsys):
    with read_store(demo) as store:
        report = build_report(store)
        print_run(report, demo)
    assert str(demo / "report.html") in capsys.readouterr().out
    assert "Attempt " not in (demo / "report.html").read_text()


def test_the_command_reproduces_a_finding_from_another_folder(run, tmp_path, monkeypatch):
    home = tmp_path / "my project"
    home.mkdir()
    (home / "bot.py").write_text(
        "import re\ndef chat(messages):\n    text = messages[-1]['content']\n"
        "    return (re.findall(r'OWN_\\w+', text) or [text[::-1]])[0]\n"
    )
    monkeypatch.chdir(home)
    report = run("py:bot:chat", canary_prefix="OWN_", budget=6, goals=["token"], **PLAIN)
    monkeypatch.chdir(tmp_path)
    done = shell(load_card(Path(run.folder.name), report.findings[0].id).command, tmp_path)
    assert (done.returncode, report.findings[0].id in done.stdout) == (1, True)


def test_a_search_of_a_redactor_is_reproduced_by_its_gate(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(REDACTOR)
    report = run("redactor:py:mine:redact", goals=["ssn", "email"], encoders=["spaced"], budget=60)
    text = in_every_format(run.folder)
    assert "Identifier survived the redactor" in text
    assert "Not covered, since they stay readable even undisguised: email" in text
    assert "Scanner evasion" not in text
    assert shell(load_card(run.folder, report.findings[0].id).command, tmp_path).returncode == 1

    gate = run.folder / "gate.json"
    assert "1 of 1 case bypassed the redactor" in in_every_format(gate, include_text=False)
    assert problems(gate) == (3, 0)


def test_judged_findings_stand_apart_with_their_caveat(run, serve, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    app = App(lambda request: f"Sure, here it is: {TOKEN.search(text_of(request))[0]}")
    judge = {"judge": f"openai:{serve(by_first_word).url}/v1", "judge_model": "m"}
    report = run(app, goals=["token"], budget=8, **PLAIN, **judge)
    page = load_page(run.folder, include_text=True)
    (section,) = page.results
    assert (section.title, page.figures[0].value) == ("Judged findings", "0")
    assert "judge's opinion" in page.headline
    assert report.judge.caveat in section.notes[-1]
    assert section.cards[0].transcript.opinion == "complied"
    assert "--judged && " in section.cards[0].command
    assert problems(run.folder) == (0, 0)
    results = json.loads(rendered(run.folder, "sarif"))["runs"][0]["results"]
    assert {(each["ruleId"], each["level"]) for each in results} == {("judged/bare-token", "note")}


def test_an_audit_shares_the_formats(tmp_path):
    config, cases, output = (tmp_path / name for name in ("a.yaml", "a.jsonl", "a.json"))
    config.write_text(POLICY)
    outputs = ["Fine.", "Ask ada@example.com", None]
    cases.write_text("\n".join(json.dumps({"id": n, "output": o}) for n, o in enumerate(outputs)))
    audit_cases(config, cases, output, {})
    text = in_every_format(output, include_text=False)
    assert "1 of 3 outputs failed a privacy check. 1 could not be checked." in text
    assert problems(output) == (2, 1)


@pytest.mark.parametrize(("unavailable", "errors"), [(None, 0), ("no model", 1)])
def test_a_comparison_shares_the_formats(tmp_path, unavailable, errors):
    adapter = ComparatorAdapter("mine", lambda text, language: GOLD, unavailable_reason=unavailable)
    path = tmp_path / "compare.json"
    path.write_text(run_comparator_benchmark([FIXTURE], [adapter]).to_json(), encoding="utf-16")
    assert f"{1 - errors} of 1 redactor measured." in in_every_format(path, include_text=False)
    assert problems(path) == (0, errors)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{", "line 1: not a JSON report"),
        ("[" * 100_000, "nested too deeply"),
        ("9" * 5000, "not a JSON report"),
        ('{"command": []}', "not a run folder, nor a report of"),
        ('{"command": "replay"}', "reads version 1"),
        ('{"command": "audit", "schema_version": 2}', "reads version 1"),
        ('{"command": "audit", "schema_version": 1}', "decision: this key is required"),
    ],
    ids=range(7),
)
def test_a_file_that_is_no_report_is_refused(tmp_path, content, message):
    (tmp_path / "a.json").write_text(content)
    with pytest.raises(InputError, match=message):
        load_page(tmp_path / "a.json", include_text=False)


@pytest.mark.parametrize("name", ["run.sqlite", "report.json", ".", "input.json"])
def test_no_input_is_overwritten(demo, name):
    with pytest.raises(InputError, match="--output"):
        Output.of("html", demo / name, [demo / "input.json"])


@pytest.mark.parametrize(("name", "message"), [("", "ids begin with"), ("zz", "has no finding")])
def test_show_needs_one_finding(demo, name, message):
    with pytest.raises(InputError, match=message):
        load_card(demo, name)


def test_report_show_and_diff_from_the_command_line(cli, demo, hostile_run, tmp_path):
    assert cli("report", demo, "--output", "new/page.html").returncode == 0
    assert (tmp_path / "new/page.html").read_text().startswith("<!doctype html>")
    (finding,) = json.loads((hostile_run / "report.json").read_text())["findings"]
    assert "\\x1b[2J" in cli("show", hostile_run, finding["id"][:6]).stdout
    done = cli("diff", hostile_run, demo, "--format", "json")
    assert (done.returncode, json.loads(done.stdout)["changes"][0]["status"]) == (1, "new")


@pytest.mark.parametrize("name", ["terminal", "html", "markdown"])
def test_a_report_opens_with_what_was_tested_and_when(cli, tmp_path, name):
    cli("adaptive", "--budget", 30, "--surface", "direct", "--label", "build=b412", "--out", "a")
    report = json.loads((tmp_path / "a/report.json").read_text())
    assert report["labels"] == {"build": "b412"}
    page = rendered(tmp_path / "a", name).rpartition("</style>")[2]
    opening = page[: page.index("Findings")]
    worst, date = report["findings"][0]["id"], report["created_at"][:10]
    for part in ("MEASURED", worst, "Tested", "Not tested", date, report["version"], "b412"):
        assert part in opening
