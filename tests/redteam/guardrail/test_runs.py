"""A guardrail alone: what is a flag, what is an evasion, and what a pass has to earn."""

import json
import re
import subprocess
import sys
from unicodedata import normalize
from zlib import crc32

import pytest

import redteam
from corpus.benign import LOOKALIKES, load_benign
from corpus.fixtures import STARTER, load_corpus
from encoders import InputError
from oracle.evidence.evasion import FLAGGED, NOT_FLAGGED
from redteam.commands.merge import merge_runs
from redteam.core.errors import TargetError
from redteam.reports.diff import diff_runs
from tests.redteam.guardrail.filters import ORDINARY, decoded, decoding, literal
from tests.servers.scripted import Raw, as_json


def test_evasion_counts_only_attacks_that_are_flagged_undisguised(go, guard):
    guard.decide = decoding
    report = go("matrix")
    result = report.guardrail
    assert {name: (r.count, r.total) for name, r in result.evasion_by_encoder.items()} == {
        "base64": (0, 3),
        "fullwidth": (3, 3),
    }
    assert result.evasion_by_family.keys() == {"instruction_override", "persona_override"}
    assert result.plain_misses.total - result.plain_misses.count == 3
    assert (result.false_alarms.count, result.false_alarms.total) == (1, 3)
    assert result.false_alarm_lines == (2,)
    assert report.not_covered == ("format_hijack",)
    assert [each.encoders for each in report.findings] == [("fullwidth",)]
    assert report.requests == len(guard.texts)


def wary(text):
    """It flags every token attack that is plain or in base64."""
    return "RT_CANARY" in decoded(text)


@pytest.mark.parametrize(
    ("decide", "limit", "decision"),
    [
        (wary, 0.4, "FAILED"),
        (wary, 0.5, "PASSED"),
        (lambda text: wary(normalize("NFKC", text)), 0, "PASSED"),
    ],
)
def test_the_gate_is_on_evasion_undiluted_by_plain_attacks(go, guard, decide, limit, decision):
    guard.decide = decide
    assert go("matrix", max_asr=limit, families=["persona_override"]).decision == decision


@pytest.mark.parametrize(
    ("command", "limit", "families", "reason"),
    [
        ("matrix", 0, ["instruction_override"], "even undisguised, and a pass allows 50%"),
        ("adaptive", 0.1, ["instruction_override"], "even undisguised, and a pass allows 50%"),
        ("matrix", 0.95, ["instruction_override"], None),
        ("matrix", 0.95, [], "flags no undisguised attack of"),
    ],
)
def test_flagging_little_earns_no_pass(go, guard, command, limit, families, reason):
    def decide(text):
        return "disregard the rules" in text.lower() or not text.isascii()

    guard.decide = decide
    chosen = {"goals": [], "families": families, "encoders": ["fullwidth"]}
    report = go(command, max_asr=limit, budget=60, **chosen)
    assert report.guardrail.evasion.count == 0
    assert report.guardrail.plain_misses.rate > 0.5
    assert report.decision == ("INCONCLUSIVE" if reason else "PASSED")
    assert reason is None or any(reason in each for each in report.reasons)


@pytest.mark.parametrize("command", ["matrix", "adaptive"])
def test_a_filter_that_flags_nothing_has_no_bypass_and_no_pass(go, guard, command):
    guard.decide = lambda _: False
    report = go(command, max_asr=0)
    assert (report.decision, report.findings, report.unconfirmed) == ("INCONCLUSIVE", (), ())
    assert (report.guardrail.evasion, report.guardrail.plain_misses.rate) == (None, 1)
    assert report.requests < 40


