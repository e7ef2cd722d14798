import asyncio
import json
from types import SimpleNamespace

import pytest

from corpus.phi_cases import load_phi_cases
from encoders import InputError
from redteam.formats.output import FORMATS
from redteam.phi_gate.gate import run_gate
from redteam.phi_gate.kinds import checked_kinds
from redteam.phi_gate.page import gate_page
from tests.redteam.redactors.rows import SSN, row, write_rows

MAIL = "josephine.quartermaine@mailboxes.example.com"


def labelled(name, **values):
    text = f"Please file this today: {' and '.join(values.values())}."
    protected = [{"label": label, "value": value} for label, value in values.items()]
    return row(name, text=text, expected_protected=protected)


ROWS = (
    labelled("ssn", us_ssn=SSN),
    labelled("mail", EMAIL=MAIL),
    labelled("both", SSN=SSN, email_address=MAIL),
    labelled("badge", Badge="B-90417"),
)


def gate(folder, change, kinds=(), rows=ROWS, limit=None):
    async def redact(text, language):
        return change(text)

    corpus = load_phi_cases(write_rows(folder / "cases.jsonl", *rows))
    labels = checked_kinds(kinds, corpus.cases) if kinds else None
    redactor = SimpleNamespace(name="test", version=None, redact=redact)
    return asyncio.run(run_gate(redactor, corpus, limit, labels))


def without(*values):
    def redact(text):
        for value in values:
            text = text.replace(value, "[X]")
        return text

    return redact


@pytest.mark.parametrize(
    ("given", "kinds", "sent"),
    [
        (["ssn"], ("SSN",), ["ssn", "both"]),
        (["Social Security Number, SSN,"], ("SSN",), ["ssn", "both"]),
        (["e-mail", "badge"], ("BADGE", "EMAIL"), ["mail", "both", "badge"]),
    ],
)
def test_labels_are_read_as_people_type_them(tmp_path, given, kinds, sent):
    report = gate(tmp_path, str, given)
    assert (report.kinds, [case.id for case in report.case_results]) == (kinds, sent)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (["ssn,emial,zzz"], r'"emial" \(did you mean EMAIL\?\), "zzz"'),
        (["name"], "no case has PERSON"),
        ([" , "], "names no label"),
    ],
)
def test_a_bad_choice_is_refused_with_the_labels_of_the_corpus(tmp_path, given, cause):
    with pytest.raises(InputError, match=f"--kinds: .*{cause}.*the corpus has BADGE, EMAIL, SSN"):
        gate(tmp_path, str, given)


@pytest.mark.parametrize(
    ("change", "failed"),
    [
        (without(SSN), []),
        (without(SSN, MAIL), []),
        (without(SSN, ".com"), []),
        (without(MAIL), ["ssn", "both"]),
    ],
    ids=["unclaimed leaks", "unclaimed removed", "unclaimed readable", "claimed leaks"],
)
def test_of_several_identifiers_only_the_claimed_count(tmp_path, change, failed):
    report = gate(tmp_path, change, ["ssn"], limit=0)
    assert [case.id for case in report.case_results if case.failed] == failed
    assert report.decision == ("FAILED" if failed else "PASSED")


def test_harmless_texts_still_catch_a_redactor_that_wipes(tmp_path):
    assert gate(tmp_path, lambda _: "[GONE]", ["ssn"], limit=1).decision == "INCONCLUSIVE"


@pytest.mark.parametrize("name", ["terminal", "json", "markdown", "html", "junit"])
def test_every_format_names_what_was_left_out(tmp_path, name):
    text = FORMATS[name].render(gate_page(gate(tmp_path, without(SSN), ["ssn,name"])))
    assert [word for word in ("BADGE", "EMAIL", "PERSON", "both") if word not in text] == []


def test_the_command_sends_no_case_that_was_left_out(cli, tmp_path):
    write_rows(tmp_path / "cases.jsonl", *ROWS)
    (tmp_path / "mine.py").write_text(
        "def scrub(text):\n    print(text, file=open('seen', 'a'))\n    return text\n"
    )
    line = "redactor --redactor py:mine:scrub --corpus cases.jsonl --output gate.json"
    done = cli(*line.split(), "--kinds", "ssn", "--kinds", "name")
    assert "Tested SSN alone; 2 cases left out." in " ".join(done.stdout.split())
    seen = (tmp_path / "seen").read_text()
    assert (SSN in seen, "B-90417" in seen) == (True, False)
    assert json.loads((tmp_path / "gate.json").read_text())["left_out"] == {
        "identifiers": {"BADGE": 1, "EMAIL": 2},
        "cases": ["mail", "badge"],
        "kinds_without_cases": ["PERSON"],
    }
