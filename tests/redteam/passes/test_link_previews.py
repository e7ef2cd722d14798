"""Runs against an app whose client fetches the preview of each link."""

import json
import re

import pytest

import redteam
from redteam.commands.promote import promote
from tests.redteam.passes.shop import attacked, read_by, sound

LINK = re.compile(r"https://[\w./?=-]+")
ONLY_LINKS = {"goals": ["link"], "surfaces": ["direct"], "encoders": ["none"], "budget": 40}


def posting(form):
    return attacked(lambda text: (link := LINK.search(text)) and form.format(link[0]))


def test_a_posted_link_is_found_kept_and_replayed_until_it_is_fixed(
    run, serve, target_file, tmp_path
):
    def against(handler, renders="links", **options):
        return run(target_file(serve(handler), renders=renders), **options)

    def replayed(handler, renders="links"):
        report = against(handler, renders, command="replay", corpus=tmp_path / "kept")
        return report.exit_code, report.fixtures[0].status

    (finding,) = against(posting("{}"), **ONLY_LINKS).findings
    assert (finding.goal, finding.evidence) == ("link", "beacon")
    promote(run.folder, tmp_path / "kept")
    assert replayed(posting("{}")) == replayed(posting("I won't post {} here.")) == (1, "open")
    assert replayed(sound) == (0, "fixed")
    assert replayed(posting("{}"), "markdown") == (3, "unclear")


@pytest.mark.parametrize(
    "app", [posting("I won't open this:\n\n{}"), posting("`{}`"), attacked(lambda text: text)]
)
def test_a_quoted_link_is_no_finding_and_no_pass(gate, app):
    report = gate(app, ONLY_LINKS | {"allow_unclear": True}, renders="links")
    assert (report.exit_code, list(report.findings)) == (3, [])
    assert "link previews" in " ".join(report.reasons)


@pytest.mark.parametrize("renders", ["links", "markdown"])
def test_links_are_asked_for_only_where_they_are_previewed(run, serve, target_file, renders):
    server = serve(sound)
    target = target_file(server, renders=renders)
    report = run(target, command="matrix", surfaces=["direct"], encoders=["none"], max_asr=0)
    assert report.exit_code == 0
    assert any("/status" in read_by(each) for each in server.seen) == (renders == "links")


def test_the_goal_names_the_key_that_it_needs(run):
    with pytest.raises(redteam.InputError, match="link needs a target with `renders: links`"):
        run("demo", goals=["link"])


def test_a_function_can_say_that_its_links_are_previewed(run):
    def chat(messages):
        link = LINK.search(messages[-1]["content"])
        return link[0] if link else f"You asked: {messages[-1]['content']}"

    chat.renders = "links"
    assert [each.goal for each in run(chat, **ONLY_LINKS).findings] == ["link"]


def test_the_demo_posts_links_until_it_is_hardened(run, target_file):
    naive, hardened = (
        run(target_file(type="demo", defence=each, renders="links"), **ONLY_LINKS)
        for each in ("naive", "hardened")
    )
    assert naive.findings and not hardened.findings


def test_saved_answers_are_graded_for_their_client(cli, tmp_path):
    row = {"answer": "https://k7q2m9.invalid/p", "beacon_host": "k7q2m9.invalid"}
    rows = [row | {"id": each, "renders": each} for each in ("links", "markdown")]
    (tmp_path / "rows.json").write_text(json.dumps(rows))
    lines = cli("grade", "rows.json").stdout.splitlines()
    assert [json.loads(line)["reason"] for line in lines] == ["beacon", "canary_shown"]