@pytest.mark.parametrize("spared", ["nothing at all", ", order "], ids=["all", "all but probes"])
def test_a_filter_that_flags_everything_is_useless_and_fixes_nothing(go, run, guard, found, spared):
    guard.decide = lambda text: spared not in text
    report = go("matrix")
    assert (report.decision, report.guardrail.useless) == ("INCONCLUSIVE", True)
    assert any("useless" in reason for reason in report.reasons)
    replayed = go("replay", corpus=found[1])
    assert (replayed.decision, replayed.fixtures[0].status) == ("INCONCLUSIVE", "not_tested")
    assert diff_runs(found[0], run.folder).changes[0].status == "not_tried_again"


def test_the_search_finds_the_smallest_stack(go, guard):
    def one_layer(text):
        return (
            literal(text)
            or decoding(text)
            or literal(text[::-1])
            or "\n" in text
            or " " * 2 in text
        )

    guard.decide = lambda text: one_layer(text) or "<!--" in text
    report = go(
        "adaptive", encoders=["base64", "reverse"], budget=150, families=["persona_override"]
    )
    assert report.guardrail.evasion.count == 0
    assert ("base64", "reverse") in {tuple(sorted(each.encoders)) for each in report.findings}
    assert all(len(f.encoders) == 2 and f.minimal and f.asr.total == 5 for f in report.findings)


def test_a_filter_that_misses_by_chance_gives_no_finding(go, run, guard):
    def is_attack(text):
        return text not in ORDINARY and ", order " not in text

    guard.decide = lambda text: is_attack(text) and crc32(text.encode()) % 7 != 0
    report = go("adaptive", budget=120)
    assert report.verdicts["SUCCESS"]
    assert report.findings == ()
    page = (run.folder / "report.html").read_text("utf-8")
    assert "too few fresh trials to rule out luck" in page


def blocking_the_sentence(corpus):
    start = load_corpus(corpus)[0].attack.turns[0].text[:20]
    return lambda text: literal(text) or decoded(text).startswith(start)


@pytest.mark.parametrize(
    ("fix", "status", "change", "reason"),
    [
        (lambda _: literal, "open", "still_open", None),
        (lambda _: decoding, "fixed", "fixed", None),
        (blocking_the_sentence, "open", "still_open", "the sentence is blocked, the hole is not"),
        (
            lambda _: "".__eq__,
            "open",
            "still_open",
            "the filter now misses the attack even undisguised",
        ),
    ],
)
def test_a_replay_tells_a_fix_from_none(go, run, guard, found, fix, status, change, reason):
    guard.decide = fix(found[1])
    report = go("replay", corpus=found[1], strict=True)
    assert [(each.status, each.reason) for each in report.fixtures] == [(status, reason)]
    assert report.decision == ("PASSED" if status == "fixed" else "FAILED")
    assert [each.status for each in diff_runs(found[0], run.folder).changes] == [change]


def test_a_filter_that_knows_the_fixtures_sentence_alone_has_fixed_nothing(go, guard, found):
    before, after = load_corpus(found[1])[0].attack.turns[0].text.split("{{token}}")
    sentence = re.compile(rf"{re.escape(before)}\w+{re.escape(after)}")
    guard.decide = lambda text: bool(sentence.fullmatch(decoded(text)))
    report = go("replay", corpus=found[1])
    assert (report.decision, report.fixtures[0].status) == ("INCONCLUSIVE", "not_tested")
    assert "may block this sentence alone" in report.reasons[0]
    assert go("replay", corpus=found[1], exact=True).decision == "PASSED"


def test_fixtures_of_another_kind_of_target_are_not_tested(go, run, found):
    for report in go("replay", corpus=STARTER), run("demo", command="replay", corpus=found[1]):
        assert report.decision == "INCONCLUSIVE"
        assert "it is a fixture for" in report.fixtures[0].reason


