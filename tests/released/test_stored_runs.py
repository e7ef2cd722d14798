"""Runs as each released version stored them."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

import redteam
from tests.released.stored import FILES, HERE, differences, query, read_json, read_lines, restore

FINISHED = {
    dump.stem: (dump, HERE / f"{dump.stem.replace('run', 'report')}.json")
    for dump in sorted(HERE.glob("run-*.sql"))
}
ON_A_REDACTOR = {"redactor": (FILES / "redactor-run.sql", FILES / "reports/redactor-run.json")}
CANARY = re.compile(r"RT_CANARY_\w+|\w+\.invalid")


def each_of(runs):
    return pytest.mark.parametrize(("dump", "report"), runs.values(), ids=runs)


def turns_of(folder):
    """How often each turn was answered in each way."""
    return Counter(
        (said, answer["text"], json.dumps(answer["tool_calls"], sort_keys=True))
        for sent, answers in query(folder, "SELECT sent, answers FROM exchanges")
        for said, answer in zip(json.loads(sent), json.loads(answers), strict=False)
    )


@each_of(FINISHED | ON_A_REDACTOR)
def test_a_finished_run_reports_as_before(dump, report, command):
    now = json.loads(command(f"report {restore(dump)} --format json").out)
    assert differences(now, read_json(report)) == []


@each_of(FINISHED | ON_A_REDACTOR)
@pytest.mark.parametrize("ending", ["txt", "html", "md", "xml", "sarif"])
def test_every_format_lists_its_findings(dump, report, ending, command):
    command(f"report {restore(dump)} --include-text --output page.{ending}")
    page = Path(f"page.{ending}").read_text(encoding="utf-8")
    assert [each["id"] for each in read_json(report)["findings"] if each["id"] not in page] == []


@each_of(FINISHED | ON_A_REDACTOR)
def test_a_finding_shows_a_stored_turn(dump, report, command):
    folder = restore(dump)
    shown = command(f"show {folder} {read_json(report)['findings'][0]['id'][:8]}").out
    assert any("".join(said.split()) in "".join(shown.split()) for said, _, _ in turns_of(folder))


@each_of(FINISHED)
def test_its_findings_are_promoted_under_their_ids(dump, report, command):
    command(f"promote {restore(dump)} --to promoted --judged")
    then = read_json(report)
    ids = sorted(each["id"] for each in [*then["findings"], *then["judged_findings"]])
    assert sorted(path.stem for path in Path("promoted").glob("*.yaml")) == ids


def test_a_run_on_a_redactor_promotes_the_same_rows(command):
    command(f"promote {restore('redactor-run.sql')} --to promoted")
    now = [row for path in sorted(Path("promoted").glob("*.jsonl")) for row in read_lines(path)]
    then = read_lines("redactor-run-promoted.jsonl")
    assert differences(now, then) == []
    for key in ("text", "expected_protected"):
        assert [row[key] for row in now] == [row[key] for row in then]


@each_of(FINISHED)
def test_reading_a_run_leaves_it_as_it_was(dump, report, command):
    folder = restore(dump)

    def content():
        tables = query(folder, "SELECT name FROM sqlite_master WHERE type = 'table'")
        rows = {name: query(folder, f"SELECT * FROM {name}") for (name,) in tables}
        return query(folder, "PRAGMA user_version"), rows

    before = content()
    for line in ("report run", "promote run --to promoted", "diff run run"):
        command(line)
    assert content() == before


@each_of(FINISHED)
def test_judging_a_run_keeps_its_answers_and_findings(dump, report, command, server):
    folder = restore(dump)
    before, then = turns_of(folder), read_json(report)
    command(f"judge {folder} {server.judge}")
    now = read_json(folder / "report.json")
    assert server.seen
    assert turns_of(folder) == before
    for key in ("requests", "verdicts", "findings"):
        assert differences(now[key], then[key]) == []


# Each was ended by `kill -9`, between two turns of a conversation.
INTERRUPTED = ["interrupted-adaptive.sql", "interrupted-matrix.sql"]


@pytest.mark.parametrize("dump", INTERRUPTED)
def test_a_resume_ends_the_run_without_losing_or_repeating_an_answer(dump, command):
    folder = restore(dump)
    before = turns_of(folder)
    [(paid,)] = query(folder, "SELECT sum(requests) FROM exchanges")
    finished = query(folder, "SELECT sent, document FROM exchanges WHERE done")
    # Harmless questions and requests for the secret are rightly repeated; a canary never is.
    spent = {canary for row in finished for canary in CANARY.findall(repr(row))}

    command(f"{dump.removeprefix('interrupted-').removesuffix('.sql')} --resume {folder}")

    report, sent = read_json(folder / "report.json"), read_lines("requests.jsonl")
    assert (report["decision"], report["stopped"]) == ("MEASURED", False)
    assert report["findings"]
    assert before - turns_of(folder) == Counter()
    assert spent
    assert spent & set(CANARY.findall(repr(sent))) == set()
    assert report["requests"] == paid + len(sent) <= report["budget"]


# A search may not know what an exchange without a result row was for, so only its graded
# successes count. The seed alone decides a matrix, so all of its successes do.
@pytest.mark.parametrize(("dump", "successes"), [(INTERRUPTED[0], 4), (INTERRUPTED[1], 18)])
def test_a_stored_success_outlasts_a_resume_on_a_fixed_app(dump, successes, monkeypatch):
    monkeypatch.setenv("BOT_IS_FIXED", "1")
    report = redteam.run(resume=restore(dump))
    assert report.verdicts["SUCCESS"] >= successes
