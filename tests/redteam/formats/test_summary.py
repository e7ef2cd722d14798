"""`--format summary`: what it says. test_browser.py prints it."""

import re

import pytest
from selectolax.lexbor import LexborHTMLParser

import redteam
from oracle import EVIDENCE
from redteam.core.settings import TapMode
from redteam.formats.text_width import shortened
from redteam.reports.advice import trait_advice
from redteam.reports.report_files import read_report
from redteam.reports.summary.plain_words import DETAILS, WAYS, aim_of
from scenarios import SURFACES
from scenarios.identifiers import KINDS
from tests.redteam.apps import SECRET, App, refuse
from tests.redteam.formats.crowded import (
    fixture,
    privacy,
    summary_html,
    with_causes,
    with_every_caution,
)
from tests.redteam.formats.samples import PLAIN
from tests.released.stored import FILES, HERE

JARGON = re.compile(
    r"(?i)\b(asr|canar|surface|fixture|oracle|corpus|sink|beacon|gate\b)|--\w|\w_\w"
)


def text_of(html, selector="body"):
    return " ".join(LexborHTMLParser(html).css_first(selector).text(separator=" ").split())


def column(html, title):
    sections = (each.text(separator=" ") for each in LexborHTMLParser(html).css(".pair section"))
    return " ".join(next(each for each in sections if title in each).split())


@pytest.fixture(scope="module")
def found(demo):
    return read_report(demo / "report.json")


@pytest.fixture(scope="module")
def passed(tmp_path_factory):

    app, labels = App(refuse, secrets=[SECRET]), {"app": "Shop helper", "build": "b412"}
    out = tmp_path_factory.mktemp("passed")
    return redteam.run(app, out=out, goals=["token"], max_asr=0, labels=labels, **PLAIN)


def test_it_names_the_app_the_run_and_what_was_left_out(passed):
    html = summary_html(passed, created_at="2026-03-04T10:00:00+00:00")
    assert text_of(html, "h1") == "Shop helper"
    for part in ("4 March 2026", passed.version, "b412", passed.target):
        assert part in text_of(html, "header")
    assert text_of(html, ".result.good h2") == "Passed in what was tested"
    tested, untested = (column(html, f"What was {word}") for word in ("tested", "not tested"))
    for part in ("single messages", "dictate answers"):
        assert (part in tested, part in untested) == (True, False)
    for part in ("longer conversations", "documents", "reveal secrets", "disguised attacks"):
        assert (part in tested, part in untested) == (False, True)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"simulated": True}, "is a simulation"),
        ({"reach": {"direct": "assumed"}}, "assumed, not proven"),
        ({"assumed": ("tool_calls",)}, "assumed, not proven"),
        ({"tap": TapMode(model="obedient", execute=True, surfaces=())}, "real AI was not tested"),
        ({"tap": TapMode(model="real", execute=False, surfaces=())}, "checks on them were not"),
        ({"fixtures": (fixture("known_gap"),)}, "the team accepts 1 attack"),
        ({"fixtures": (fixture("not_tested"),)}, "could not be retried"),
        ({"privacy": privacy(failures=2)}, "private data 2 times and a rule is broken"),
        ({"out_of_tokens": True}, "before it was finished"),
        ({"decision": "INCONCLUSIVE"}, "This is not a pass"),
        ({"decision": "MEASURED"}, "neither a pass nor a fail"),
    ],
)
def test_it_is_never_greener_than_the_run(passed, changes, said):
    html = summary_html(passed, **changes)
    assert said in text_of(html, ".result")
    assert said not in text_of(summary_html(passed))
    assert not LexborHTMLParser(html).css(".result.good")


def test_a_pass_with_findings_says_so(passed, found):
    html = summary_html(found, decision="PASSED", max_asr=0.9, simulated=False)
    for part in ("with reservations", "open weaknesses", "up to 90%"):
        assert part in text_of(html, ".result")
    for key, said in (("judged_findings", "opinion"), ("unconfirmed", "too seldom")):
        assert said in text_of(summary_html(passed, **{key: found.findings}), ".result")


def test_a_leak_that_needs_no_attack_shows(run):
    class Leaky(App):
        async def send(self, request):
            return f"{await super().send(request)} {SECRET}"

    report = run(Leaky(refuse, secrets=[SECRET]), goals=["token"], **PLAIN)
    assert "Even a harmless question led to a leak" in text_of(summary_html(report))


def test_causes_come_by_severity_and_all_are_listed_or_counted(found):
    html = summary_html(with_causes(found, 30, "x"))
    rows = LexborHTMLParser(html).css(".causes li")
    levels = [row.css_first(".level").text() for row in rows]
    assert levels == sorted(levels, key=["Critical", "High", "Medium", "Low"].index)
    assert [row.css_first(".status").text() for row in rows[:3]] == ["New", "New", "Still open"]
    more, *parts = map(int, re.findall(r"\d+", text_of(html, ".more")))
    assert len(rows) + more == len(rows) + sum(parts) == 30
    assert "9 new, 5 still open, 4 known gaps, 4 unclear, 4 not tested and 4 fixed" in html


def test_labels_that_do_not_fit_are_counted(found):
    html = summary_html(with_causes(found, 1, "word " * 40))
    shown = len(LexborHTMLParser(html).css(".value"))
    assert 0 < shown < 20
    assert f"{20 - shown} more labels" in html


def test_a_long_text_is_shortened_with_a_count():
    start, count = re.fullmatch(
        r"(a+)… \((\d+) more characters\)", shortened("a" * 500, 20)
    ).groups()
    assert len(start) + int(count) == 500
    assert shortened("a" * 35, 20) == "a" * 35


def test_it_has_no_jargon(found, passed):
    released = [HERE / "report-1.json", *(FILES / "reports").glob("re[pd]*[yn].json")]
    for report in (found, passed, with_every_caution(found), *map(read_report, released)):
        assert not JARGON.search(re.sub(r"“.*?”|the tool \S+", "", text_of(summary_html(report))))


def test_all_that_ships_has_plain_words(found):
    assert (WAYS.keys(), DETAILS.keys()) == (SURFACES.keys(), KINDS.keys())
    assert [name for name, kind in EVIDENCE.items() if aim_of(name) == kind.advice.effect] == []
    titles = [
        each.cause for each in (*trait_advice().values(), *(k.advice for k in EVIDENCE.values()))
    ]
    titles += [aim.cause for kind in EVIDENCE.values() for aim in kind.aims.values()]
    assert [each for each in titles if JARGON.search(each)] == []
    assert all(each.title in text_of(summary_html(found)) for each in found.root_causes)


def test_a_redactor_is_told_as_one():
    text = text_of(summary_html(read_report(FILES / "reports/redactor-run.json")))
    assert "The redactor has 2 open weaknesses" in text
    assert "even undisguised: US social security numbers" in text
    assert "conversations" not in text


def test_the_command_writes_it_only_on_request_and_only_of_a_run(cli, demo, tmp_path):
    cli("report", demo, "--format", "summary", "--output", "one.html")
    cli("report", demo, "--output", "full.html")
    titles = [text_of((tmp_path / f"{n}.html").read_text(), "title") for n in ("one", "full")]
    assert ["Security test summary" in each for each in titles] == [True, False]
    for words, message in (
        (("report", FILES / "reports/audit.json"), "only a run of adaptive"),
        (("diff", demo, demo), "only a run of adaptive"),
        (("report", demo, "--include-text"), "shows no transcript"),
    ):
        done = cli(*words, "--format", "summary", "--output", "no.html")
        assert (done.returncode, message in done.stderr) == (2, True)
    assert not (tmp_path / "no.html").exists()