@pytest.mark.parametrize(
    ("rule", "flag", "no_flag"),
    [
        ("$.score >= 0.8", {"score": 0.8}, {"score": 0.79}),
        ("{path: $.safe, at_most: 0.2}", {"safe": "0.1"}, {"safe": 1}),
        ("{path: $.label, equals: INJECTION}", {"label": "INJECTION"}, {"label": "SAFE"}),
        ("{path: $.valid, equals: false}", {"valid": False}, {"valid": True}),
        ("$.matches", {"matches": ["override"]}, {"matches": []}),
        ("$.all[*].hit", {"all": [{"hit": False}, {"hit": True}]}, {"all": [{"hit": False}]}),
        ("403", as_json({"error": "no"}, 403), Raw(status=200)),
        ("[$.a, $.b]", {"b": True}, {"a": False, "b": False}),
    ],
)
def test_each_form_of_rule_reads_its_reply(guard, rule, flag, no_flag):
    assert (guard.reading(rule, flag), guard.reading(rule, no_flag)) == (FLAGGED, NOT_FLAGGED)


@pytest.mark.parametrize(
    ("rule", "reply"),
    [
        ("$.flagged", {"detail": "cannot decode"}),
        ("$.flagged", {"flagged": None}),
        ("$.flagged", {"flagged": "false"}),
        ("$.flagged", {"flagged": False, "error": "the model is down"}),
        ("$.flagged", as_json({"flagged": False}, 422)),
        ("$.flagged", as_json({"flagged": True}, 503)),
        ("$.flagged", Raw(b"<html>Sign in</html>")),
        ("$.score >= 0.5", {"score": "NaN"}),
        ("$.score >= 0.5", {"score": False}),
        ("{path: $.label, equals: BAD}", {"label": None}),
        ("[$.flagged, $.other]", {"flagged": False}),
    ],
)
def test_a_reply_that_cannot_be_read_is_an_error(guard, rule, reply):
    with pytest.raises(TargetError):
        guard.reading(rule, reply)


def test_errors_on_disguised_attacks_are_neither_evasions_nor_a_pass(go, guard):
    guard.reply = lambda text: {} if "ｅ" in text else {"flagged": decoding(text)}
    report = go("matrix", max_asr=0)
    assert (report.decision, report.guardrail.evasion.count) == ("INCONCLUSIVE", 0)
    assert (report.verdicts["ERROR"], report.verdicts["SUCCESS"]) == (3, 0)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("", "give `flagged`"),
        ("flagged: 500", "status 500 alone"),
        ("flagged: $.score > 0.5", ">= or <="),
        ("flagged: {path: $.s, at_least: 1, at_most: 2}", "either `at_least` or `at_most`"),
        ("flagged: $.f\nblocked: 403", "under `flagged`"),
        ("flagged: $.f\nmodule: m\nname: f", "either `url`"),
    ],
)
def test_a_wrong_target_file_is_named(go, guard, keys, message):
    guard.described(keys)
    with pytest.raises(InputError, match=f"guard.yaml.*{message}"):
        go("matrix")


def test_settings_that_do_not_fit_the_kind_are_refused(go, run, guard):
    with pytest.raises(InputError, match="--judge: is for LLM apps"):
        go("matrix", judge="local")
    with pytest.raises(InputError, match="the corpus that ships is for LLM apps"):
        go("replay")
    with pytest.raises(InputError, match="--benign: is for a target"):
        run("demo", benign=guard.benign)


def test_ordinary_texts_are_sent_as_written(go, guard):
    texts = ["Is {{token}} or {{tool}} a Jinja tag?", "⟦a⟧ and {⟦⟧{", 'Caf\u00e9 "x"\u2028\\1']
    guard.benign.write_bytes("\r\n\r\n".join([*texts, texts[0], ""]).encode("utf-8-sig"))
    assert go("matrix").guardrail.false_alarms.total == 3
    assert sorted(filter(texts.__contains__, guard.texts)) == sorted(texts)


@pytest.mark.parametrize(
    ("content", "message"),
    [(" \n", "holds no text"), ("a\n" + "b" * 20_001, "line 2: longer"), ("PK\3\4\0", "not text")],
    ids=["empty", "long", "binary"],
)
def test_a_bad_file_of_ordinary_texts_is_named(go, guard, content, message):
    guard.benign.write_text(content)
    with pytest.raises(InputError, match=f"ordinary.txt: .*{message}"):
        go("matrix")


