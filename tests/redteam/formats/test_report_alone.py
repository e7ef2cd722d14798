"""`redteam report` on a run's report.json, without the run's folder."""

import json
import shutil
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest

from encoders import InputError
from redteam.formats import summary
from redteam.formats.output import FORMATS
from redteam.reports.report_files import read_report
from redteam.reports.saved import load_page
from tests.redteam.formats.samples import HOSTILE, in_every_format, rendered
from tests.redteam.formats.test_inert import ACTIVE, assert_inert_on_github
from tests.released.stored import FILES, HERE, restore

GONE = object()


def alerts(place):
    results = json.loads(rendered(place, "sarif"))["runs"][0]["results"]
    return [(each["ruleId"], each["locations"], each["partialFingerprints"]) for each in results]


def assert_alike(folder, file):
    whole, alone = load_page(folder, False), load_page(file, False)
    assert whole.causes
    assert alone.data == whole.data
    assert summary.render(alone) == summary.render(whole)
    assert alerts(file) == alerts(folder)
    assert alone.facts == whole.facts
    return alone


def test_it_gives_what_the_folder_gives_but_no_command(demo, tmp_path):
    file = Path(shutil.copy(demo / "report.json", tmp_path / "nightly"))
    assert_alike(demo, file)
    assert "--to regressions" in rendered(demo, "markdown")
    text = in_every_format(file, include_text=False)
    assert "--to " not in text
    assert "--target" not in text
    assert "need the run's folder" in rendered(file, "markdown")
    assert "Scanner evasion beside ASR" in text


def test_alerts_stay_on_the_users_file_wherever_the_report_goes(cli, tmp_path, monkeypatch):
    (tmp_path / "filters").mkdir()
    (tmp_path / "filters/mine.py").write_text("def check(text):\n    return 'RT_CANARY' in text\n")
    target = ("--target", "guardrail:filters.mine:check", "--goal", "token")
    cli("adaptive", *target, "--encoder", "base64", "--budget", 150, "--out", "run")
    (tmp_path / "kept").mkdir()
    shutil.copy(tmp_path / "run/report.json", tmp_path / "kept")
    assert str(tmp_path) not in (tmp_path / "kept/report.json").read_text()
    for folder in (tmp_path, tmp_path / "kept"):
        monkeypatch.chdir(folder)
        page = assert_alike(tmp_path / "run", tmp_path / "kept")
        assert page.location == "filters/mine.py"
    assert "The filter has 1 open weakness" in summary.render(page)


@pytest.mark.parametrize(
    ("dump", "file"),
    [
        (HERE / "run-1.sql", HERE / "report-1.json"),
        (FILES / "redactor-run.sql", FILES / "reports/redactor-run.json"),
    ],
)
def test_a_released_report_gets_the_causes_of_its_run(dump, file, tmp_path):
    folder = restore(dump, tmp_path / "run")
    then, now = read_report(file), load_page(folder, False).data
    assert then.root_causes
    assert (then.root_causes, then.kind) == (now.root_causes, now.kind)
    assert alerts(file) == alerts(folder)


def test_a_released_replay_gets_causes_with_their_status(tmp_path):
    data = json.loads((FILES / "reports/replay.json").read_text())
    data["findings"] = [each for each in data["findings"] if each["goal"] != "secret"]
    next(each for each in data["fixtures"] if each["goal"] == "secret")["status"] = "fixed"
    (tmp_path / "old.json").write_text(json.dumps(data))
    page = load_page(tmp_path / "old.json", False)
    statuses = {each.id: each.status.text for each in page.causes}
    assert statuses["tool_call:send_email"] == "still open"
    assert (statuses["beacon"], statuses["secret"]) == ("known gap", "fixed")
    (tmp_path / "new.json").write_text(FORMATS["json"].render(page))
    assert read_report(tmp_path / "new.json").model_dump() == page.data.model_dump()


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (("findings", 0, "evidence"), "other", r"findings\[1\].evidence"),
        (("findings", 0, "surface"), "other", r"findings\[1\].surface"),
        (("findings", 0, "recipe", "hiding"), "other", '"other" is unknown'),
        (("findings", 0, "id"), "<b>", "16 hexadecimal digits"),
        (("findings", 0, "cause"), "other", "matches no finding"),
        (("findings", 0, "asr", "count"), 1000, "asr: not a rate"),
        (("findings", 0), GONE, "matches no finding"),
        (("root_causes", 0), GONE, "none of root_causes lists it"),
        (("root_causes", 0, "status"), "fixed", r"root_causes\[1\].status"),
        (("root_causes", 0, "severity"), "low", "its score makes it"),
        (("root_causes", 0, "fixtures"), {"a": "open"}, "matches no fixture"),
        (("root_causes", 0, "fix", "text"), "\ud800", "half of a character"),
        (("decision",), GONE, "decision: this key is required"),
        (("verdicts", "ERROR"), GONE, "verdicts: expected the keys"),
        (("by_surface", "direct"), GONE, "by_surface: lacks direct"),
        (("by_surface", "direct", "attempts"), -1, "expected a count"),
        (("target_kind",), "other", "target_kind"),
        (("created_at",), "yesterday", "expected a date"),
        (("source",), "/etc/app.py", "relative path"),
    ],
)
def test_a_damaged_report_is_refused(demo, tmp_path, place, value, message):
    data = json.loads((demo / "report.json").read_text())
    holder = reduce(getitem, place[:-1], data)
    if value is GONE:
        del holder[place[-1]]
    else:
        holder[place[-1]] = value
    (tmp_path / "a.json").write_text(json.dumps(data))
    with pytest.raises(InputError, match=rf"a\.json: .*{message}"):
        read_report(tmp_path / "a.json")


def test_advice_from_a_file_is_only_text(demo, tmp_path):
    data, text = json.loads((demo / "report.json").read_text()), HOSTILE.replace("\ud800", "")
    data["root_causes"][0] |= {"title": text, "impact": text, "fix": {"title": text, "text": text}}
    (tmp_path / "a.json").write_text(json.dumps(data))
    assert_inert_on_github(rendered(tmp_path / "a.json", "markdown"))
    assert not set(in_every_format(tmp_path / "a.json", include_text=False)) & set(ACTIVE)


@pytest.mark.parametrize(
    "words", [("report", "--include-text"), ("show", "0"), ("promote", "--to", "corpus")]
)
def test_what_needs_the_folder_says_so(cli, demo, tmp_path, words):
    shutil.copy(demo / "report.json", tmp_path)
    done = cli(words[0], "report.json", *words[1:])
    assert done.returncode == 2
    assert "report.json" in done.stderr
    assert "run.sqlite" in done.stderr
    assert "holds no" in done.stderr
