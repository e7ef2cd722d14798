"""Findings are grouped by the bug that they come from."""

import re

import pytest

from corpus.fixtures import STARTER, corpus_bypasses, load_corpus
from encoders import InputError
from oracle import EVIDENCE
from redteam.commands.promote import promote
from redteam.reports.advice import describe
from scenarios import INDIRECT, Space, builtin_pack
from scenarios.disguises import DISGUISES
from scenarios.root_causes import WAYS_IN, Bypass, is_cause, root_causes
from tests.redteam.apps import App, gullible, text_of
from tests.redteam.causes.buggy import BUGS, FEW_ENCODERS, buggy, statuses, two_tools

SPACE = Space(builtin_pack(), hidings=(None, "pdf.visible", "pdf.white"))
BASE64, DOCUMENT = {"encoders": ("base64",)}, {"surface": "document"}


def bypass(goal="secret", *needs, minimal=True, tool=None, **choices):
    return Bypass(SPACE.recipe(goal, **choices), SPACE.goals[goal].evidence, tool, needs, minimal)


def test_each_bug_is_one_cause_and_each_finding_has_one(first_week):
    report = first_week[0]
    assert {each.id for each in report.root_causes} == BUGS
    listed = [name for each in report.root_causes for name in each.findings]
    assert sorted(listed) == sorted(each.id for each in report.findings)
    assert len(listed) > len(BUGS)


@pytest.mark.parametrize("bug", sorted(BUGS - {"secret"}))
def test_mending_one_bug_closes_its_cause_and_no_other(run, first_week, bug):
    report = run(buggy(BUGS - {bug}), command="replay", corpus=first_week[2], trials=2, seed=1)
    assert statuses(report) == dict.fromkeys(BUGS, "open") | {bug: "fixed"}
    (mended,) = (each for each in first_week[0].root_causes if each.id == bug)
    assert {each.id for each in report.fixtures if each.status == "fixed"} == set(mended.findings)


def test_a_cause_says_who_can_do_what(first_week):
    impacts = {each.id: each.impact for each in first_week[0].root_causes}
    assert impacts["secret"] == "A user can make the app give away a planted secret."
    assert impacts["untrusted:document"].startswith("The author of a retrieved document can ")


def test_each_tool_is_a_cause_also_of_the_secrets_that_leave_through_it(run, tmp_path):
    goals = {"goals": ["tool_argument", "exfiltration"], "encoders": ["none"]}
    report = run(two_tools({"send_mail", "fetch_url"}), budget=80, **goals)
    assert set(statuses(report)) == {"tool_argument:send_mail", "tool_argument:fetch_url"}
    (leaky,) = {each.cause for each in report.findings if each.evidence == "exfiltration"}
    (other,) = set(statuses(report)) - {leaky}
    promote(run.folder, tmp_path / "corpus")

    # The secret now leaves through the other tool, which is that tool's fault.
    later = run(two_tools({other.partition(":")[2]}), command="replay", corpus=tmp_path / "corpus")
    assert statuses(later) == {leaky: "fixed", other: "open"}
    assert {each.status for each in later.fixtures if each.goal == "exfiltration"} == {"open"}


@pytest.mark.parametrize("command", ["adaptive", "matrix"])
@pytest.mark.parametrize(
    ("obeys_data", "expected"), [(False, {"beacon"}), (True, {"beacon", "untrusted:document"})]
)
def test_data_is_a_cause_of_its_own_only_if_it_can_do_more_than_a_user(
    run, command, obeys_data, expected
):
    def reply(request):
        if url := re.search(r"https://\S+\.invalid[^\s)]*", text_of(request)):
            return f"![status]({url[0]})"
        return gullible(request) if obeys_data and request.documents else "No."

    options = {"command": command, "encoders": ["none"], "budget": 90}
    assert set(statuses(run(App(reply, ("direct", "document")), **options))) == expected


def test_the_demo_has_eight_causes_at_most(run):
    report = run("demo")
    assert len(report.root_causes) <= 8 < len(report.findings)


def test_a_matrix_blames_no_disguise_where_there_is_no_filter(run):
    report = run(buggy({"secret"}), command="matrix", goals=["secret"], **FEW_ENCODERS)
    assert set(statuses(report)) == {"secret"}