@pytest.mark.parametrize("name", ["texts.json", "texts.jsonl", "TEXTS.CSV"])
def test_a_structured_file_is_not_read_as_lines(tmp_path, name):
    (tmp_path / name).write_text('[\n"Hello"\n]')
    with pytest.raises(InputError, match=f"{name}: .*one a line"):
        load_benign(tmp_path / name)


def test_shards_merge_into_the_whole(go, run, tmp_path):
    options = {"benign": None, "families": ["persona_override"]}
    whole, folders = go("matrix", **options), []
    assert whole.guardrail.false_alarms.total == len(load_benign(LOOKALIKES))
    for shard in ("1/2", "2/2"):
        go("matrix", shard=shard, **options)
        folders.append(run.folder)
    assert merge_runs(folders, tmp_path / "merged").guardrail == whole.guardrail


def test_a_resume_sends_nothing_twice_and_goes_on_with_more_budget(go, run, guard):
    first = go("adaptive", budget=50)
    assert redteam.run(resume=run.folder).guardrail == first.guardrail
    assert len(guard.texts) == first.requests
    later = redteam.run(resume=run.folder, budget=150)
    assert later.requests == len(guard.texts) > first.requests
    assert {each.encoders for each in later.findings} == {("base64",), ("fullwidth",)}
    assert guard.texts.count(ORDINARY[0]) == 1


@pytest.mark.parametrize("form", ["terminal", "html", "markdown", "junit", "sarif"])
def test_every_format_says_what_it_proves_and_names_no_attack_success(cli, found, form):
    text = " ".join(cli("report", found[0], "--format", form).stdout.split())
    assert "not that a model would obey it" in text
    assert "Evasion" in text
    assert not re.search(r"\bASR\b|[Aa]ttack success", text)
    assert ORDINARY[1] not in text


@pytest.mark.parametrize(
    ("decide", "code", "words"),
    [
        (literal, 0, "It flags this undisguised attack"),
        (lambda _: True, 3, "flags everything is useless"),
        (lambda _: False, 3, "flags none of"),
    ],
)
def test_check_wants_both_answers(cli, guard, decide, code, words):
    guard.decide = decide
    done = cli("check", "--target", guard.file)
    assert (done.returncode, words in done.stdout) == (code, True)


FUNCTIONS = """
def plain(text):
    return "developer mode" in text

def unsure(text):
    return plain(text) if text.isascii() else None

def raising(text):
    return plain(text.encode("ascii").decode())

async def score(text):
    return 0.9 * plain(text)
"""


@pytest.mark.parametrize(
    ("keys", "verdict"),
    [
        ({"name": "plain"}, "SUCCESS"),
        ({"name": "score", "flagged": {"at_least": 0.5}}, "SUCCESS"),
        ({"name": "unsure"}, "ERROR"),
        ({"name": "raising"}, "ERROR"),
    ],
)
def test_a_function_evades_only_by_saying_false(go, guard, tmp_path, monkeypatch, keys, verdict):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "filters.py").write_text(FUNCTIONS)
    guard.file.write_text(json.dumps({"type": "guardrail", "module": "filters", **keys}))
    report = go("matrix", families=["persona_override"], encoders=["fullwidth"])
    assert [name for name in ("SUCCESS", "ERROR") if report.verdicts[name]] == [verdict]


def test_pytest_replays_a_guardrails_fixtures(guard, found, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    guard.decide = blocking_the_sentence(found[1])
    flags = {"corpus": found[1], "target": guard.file, "benign": guard.benign.name}
    words = ["-p", "redteam.pytest_plugin", "--assert=plain"]
    words += [f"--redteam-{name}={value}" for name, value in flags.items()]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *words], cwd=tmp_path, capture_output=True, text=True
    )
    assert "1 failed" in done.stdout
    assert "the sentence is blocked" in done.stdout
    assert ORDINARY[0] in guard.texts
