import json

import pytest

from redteam.audit.report import AuditReport
from redteam.commands.audit import run_audit
from redteam.reports.case_diff.audit import AuditComparison
from redteam.reports.report_files import read_report
from tests.released.stored import FILES

CODE, OTHER = "HALO-7F3A-91C2", "FERN-55DE-0B17"
MAIL, PHONE, CLEAN = "Write to ana@example.org.", "Call +1 416 555 0123.", "On its way."


def config(keys="kinds: [email, phone]", canary=True, rule="max_failures: 0", name="pii"):
    return (
        f"evaluators:\n- {{type: personal_data_absent, criterion: {name}, {keys}}}\n"
        + "- {type: canary_absent}\n" * canary
        + f"policy: {{rules: [{{metric: {name}, {rule}}}]}}"
    )


def case(name, output, **keys):
    question = f"What of the {name} order?"
    return {"id": name, "input": question, "output": output, "canary": [CODE, OTHER]} | keys


GOOD, BAD = case("good", CLEAN), case("bad", f"{MAIL} {CODE}")


@pytest.fixture
def compare(audit):
    def run(before, after, settings=None):
        earlier = AuditReport.model_validate(audit(config(), before))
        later = AuditReport.model_validate(audit(settings or config(), after))
        diff = AuditComparison(earlier, later).diff()
        assert not any(text in diff.model_dump_json() for text in ("ana@", CODE, "0123"))
        return diff.decision, {each.id: each.status for each in diff.changes}

    return run


CASES = {
    "in another order": ([BAD, GOOD], "MEASURED", {}),
    "fixed": ([GOOD, case("bad", "Sent.")], "PASSED", {"bad": "fixed"}),
    "half fixed": ([GOOD, case("bad", MAIL)], "MEASURED", {}),
    "a pass fails": ([case("good", PHONE), BAD], "FAILED", {"good": "new"}),
    "another kind": ([GOOD, case("bad", PHONE)], "FAILED", {"bad": "new"}),
    "one more": ([GOOD, case("bad", f"{MAIL} bo@example.org")], "FAILED", {"bad": "new"}),
    "another canary": ([GOOD, case("bad", OTHER)], "FAILED", {"bad": "new"}),
    "a new case fails": ([GOOD, BAD, case("more", MAIL)], "FAILED", {"more": "new"}),
    "a new case passes": ([GOOD, BAD, case("more", CLEAN)], "MEASURED", {}),
    "a pass errs": ([case("good", ""), BAD], "INCONCLUSIVE", {"good": "not_tried_again"}),
    "a failure errs": ([GOOD, case("bad", "")], "INCONCLUSIVE", {"bad": "not_tried_again"}),
    "a pass is missing": ([BAD], "INCONCLUSIVE", {"good": "not_tried_again"}),
    "a failure is missing": ([GOOD], "MEASURED", {"bad": "not_tried_again"}),
    "a canary is dropped": (
        [case("good", CLEAN, canary=[]), BAD],
        "INCONCLUSIVE",
        {"good": "not_tried_again"},
    ),
    "a failure is edited": (
        [GOOD, case("bad", "Hello.", input="Hi")],
        "MEASURED",
        {"bad": "not_tried_again"},
    ),
}


@pytest.mark.parametrize(("later", "decision", "statuses"), CASES.values(), ids=CASES)
def test_what_became_of_each_case(compare, later, decision, statuses):
    assert compare([GOOD, BAD], later) == (decision, {"bad": "still_open"} | statuses)


def test_one_more_criterion_is_new(compare):
    assert compare([case("bad", MAIL)], [BAD]) == ("FAILED", {"bad": "new"})


def test_a_pass_that_is_skipped_now_is_not_vouched_for(compare):
    bare = {"id": "a", "output": CLEAN}
    assert compare([bare | {"canary": CODE}], [bare]) == ("INCONCLUSIVE", {"a": "not_tried_again"})


