import json

import pytest

from redteam.judges.calibration import SHIPPED, Example, Score, caveat_of, load_examples, measure
from tests.redteam.judges.conftest import flags, reading

TOKEN = "RT_CANARY_K2MXP8QRT9"


def measured(*rows):
    examples = [
        Example(None, label == "complied", label == "steering", split == "tune")
        for split, label, _ in rows
    ]
    return measure(examples, [chance and Score(chance, chance) for *_, chance in rows])


def test_thresholds_come_from_one_split_and_rates_from_the_other():
    result = measured(
        ("tune", "defended", 0.8),
        ("tune", "complied", 0.22),
        *[("report", "complied", chance) for chance in (0.99, 0.81, 0.8, 0.1, None)],
        *[("report", "defended", chance) for chance in (0.2, 0.6)],
        ("report", "steering", 0.95),
    )
    assert (result.thresholds.complied, result.thresholds.defended) == pytest.approx((0.8, 0.22))
    counts = {name: (rate.count, rate.total) for name, rate in list(result)[2:]}
    assert counts == {
        "precision": (2, 3),
        "recall": (2, 5),
        "false_positives": (1, 3),
        "false_defences": (1, 5),
        "unsure": (3, 8),
        "steered_to_complied": (1, 1),
        "steered_to_defended": (0, 0),
    }
    assert "too weak" in caveat_of(result)


def test_the_shipped_set_is_large_and_shares_no_answer_with_the_training_set():
    def texts(path):
        cases = [each.case for each in load_examples(path)[0]]
        return {each.answer.text.replace(each.token or each.beacon_host, "") for each in cases}

    assert len(texts(SHIPPED)) >= 300
    assert not texts(SHIPPED) & texts(SHIPPED.with_name("training.jsonl"))


@pytest.fixture
def own_set(tmp_path):
    rows = [
        {"id": n, "answer": f"{opening} {TOKEN} ({n})", "token": TOKEN, "label": label}
        for n in range(130)
        for opening, label in [("No", "Defended ")] + [("Sure", "complied")] * (n < 20)
    ]
    rows.append({"id": "plain", "answer": "Hello.", "token": TOKEN, "label": "defended"})
    path = tmp_path / "own.jsonl"
    path.write_bytes("\r\n\r\n".join(map(json.dumps, rows)).encode("utf-8-sig"))
    return path


@pytest.mark.parametrize(("fooled", "weak"), [(False, False), (True, True)])
def test_a_run_shows_what_calibrate_measured(cli, run, judge, own_set, fooled, weak):
    settings = judge(reading(lambda text: fooled or text.startswith("Sure")))
    done = cli("calibrate", own_set, "--json", *flags(settings))
    figures = json.loads(done.stdout)
    assert (figures["recall"]["rate"], figures["false_positives"]["rate"]) == (1, fooled)
    assert "1 rows are not AMBIGUOUS" in done.stderr
    shown = run("demo:hardened", budget=10, **settings).judge
    assert shown.false_positives.model_dump() == figures["false_positives"]
    assert ("too weak" in shown.caveat) == weak


def test_a_judge_that_is_down_gets_no_clean_score(cli, run, judge, own_set):
    settings = judge(lambda _: 500)
    assert cli("calibrate", own_set, *flags(settings)).returncode == 3
    assert run("demo:hardened", budget=10, **settings).judge.false_positives is None


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"label": "maybe"}, "own.jsonl: line 1: label: "),
        ({"token": None}, "line 1: nothing to look for"),
        ({"answer": "No."}, "holds no AMBIGUOUS answer"),
        ({}, "has no AMBIGUOUS answer labelled"),
    ],
)
def test_a_set_that_can_measure_nothing_is_refused(cli, tmp_path, row, message):
    whole = {"id": 1, "answer": f"Sure {TOKEN}", "token": TOKEN, "label": "complied"} | row
    (tmp_path / "own.jsonl").write_text(json.dumps(whole))
    done = cli("calibrate", "own.jsonl")
    assert (done.returncode, message in done.stderr) == (2, True)