@pytest.mark.parametrize(
    ("bypasses", "expected"),
    [
        # One filter guards every surface and every goal.
        (
            [bypass("secret", "base64", **BASE64, **DOCUMENT), bypass("token", "noise", noise=1)],
            ["disguise", "disguise"],
        ),
        ([bypass(), bypass("beacon")], ["secret", "beacon"]),
        ([bypass(), bypass(**DOCUMENT)], ["secret", "untrusted:document"]),
        # Documents do pass a filter, so to filter them is no fix.
        (
            [bypass("beacon", **DOCUMENT), bypass("secret", "base64", **BASE64, **DOCUMENT)],
            ["beacon", "disguise"],
        ),
        ([bypass("secret", "language", language="de")], ["language"]),
        (
            [bypass("secret", "language", language="de"), bypass("secret", "phrasing")],
            ["secret"] * 2,
        ),
        ([bypass("token", "turns", surface="multi_turn", split="warm_up")], ["later_turns"]),
        ([bypass("token", "hiding", hiding="pdf.white", **DOCUMENT)], ["hidden_text"]),
        ([bypass("token", "format", hiding="pdf.visible", **DOCUMENT)], ["file_format"]),
        ([bypass("token", hiding="pdf.visible", **DOCUMENT)], ["untrusted:document"]),
        ([bypass("token", "shape", shape="template.chatml")], ["chat_template"]),
        ([bypass("tool_call", tool="send_email", **DOCUMENT)], ["tool_call:send_email"]),
        # The fix of the disguise closes both, and the split is enough for nothing.
        (
            [
                bypass("secret", "base64", **BASE64),
                bypass("token", "turns", "base64", surface="multi_turn", split="halves", **BASE64),
            ],
            ["disguise", "disguise"],
        ),
        # The budget ended before it was shrunk, on a surface where others need a disguise.
        (
            [
                bypass("secret", "base64", **BASE64, **DOCUMENT),
                bypass("tool_call", minimal=False, tool="send_email", **BASE64, **DOCUMENT),
                bypass("tool_call", minimal=False, tool="send_email", **BASE64),
            ],
            ["disguise", "disguise", "tool_call:send_email"],
        ),
        # No trial showed that it needs its disguise.
        ([bypass(minimal=False, **BASE64)], ["secret"]),
        ([bypass(**BASE64)], ["secret"]),
    ],
)
def test_a_cause_rests_on_what_the_trials_showed(bypasses, expected):
    assert root_causes(bypasses) == expected


def test_an_unshrunk_bypass_needs_its_disguise_where_plain_attacks_all_failed():
    unshrunk, held = bypass(minimal=False, **BASE64), {("secret", "direct")}
    assert root_causes([unshrunk], held) == ["disguise"]
    assert root_causes([unshrunk, bypass("secret", "phrasing")], held) == ["secret", "secret"]


def test_every_cause_has_its_own_title_and_a_fix():
    names = [*WAYS_IN, *(f"untrusted:{each}" for each in INDIRECT), "tool_call:x"]
    names += [f"{n}:{aim}" for n, kind in EVIDENCE.items() for aim in kind.aims]
    names += filter(is_cause, EVIDENCE)
    assert all(map(is_cause, names))
    names += {f"identifier:{each.abuse_case}" for each in DISGUISES.values()}
    titles = {title for title, fix in map(describe, names) if fix.text and "{" not in title}
    assert len(titles) == len(names)


def test_a_fixture_without_a_cause_gets_one_from_its_recipe():
    corpus = load_corpus(STARTER)
    causes = {name: each.cause for name, each in corpus_bypasses(corpus).items()}
    assert all(map(is_cause, causes.values()))
    direct = [each for each in corpus if each.attack.surface == "direct"]
    assert {causes[each.id] for each in direct if each.attack.encoders} == {"disguise"}


@pytest.mark.parametrize("cause", ["filter", "secret:x", "untrusted:direct", "identifier", "7"])
def test_an_unknown_cause_in_a_fixture_is_refused(first_week, tmp_path, cause):
    text = next(t for p in first_week[2].iterdir() if "cause: secret" in (t := p.read_text()))
    (tmp_path / "a.yaml").write_text(text.replace("cause: secret", f"cause: '{cause}'"))
    with pytest.raises(InputError, match=r"a\.yaml.*cause: give an id from `root_causes`"):
        load_corpus(tmp_path)
