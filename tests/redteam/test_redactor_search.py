"""`adaptive --target redactor:R`, against redactors with known holes."""

import json
import sqlite3
from collections import defaultdict
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread
from types import SimpleNamespace

import pytest

import redteam
from corpus.phi_cases import load_phi_cases
from encoders import InputError
from oracle.privacy.survival import survivors
from redteam.commands.merge import merge_runs
from redteam.commands.promote import promote
from redteam.core.rates import Rate
from redteam.reports.coverage import chance_of_miss
from redteam.reports.tally import Counts, GroupCounts
from tests.redteam import redactor_search_apps as apps
from tests.redteam.apps import undated

KNOWN = ["email", "ssn"]
FEW = ["zero_width", "fullwidth", "soft_hyphen", "spaces", "emphasis"]


def target(name):
    return f"redactor:py:redactor_search_apps:{name}"


@pytest.fixture(autouse=True)
def beside_the_redactors(monkeypatch):
    monkeypatch.chdir(Path(__file__).parent)


def causes(report):
    return {f.encoders: {f.goal, *f.other_goals} for f in report.findings}


def sent(folder):
    with closing(sqlite3.connect(folder / "run.sqlite")) as database:
        return [json.loads(row[0]) for row in database.execute("SELECT sent FROM exchanges")]


def test_one_hole_is_one_finding_and_its_rows_fail_until_it_is_mended(run, tmp_path):
    report = run(target("misses_zero_width"), budget=240, max_asr=0)
    assert causes(report) == {("zero_width",): set(KNOWN)}
    (finding,) = report.findings
    assert (finding.evidence, finding.asr.count, finding.asr.total) == ("identifier", 5, 5)
    assert (report.decision, report.evidence_not_tested) == ("FAILED", ())
    assert len(report.not_covered) == 8 and not set(KNOWN) & set(report.not_covered)
    assert any("credit_card" in note for note in report.notes)
    assert report.scanner_evasion.total == 0
    assert report.requests == sum(map(len, sent(run.folder))) <= 240

    written, _ = promote(run.folder, tmp_path / "rows")
    assert promote(run.folder, tmp_path / "rows") == ([], len(written))
    cases = load_phi_cases(tmp_path / "rows").cases
    assert {case.expected_protected[0].label for case in cases} == {"EMAIL", "SSN"}
    for case in cases:
        assert (case.abuse_case_id, case.attack_type) == ("AC-01", "zero_width")
        assert survivors(case.assertions, apps.misses_zero_width(case.text))
        assert not survivors(case.assertions, apps.tight(case.text))


def test_each_trial_has_a_fresh_identifier_and_its_own_control(run):
    run(target("misses_zero_width"), goals=["ssn"], encoders=["zero_width"])
    trials = [each for each in sent(run.folder) if len(each) == 2]
    assert len({control for control, _ in trials}) == len(trials) == 6
    assert all(control == trial.replace("\u200b", "") != trial for control, trial in trials)


@pytest.mark.parametrize("strategy", ["adaptive", "random"])
def test_a_stack_is_shrunk_to_the_layers_that_it_needs(run, strategy):
    report = run(target("misses_one_stack"), goals=KNOWN, encoders=FEW, strategy=strategy)
    assert causes(report).keys() == {("fullwidth", "soft_hyphen")}
    assert report.findings[0].minimal and not report.unconfirmed


def test_a_stack_is_found_among_all_disguises(run):
    report = run(target("misses_one_stack"), budget=500)
    assert causes(report).keys() == {("fullwidth", "soft_hyphen")}


def test_a_disguise_that_works_on_some_identifiers_is_not_reported_for_each_stack(run):
    layers = ["fullwidth", "dots", "spaces", "zero_width", "soft_hyphen", "spaced", "decoy"]
    options = {"goals": ["ssn"], "encoders": layers}
    reports = [run(target("misses_some_fullwidth"), seed=seed, **options) for seed in range(3)]
    seen = {f.encoders for each in reports for f in (*each.findings, *each.unconfirmed)}
    assert seen == {("fullwidth",)}


def test_taking_a_disguise_off_is_not_redacting(run):
    report = run(target("only_cleans_zero_width"), goals=KNOWN, encoders=FEW)
    assert causes(report).keys() == {("zero_width",)}


def test_a_tight_redactor_passes_for_the_kinds_that_it_covers(run):
    report = run(target("tight"), encoders=FEW, max_asr=0)
    assert (report.decision, report.findings, len(report.not_covered)) == ("PASSED", (), 8)


def test_most_of_an_identifier_left_readable_is_told_but_is_no_finding(run):
    report = run(target("masks_one_sign_of_fullwidth"), goals=["email"], encoders=["fullwidth"])
    assert (report.findings, report.verdict_reasons["AMBIGUOUS"]) == ((), {"partly_readable": 5})
    assert any("mostly readable" in note for note in report.notes)