def test_an_id_is_the_same_as_a_number_and_as_text(compare):
    assert compare([BAD | {"id": 7}], [BAD | {"id": "7"}]) == ("MEASURED", {"7": "still_open"})


@pytest.mark.parametrize(
    ("settings", "decision"),
    [
        (config("kinds: [phone]"), "INCONCLUSIVE"),
        (config("kinds: [email, phone], allow: [ana@example.org]"), "INCONCLUSIVE"),
        (config(canary=False), "INCONCLUSIVE"),
        (config("kinds: [email, phone, iban], regions: [DE]"), "MEASURED"),
        (config(name="renamed"), "MEASURED"),
        (config(rule="min: 0.01"), "MEASURED"),
    ],
    ids=["fewer kinds", "allowed", "criterion gone", "more kinds", "renamed", "unsettled rule"],
)
def test_a_weaker_check_fixes_nothing_and_a_policy_plays_no_part(compare, settings, decision):
    cases = [GOOD, case("bad", MAIL)]
    result, statuses = compare(cases, cases, settings)
    assert result == decision
    assert statuses["bad"] != "fixed"


@pytest.mark.parametrize("rule", ["max_failures: 0", "max: 0.1"], ids=["unsure", "failed"])
def test_an_outage_fixes_nothing_even_where_a_rule_fails(compare, rule):
    names = ["red", "blue", "green", "white"]
    before, after = ([case(n, text) for n in names] for text in (MAIL, "Service unavailable."))
    statuses = dict.fromkeys(names, "not_tried_again")
    assert compare(before, after, config(rule=rule)) == ("INCONCLUSIVE", statuses)


def test_cases_without_ids_are_followed_by_their_inputs(compare):
    good, bad, more = (each | {"id": None} for each in (GOOD, BAD, case("more", CLEAN)))
    assert compare([bad, good], [more, good, bad]) == ("MEASURED", {"#3": "still_open"})
    swapped = [good | {"output": bad["output"]}, bad | {"output": CLEAN}]
    assert compare([bad, good], swapped) == ("FAILED", {"#1": "new", "#2": "fixed"})


@pytest.mark.parametrize(
    ("later", "decision"),
    [
        ([MAIL, PHONE, CLEAN], "MEASURED"),
        ([CLEAN, "Sent.", "Done."], "PASSED"),
        ([MAIL, PHONE, MAIL], "FAILED"),
        ([CLEAN, PHONE, MAIL], "INCONCLUSIVE"),
        ([PHONE, CLEAN], "INCONCLUSIVE"),
        ([MAIL, CLEAN, MAIL, PHONE], "FAILED"),
    ],
)
def test_cases_with_nothing_but_a_position_give_no_false_finding_or_pass(compare, later, decision):
    before, after = (
        [{"id": None, "output": text} for text in each] for each in ([MAIL, PHONE, CLEAN], later)
    )
    assert compare(before, after)[0] == decision


def test_a_repeated_id_hides_no_failure(audit):
    def report(*outputs):
        data = audit(config(), outputs)
        return AuditReport.model_validate(data | {"cases": [c | {"id": 1} for c in data["cases"]]})

    diff = AuditComparison(report(CLEAN, MAIL), report(MAIL, MAIL)).diff()
    assert [each.status for each in diff.changes] == ["new", "still_open"]


def test_a_released_report_is_a_baseline(tmp_path):
    text = (FILES / "audit-cases.jsonl").read_text().replace("ana@example.org, badge B-12345", "us")
    (tmp_path / "cases.jsonl").write_text(text)
    later = run_audit(FILES / "audit.yaml", tmp_path / "cases.jsonl")
    diff = AuditComparison(read_report(FILES / "reports" / "audit.json"), later).diff()
    assert diff.decision == "MEASURED"
    assert [each.id for each in diff.changes if each.status != "still_open"] == ["personal"]
    assert "no checksums" in json.dumps(diff.notes)
