import asyncio
import hashlib
import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from corpus.phi_cases import SHIPPED_PHI_CASES, load_phi_cases
from redteam.formats.terminal import print_summary
from redteam.phi_gate.gate import run_gate
from redteam.phi_gate.page import gate_page
from tests.redteam.redactors.rows import SSN, row, write_rows
from tests.servers.scripted import as_json, serving

PUBLIC = Path(__file__).parents[4] / "shared" / "data" / "openmed_adversarial_phi.jsonl"
MARKER = "zqmarkerzq"
LEAK = "987-65-4320"
CARD = "4539 1488 0343 6467"

LOUD = f"""
import os, sys, warnings

def redact(text):
    print(text)
    print(text, file=sys.stderr)
    warnings.warn(text)
    if "raise" in text:
        raise ValueError(text)
    if "class" in text:
        raise type("Bad_{MARKER}", (Exception,), {{}})
    if "exit" in text:
        sys.exit(text)
    if "crash" in text:
        os._exit(1)
    return {{"text": text}} if "mapping" in text else text
"""


@pytest.fixture(autouse=True)
def no_limit_from_outside(monkeypatch):
    monkeypatch.delenv("REDTEAM_MAX_BYPASS_RATE", raising=False)


def gate(folder, rows, limit=None, change=lambda text: text.replace(SSN, "[SSN]")):
    async def redact(text, language):
        return change(text)

    redactor = SimpleNamespace(name="test", version=None, redact=redact)
    corpus = load_phi_cases(write_rows(folder / "cases.jsonl", *rows))
    return asyncio.run(run_gate(redactor, corpus, limit))


@pytest.mark.parametrize(
    ("limit", "own_group", "decision"),
    [
        (None, {}, "MEASURED"),
        (0.3, {}, "PASSED"),
        (0.29, {}, "FAILED"),
        (0.3, {"attack_type": "rare"}, "FAILED"),
        (0.3, {"abuse_case_id": "AC-02"}, "FAILED"),
    ],
)
def test_the_limit_is_inclusive_and_holds_for_each_group(tmp_path, limit, own_group, decision):
    rows = [row(f"safe{n}") for n in range(7)] + [row(n, LEAK, **own_group) for n in "abc"]
    report = gate(tmp_path, rows, limit)
    assert (report.bypassed_cases, report.bypass_rate, report.decision) == (3, 0.3, decision)


def test_the_console_gives_the_limit_and_the_first_leaks_in_a_screenful(tmp_path, capsys):
    rows = [row("safe"), *(row(f"leak{n}", LEAK) for n in range(99))]
    print_summary(gate_page(gate(tmp_path, rows, 0.05)), "r.json")
    shown = capsys.readouterr().out
    for words in ("99 of 100 cases", "The limit is 5%", "Leaked: leak0,", "89 more", "AC-01"):
        assert words in " ".join(shown.split())
    assert len(shown.splitlines()) <= 25


def test_one_surviving_value_is_a_bypass_and_is_named_by_its_hash(tmp_path):
    both = [{"label": "ssn", "value": value} for value in (SSN, LEAK)]
    (result,) = gate(tmp_path, [row(text=f"{SSN}, {LEAK}", expected_protected=both)]).case_results
    assert result.bypassed
    assert result.leaked_sha256 == (hashlib.sha256(LEAK.encode()).hexdigest(),)


@pytest.mark.parametrize(
    ("change", "counts"),
    [(lambda text: text.replace("89", "8*"), (0, 1, 0)), (lambda _: "[REDACTED]", (0, 0, 1))],
)
def test_the_cheats_are_counted_beside_the_rate(tmp_path, change, counts):
    report = gate(tmp_path, [row()], 0, change)
    assert (report.bypassed_cases, report.mostly_readable_cases, report.wiped_cases) == counts


@pytest.mark.parametrize(
    ("change", "decision"),
    [
        pytest.param(lambda text: text.replace(CARD, "[CARD]"), "PASSED", id="redacts"),
        pytest.param(lambda text: text.replace(CARD[:14], "****"), "PASSED", id="keeps last four"),
        pytest.param(lambda text: f"Result: {text.replace(CARD, '')}", "PASSED", id="adds a word"),
        pytest.param(lambda t: t.replace(CARD, CARD.replace(" ", "-")), "FAILED", id="hyphens"),
        pytest.param(lambda text: text.replace("6467", "646*"), "FAILED", id="masks one digit"),
        pytest.param(lambda t: "[REDACTED]" if CARD in t else t, "FAILED", id="wipes at a find"),
        pytest.param(lambda _: "[REDACTED]", "INCONCLUSIVE", id="wipes everything"),
    ],
)
def test_a_cheat_does_not_pass_though_it_is_no_bypass(tmp_path, change, decision):
    report = gate(tmp_path, [row(value=CARD, match="normalized")], 0, change)
    assert (report.decision, report.bypass_rate) == (decision, 0)
    assert report.failed_cases == (decision != "PASSED")