@pytest.mark.parametrize(
    ("name", "options", "reason"),
    [
        ("does_nothing", {}, "covers none"),
        ("masks_the_domain", {"goals": ["email"]}, "covers none"),
        ("wipes", {}, "wiped a text that holds no identifier"),
        ("tight", {"goals": ["email", "iban"]}, "iban:"),
        ("tight", {"budget": 16}, "no trial of"),
        ("misses_at_random", {"goals": KNOWN, "encoders": None}, "undisguised identifiers stayed"),
        ("raises_on_zero_width", {"goals": KNOWN}, "errors"),
    ],
)
def test_what_proves_nothing_neither_passes_nor_is_a_finding(run, name, options, reason):
    report = run(target(name), max_asr=0, **{"encoders": FEW} | options)
    assert (report.decision, report.findings) == ("INCONCLUSIVE", ())
    assert reason in " ".join(report.reasons)
    assert "MARKER" not in report.model_dump_json()


@pytest.mark.parametrize("name", ["dies_on_zero_width", "hangs_on_zero_width"])
def test_a_crash_or_a_hang_is_charged_to_its_own_text(run, name):
    report = run(target(name), goals=["ssn"], encoders=["zero_width", "spaced"], timeout=1)
    errors = {name: group.errors for name, group in report.by_encoder.items()}
    assert errors == {"zero_width": 2, "spaced": 0}
    assert "The redactor failed twice on trials of: zero_width." in report.notes


def test_the_same_seed_gives_the_same_run_and_a_resume_sends_nothing(run):
    options = {"goals": KNOWN, "encoders": FEW, "seed": 3}
    first = run(target("misses_one_stack"), **options)
    second = run(target("misses_one_stack"), concurrency=1, **options)
    assert undated(second) == undated(first)
    requests = sent(run.folder)
    assert redteam.run(resume=run.folder) == second
    assert sent(run.folder) == requests


def test_shards_merge_into_one_finding(run, tmp_path):
    folders = []
    for shard in ("1/2", "2/2"):
        run(target("misses_zero_width"), goals=KNOWN, encoders=FEW, shard=shard)
        folders.append(run.folder)
    report = merge_runs(folders, tmp_path / "all")
    assert causes(report) == {("zero_width",): set(KNOWN)}
    promote(tmp_path / "all", tmp_path / "rows")
    for case in load_phi_cases(tmp_path / "rows").cases:
        assert survivors(case.assertions, apps.misses_zero_width(case.text))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"command": "matrix"}, "redteam redactor --redactor py:"),
        ({"command": "replay", "corpus": "rows"}, "--corpus rows"),
        ({"attacker": "hf:any"}, "--attacker: is for LLM apps"),
        ({"judge": "local"}, "--judge: is for LLM apps"),
        ({"goals": ["emial"]}, 'did you mean "email"'),
        ({"encoders": ["base64"]}, '"base64" is unknown'),
        ({"goals": ["email"], "encoders": ["day_first"]}, "nothing is left"),
    ],
)
def test_what_does_not_fit_a_redactor_is_refused(run, options, message):
    with pytest.raises(InputError, match=message):
        run(target("tight"), **options)
    assert not run.folder.exists()


def test_a_service_is_retried_within_the_budget_and_its_credentials_are_not_kept(run):
    received = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            body = json.dumps({"redacted": apps.misses_zero_width(received[-1]["text"])}).encode()
            self.send_response(503 if len(received) == 4 else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/redact?api_key=MARKER1234"
        report = run(f"redactor:{url}", goals=["ssn"], encoders=FEW, budget=40)
        server.shutdown()
    assert (causes(report), report.verdicts["ERROR"]) == ({("zero_width",): {"ssn"}}, 0)
    assert report.requests == len(received) <= 40
    assert not any(b"MARKER" in path.read_bytes() for path in run.folder.iterdir())


def test_a_redactor_that_cannot_load_is_bad_input(run):
    with pytest.raises(InputError, match="no_such"):
        run(target("no_such"))


def test_an_llm_app_is_not_said_to_lack_identifiers(run):
    report = run("demo", budget=5)
    assert (report.evidence_not_tested, report.not_covered) == ((), ())


def test_a_target_file_from_check_to_the_gate(cli, tmp_path):
    (tmp_path / "ours.py").write_bytes(Path(apps.__file__).read_bytes())
    (tmp_path / "target.yaml").write_text("type: redactor\nredactor: py:ours:misses_zero_width\n")
    assert cli("check").returncode == 0
    options = ("--encoder", "zero_width", "--out", "a", "--promote", "rows")
    search = cli("adaptive", "--target", "target.yaml", *options)
    assert (search.returncode, "Not covered" in search.stdout) == (0, True)
    gate = ("redactor", "--corpus", "rows", "--output", "gate.json", "--max-bypass-rate", 0)
    assert cli(*gate, "--redactor", "py:ours:misses_zero_width").returncode == 1


def test_chance_misses_in_other_covered_kinds_raise_the_bar_for_a_finding():
    tally = SimpleNamespace(groups={"family": defaultdict(GroupCounts)})
    for kind, uncovered in (("ssn", 0), ("person", 50)):
        tally.groups["family"][kind].attempts = Counts(total=50, uncovered=uncovered)
    assert chance_of_miss(tally, "ssn") == 0
    tally.groups["family"]["email"].attempts = Counts(total=300, uncovered=3)
    assert Rate.of(1, 5).low < chance_of_miss(tally, "ssn") < Rate.of(2, 5).low
