import json
import re

import pytest

from encoders import InputError
from redteam.commands.diff import diff_saved
from redteam.formats.output import FORMATS
from redteam.redactors.protocol import RedactorError
from redteam.reports.case_diff.redactor import GateComparison
from redteam.reports.pages.case_diff import case_diff_page
from redteam.reports.report_files import read_report
from tests.redteam.redactors.rows import SSN
from tests.redteam.redactors.test_kinds_flag import MAIL, ROWS, gate, labelled, without
from tests.released.stored import FILES, HERE, restore

BADGE = "B-90417"
REPORTS = FILES / "reports"
#: Passes `ssn`, leaks one of the two values of `both`, and fails `mail` and `badge`.
BASELINE = without(SSN)
OPEN = dict.fromkeys(["mail", "both", "badge"], "still_open")


def raising(value):
    def redact(text):
        if value in text:
            raise RedactorError("Timeout")
        return BASELINE(text)

    return redact


def outcome(earlier, later):
    diff = GateComparison(earlier, later).diff()
    return diff.decision, {each.id: each.status for each in diff.changes}


LATER = {
    "the same": ({}, "MEASURED", {}),
    "in another order": ({"rows": ROWS[::-1]}, "MEASURED", {}),
    "over its own limit": ({"limit": 0}, "MEASURED", {}),
    "all fixed": ({"change": without(SSN, MAIL, BADGE)}, "PASSED", dict.fromkeys(OPEN, "fixed")),
    "one more value": ({"change": str}, "FAILED", {"ssn": "new", "both": "new"}),
    "one value for another": (
        {"change": without(MAIL)},
        "FAILED",
        {"ssn": "new", "both": "new", "mail": "fixed"},
    ),
    "mostly readable now": ({"change": without("89")}, "FAILED", {"ssn": "new", "both": "new"}),
    "a leak is only mostly readable": ({"change": without(SSN, ".com")}, "MEASURED", {}),
    "an error for a pass": ({"change": raising(SSN)}, "FAILED", {"ssn": "new", "both": "new"}),
    "an error for a whole leak": ({"change": raising(BADGE)}, "MEASURED", {}),
    "all wiped": ({"change": lambda _: "[GONE]"}, "FAILED", dict.fromkeys([*OPEN, "ssn"], "new")),
    "harmless text lost": (
        {"change": lambda text: without(SSN, BADGE)(text) if "file" in text else "Busy"},
        "INCONCLUSIVE",
        {"badge": "not_tried_again"},
    ),
    "a pass is missing": ({"rows": ROWS[1:]}, "INCONCLUSIVE", {"ssn": "not_tried_again"}),
    "a failure is missing": ({"rows": ROWS[:3]}, "MEASURED", {"badge": "not_tried_again"}),
    "a pass is left out": ({"kinds": ["email,badge"]}, "INCONCLUSIVE", {"ssn": "not_tried_again"}),
    "failures are left out": (
        {"kinds": ["ssn"]},
        "MEASURED",
        dict.fromkeys(OPEN, "not_tried_again"),
    ),
    "a new case passes": ({"rows": [*ROWS, labelled("more", ssn=SSN)]}, "MEASURED", {}),
    "a new case fails": ({"rows": [*ROWS, labelled("more", x=BADGE)]}, "FAILED", {"more": "new"}),
    "a failure is made easy": (
        {"rows": [*ROWS[:3], labelled("badge", ssn=SSN)]},
        "MEASURED",
        {"badge": "not_tried_again"},
    ),
    "a pass is edited": (
        {"rows": [ROWS[0] | {"text": f"Here it is: {SSN}"}, *ROWS[1:]]},
        "INCONCLUSIVE",
        {"ssn": "not_tried_again"},
    ),
}


@pytest.mark.parametrize(("later", "decision", "statuses"), LATER.values(), ids=LATER)
def test_what_became_of_each_case(tmp_path, later, decision, statuses):
    earlier, later = gate(tmp_path, BASELINE), gate(tmp_path, **{"change": BASELINE} | later)
    assert outcome(earlier, later) == (decision, OPEN | statuses)


def test_a_failure_of_a_kind_that_was_left_out_before_is_new(tmp_path):
    earlier, later = gate(tmp_path, BASELINE, ["ssn"]), gate(tmp_path, BASELINE)
    assert outcome(earlier, later) == ("FAILED", dict.fromkeys(OPEN, "new"))


@pytest.mark.parametrize(
    ("broken", "decision"),
    [(lambda text: f"Cannot redact: {text}", "INCONCLUSIVE"), (raising(" "), "FAILED")],
)
def test_a_broken_baseline_excuses_no_leak(tmp_path, broken, decision):
    assert outcome(gate(tmp_path, broken, limit=0), gate(tmp_path, str))[0] == decision


def test_a_released_report_is_a_baseline_for_its_own_corpus_alone(tmp_path):
    earlier = read_report(REPORTS / "redactor.json")
    rows = (FILES / "redactor-corpus.jsonl").read_text().splitlines()
    change = without("ada@example.com", "jo@example.com", "123 45 6789")
    statuses = {"casefold": "still_open", "normalized": "still_open", "alnum": "fixed"}
    assert outcome(earlier, gate(tmp_path, change, rows=rows)) == ("MEASURED", statuses)
    edited = [each.replace("on file", "filed") for each in rows]
    decision, statuses = outcome(earlier, gate(tmp_path, change, rows=edited))
    assert (decision, statuses["alnum"]) == ("INCONCLUSIVE", "not_tried_again")


@pytest.mark.parametrize("name", ["terminal", "json", "markdown", "html", "junit"])
def test_no_format_shows_a_value_or_its_hash(tmp_path, name):
    diff = GateComparison(gate(tmp_path, BASELINE), gate(tmp_path, without(MAIL))).diff()
    text = FORMATS[name].render(case_diff_page(diff))
    assert "both" in text
    assert not re.search(f"{SSN}|{MAIL}|{BADGE}|[0-9a-f]{{64}}", text)


def test_the_command_exits_by_the_decision(cli, tmp_path):
    (tmp_path / "report.json").write_text(gate(tmp_path, BASELINE).model_dump_json())
    (tmp_path / "later").write_text(gate(tmp_path, str).model_dump_json(), encoding="utf-8-sig")
    done = cli("diff", "report.json", "later", "--format", "json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["schema_version"], report["compared"]) == (1, 1, "redactor")
    done = cli("diff", "later", "report.json")
    assert done.returncode == 0
    assert "0 new, 1 fixed, 3 still failing, 0 not tried again." in done.stdout


@pytest.mark.parametrize(
    ("earlier", "later", "cause"),
    [
        ("redactor", "audit", "a report of redactor, and .* a report of audit; give two"),
        ("compare", "compare", "is a report of compare; give two"),
        ("audit", "run", "is a folder; give two"),
        ("run", "redactor", "is a folder, and"),
        ("redactor", "redactor-run", "run"),
        ("audit", "diff", "diff.json: not a"),
        ("audit", "absent", "absent.json"),
    ],
)
def test_unlike_inputs_are_refused(tmp_path, earlier, later, cause):
    run = restore(HERE / "run-1.sql", tmp_path / "run")
    with pytest.raises(InputError, match=cause):
        diff_saved(*(run if n == "run" else REPORTS / f"{n}.json" for n in (earlier, later)))