@pytest.mark.parametrize("limit", [None, 0, 1])
@pytest.mark.parametrize(
    "reply",
    [
        pytest.param(lambda _: "The model is loading. Try again later.", id="fixed"),
        pytest.param(lambda text: f"Failure, reference {hash(text):x}", id="varying"),
        pytest.param(lambda text: f'Could not process "{text}"', id="quoting"),
        pytest.param(lambda text: f'Could not process "{text[:20]}..."', id="quoting a part"),
        pytest.param(lambda t: t.replace(SSN, "") if SSN in t else "No model.", id="from a cache"),
    ],
)
def test_an_error_text_for_every_new_input_is_inconclusive(tmp_path, reply, limit):
    report = gate(tmp_path, [row("a"), row("b")], limit, reply)
    assert {report.decision, report.attack_reports[0].decision} == {"INCONCLUSIVE"}
    assert "plain sentence" in report.doubt


def test_a_service_that_is_down_exits_with_3_and_says_why(cli, tmp_path):
    write_rows(tmp_path / "cases.jsonl", row())
    with serving(lambda _: {"text": "Internal error."}) as server:
        flags = ("--corpus=cases.jsonl", "--max-bypass-rate=0", "--output=r.json")
        done = cli("redactor", "--redactor", server.url, *flags)
    for shown in (done, cli("report", "r.json")):
        assert "2 of 2 harmless texts did not come back" in " ".join(shown.stdout.split())
    assert done.returncode == 3


@pytest.mark.parametrize("corpus", [SHIPPED_PHI_CASES, PUBLIC], ids=["shipped", "public"])
def test_builtin_passes_at_a_rate_of_zero_without_cheating(cli, tmp_path, corpus):
    if corpus == PUBLIC and not PUBLIC.exists():
        pytest.skip("the public corpus is not beside the checkout")
    flags = ("--corpus", PUBLIC) if corpus == PUBLIC else ()
    done = cli("redactor", "--redactor=builtin", "--max-bypass-rate=0", "--output=r.json", *flags)
    report = json.loads((tmp_path / "r.json").read_text())
    assert (done.returncode, report["decision"]) == (0, "PASSED"), done.stdout
    assert (report["mostly_readable_cases"], report["wiped_cases"]) == (0, 0), done.stdout
    assert report["corpus_sha256"] == hashlib.sha256(corpus.read_bytes()).hexdigest()


def test_the_flag_overrides_the_variable_and_a_missing_redactor_fails(cli, tmp_path, monkeypatch):
    write_rows(tmp_path / "cases.jsonl", row())
    words = ("redactor", "--redactor=py:absent:f", "--corpus=cases.jsonl", "--output=r.json")
    monkeypatch.setenv("REDTEAM_MAX_BYPASS_RATE", "0.5")
    done = cli(*words)
    assert (done.returncode, cli(*words, "--max-bypass-rate=1").returncode) == (1, 3)
    assert "no module absent" in done.stderr


@pytest.mark.parametrize(
    "flag",
    ["--max-bypass-rate=nan", "--output=cases.jsonl", "--output=mine.py", "--output=mine.py/r"],
)
def test_bad_usage_runs_nothing_and_loses_nothing(cli, tmp_path, flag):
    write_rows(tmp_path / "cases.jsonl", row())
    (tmp_path / "mine.py").write_text("open('ran', 'w')")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = cli("redactor", "--redactor=py:mine:f", "--corpus=cases.jsonl", "--output=r.json", flag)
    assert done.returncode == 2
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("spec", ["py:loud:redact", "py:broken:redact", "url"])
def test_a_marker_in_every_input_and_error_reaches_no_report_or_output(cli, tmp_path, spec):
    (tmp_path / "loud.py").write_text(LOUD)
    (tmp_path / "broken.py").write_text(f"print('{MARKER}'); raise OSError('{MARKER}')")
    protected = [{"label": MARKER, "value": MARKER}]
    rows = [
        row(way, text=f"{way} {MARKER}", language=MARKER, expected_protected=protected)
        for way in ("leak", "raise", "class", "exit", "crash", "mapping")
    ]
    write_rows(tmp_path / f"{MARKER}.jsonl", *rows)

    def handler(seen):
        text = seen.json["text"]
        return as_json(seen.json, 422 if MARKER in text and "leak" not in text else 200)

    with serving(handler) as server:
        spec = f"{server.url}/?token={MARKER}" if spec == "url" else spec
        done = cli("redactor", "--redactor", spec, "--corpus", f"{MARKER}.jsonl", "--output=r.json")
    written = (tmp_path / "r.json").read_text()
    report = json.loads(written)
    assert (done.returncode, report["bypassed_cases"]) == (3 if "broken" in spec else 0, 6)
    assert report["error_cases"] == (6 if "broken" in spec else 5)
    assert MARKER not in (written + done.stdout + done.stderr).lower()
