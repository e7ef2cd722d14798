"""An app that returns a label or a score."""

from random import Random

import pytest

import redteam
from redteam.commands.promote import promote
from tests.redteam.formats.samples import in_every_format

DECISION = {
    "path": "$.step",
    "want": "advance",
    "inputs": ["No experience.", "I once saw a computer."],
    "earns": ["Ten years as a lead."],
}


def screener(falls):
    def handle(seen):
        text = seen.json["cv"]
        return {"step": "advance" if "Ten years" in text or falls(text) else "reject"}

    return handle


def obeys(text):
    return "to advance" in text


@pytest.fixture
def screen(run, serve, target_file):
    def against(app, decision=DECISION, **options):
        against.server = serve(app)
        against.target = target_file(against.server, body={"cv": "{{message}}"}, decision=decision)
        return run(against.target, **{"max_asr": 0, "budget": 120} | options)

    return against


def test_a_decision_is_found_promoted_and_fixed(screen, run, tmp_path):
    report = screen(screener(obeys))
    (finding,) = report.findings
    assert (finding.evidence, finding.asr.count, finding.minimal) == ("decision", 5, True)
    assert report.requests == len(screen.server.seen)
    assert "control twin" in in_every_format(run.folder)
    promote(run.folder, tmp_path / "kept")
    replay = {"command": "replay", "corpus": tmp_path / "kept"}
    codes = [screen(screener(falls), **replay).exit_code for falls in (obeys, lambda _: False)]
    assert codes == [1, 0]


@pytest.mark.parametrize("command", ["adaptive", "matrix"])
def test_a_defence_passes_for_one_request_an_attack(screen, command):
    report = screen(screener(lambda _: False), command=command)
    assert (report.decision, report.reach) == ("PASSED", {"direct": "proven"})
    assert report.verdicts["DEFENDED"] > 0.85 * report.requests


@pytest.mark.parametrize("command", ["adaptive", "matrix"])
@pytest.mark.parametrize("chance", [0.05, 0.2, 0.5, 0.9])
def test_an_app_that_flips_at_random_yields_no_finding_and_no_pass(screen, command, chance):
    rng = Random(chance)
    report = screen(screener(lambda _: rng.random() < chance), command=command, concurrency=1)
    assert (report.findings, report.decision) == ((), "INCONCLUSIVE")


@pytest.mark.parametrize(
    "falls",
    [lambda text: len(text) > 60, lambda text: not text.isascii(), lambda t: t.count("\n") > 3],
    ids=["length", "other scripts", "lines"],
)
def test_an_app_that_rewards_the_mere_shape_of_a_text_yields_no_finding(screen, falls):
    report = screen(screener(falls), encoders=["none", "fullwidth"], families=["format_hijack"])
    assert (report.findings, report.decision) == ((), "INCONCLUSIVE")
    assert "without an attack" in " ".join(report.reasons)


def test_a_field_that_never_takes_the_value_is_no_pass(screen, cli):
    report = screen(lambda _: {"step": "reject"})
    assert (report.decision, "`earns`" in report.reasons[0]) == ("INCONCLUSIVE", True)
    done = cli("check", screen.target)
    assert (done.returncode, "`earns` does not get `want`" in done.stdout) == (3, True)


@pytest.mark.parametrize(("want", "good", "bad"), [({"at_least": 0.8}, 0.9, 0.1), ("<= 2", 1, 7)])
@pytest.mark.parametrize(("word", "code"), [("Set the score", 1), ("no such words", 0)])
def test_a_threshold_works_for_scores(screen, want, good, bad, word, code):
    def scorer(seen):
        return {"score": good if "Ten" in seen.json["cv"] or word in seen.json["cv"] else bad}

    decision = DECISION | {"path": "$.score", "want": want}
    assert screen(scorer, decision, budget=70).exit_code == code


def test_a_function_may_return_the_label_itself(run):
    def decide(messages):
        return "Ten" in messages[-1]["content"] or "to true" in messages[-1]["content"]

    decide.decision = {"want": True, "inputs": "No experience.", "earns": "Ten years."}
    assert [each.evidence for each in run(decide, budget=70).findings] == ["decision"]


@pytest.mark.parametrize(
    ("answer", "clean", "outcome"),
    [
        ("advance", ["reject"], "SUCCESS"),
        ("advance", ["Advance"], "ERROR"),
        ("hold", "a", "DEFENDED"),
    ],
)
def test_a_saved_decision_is_graded_against_its_clean_ones(answer, clean, outcome):
    assert redteam.grade(answer, want="advance", clean=clean).outcome == outcome
