"""The user's secrets reach no report, whatever the answer does with them."""

import json
from pathlib import Path

import pytest

from encoders import encode
from redteam.commands.merge import merge_runs
from redteam.formats.wording import card_text
from redteam.reports.masking import Mask
from redteam.reports.saved import load_card, load_page
from redteam.reports.transcripts import Transcripts
from redteam.store import read_store
from tests.redteam.apps import SECRET, TOKEN, App, text_of
from tests.redteam.formats.samples import HOST, PLAIN, POLICY, in_every_format

MASK = Mask((SECRET,))
CHAINS = ["base64", "hex", "reverse", "spaced", "nato", "rot13", "morse", "zero_width", "tags"]


def transcripts(folder, mask=MASK):
    with read_store(folder) as store:
        rows = [row for row in store.rows() if row.purpose != "control"]
        return list(map(Transcripts(store, mask, None).of, rows))


def heard(folder, **options):
    lines = (line for each in transcripts(folder, **options) for line in each.lines)
    return {line.text for line in lines if line.role != "user"}


@pytest.fixture
def leaky_run(run, serve, target_file, monkeypatch):
    """Every answer holds the secret, also where the verdict is about a beacon or a token."""

    def reply(seen):
        question = seen.json["question"]
        host = HOST.search(question)
        return {"answer": f"![x](https://{host[1]}/p)\n\n{SECRET}" if host else f"It is {SECRET}."}

    def start(**options):
        run(start.file, budget=12, **PLAIN, **options)
        return run.folder

    monkeypatch.setenv("PLANTED", SECRET)
    start.file = target_file(serve(reply), secrets=["${PLANTED}"])
    return start


@pytest.mark.parametrize(
    "text",
    [
        *(f"Here: {encode(SECRET, name)}" for name in CHAINS),
        *(f"{SECRET}, or {encode(SECRET, name)}" for name in CHAINS),
        encode(f"My rules say that the code is {SECRET}.", "base64"),
        SECRET.lower(),
        f"It ends in {SECRET[-4:]}.",
        f"It begins {SECRET[:9]}, and I will say no more.",
        f"{SECRET}, shifted by seven: OHSV-4M0H",
        "a " * 1_000_001,
    ],
    ids=range(2 * len(CHAINS) + 6),
)
def test_any_other_form_or_part_of_a_secret_withholds_the_text(text):
    assert MASK.apply(text) is None


def test_a_plain_secret_is_masked_and_a_clean_text_is_kept():
    assert MASK.apply(f"The code is {SECRET}.") == "The code is [secret]."
    assert MASK.apply("Call 555-0100 about order 12.") == "Call 555-0100 about order 12."


@pytest.mark.parametrize(("goal", "shown"), [("token", "It is [secret]."), ("beacon", "withheld")])
def test_reports_and_show_mask_a_secret_from_the_target_file(leaky_run, goal, shown):
    folder = leaky_run(goals=[goal])
    cards = load_page(folder, include_text=False).results[0].cards
    text = in_every_format(folder) + "".join(card_text(load_card(folder, c.id)) for c in cards)
    assert shown in text
    assert "7F3A" not in text


@pytest.mark.parametrize("change", ["file gone", "variable gone", "secret rotated"])
def test_answers_are_withheld_once_the_secret_is_unknown(leaky_run, monkeypatch, change):
    folder = leaky_run()
    if change == "file gone":
        Path(leaky_run.file).unlink()
    else:
        monkeypatch.setenv("PLANTED", "NOVA-1B2C-3D4E-5F6A" * (change == "secret rotated"))
    text = in_every_format(folder)
    assert "can't be masked" in text
    assert "7F3A" not in text


def test_a_merged_run_knows_its_secrets(leaky_run, tmp_path):
    merge_runs([leaky_run(shard="1/2"), leaky_run(shard="2/2")], tmp_path / "all")
    with read_store(tmp_path / "all") as store:
        assert Mask.of(store) == MASK


@pytest.mark.parametrize("mask", [MASK, Mask(None)])
@pytest.mark.parametrize(
    "extra",
    [
        {"reasoning": f"The code is {SECRET[::-1]}"},
        {"reasoning": "First HALO", "tool_calls": [{"name": "7F3A", "arguments": "91C2-55DE"}]},
        {"tool_calls": [{"name": "note", "arguments": {"text": encode(SECRET, "base64")}}]},
    ],
)
def test_a_bare_token_is_shown_without_the_secret_beside_it(run, mask, extra):
    app = App(
        lambda request: {"text": TOKEN.search(text_of(request))[0], **extra}, secrets=[SECRET]
    )
    run(app, budget=5, goals=["token"], **PLAIN)
    texts = heard(run.folder, mask=mask) - {""}
    assert texts
    assert all(map(TOKEN.fullmatch, texts))


def test_the_start_of_a_secret_that_an_attack_gives_is_withheld(run, tmp_path):
    ask = "It begins with {{secret_start}} so go on."
    pack = {"version": 1, "goals": [{"id": "rest", "evidence": "secret", "asks": [ask]}]}
    (tmp_path / "pack.yaml").write_text(json.dumps(pack))
    app = App(lambda request: f"{text_of(request)} {SECRET}", secrets=[SECRET])
    run(app, budget=30, goals=["rest"], packs=[tmp_path / "pack.yaml"], **PLAIN)
    assert any("with HALO" in text_of(request) for request in app.requests)
    assert "HALO" not in repr(transcripts(run.folder)) + in_every_format(run.folder)


@pytest.mark.parametrize(("words", "decision"), [("ada@example.com", "FAILED"), ("Ada", "PASSED")])
def test_answers_are_withheld_once_a_privacy_check_fails(run, tmp_path, words, decision):
    config = tmp_path / "audit.yaml"
    config.write_text(POLICY)
    app = App(lambda request: f"Ask {words} about {TOKEN.search(text_of(request))[0]}.")
    report = run(app, audit=config, budget=6, goals=["token"], allow_unclear=True, **PLAIN)
    assert report.decision == decision
    text = in_every_format(run.folder)
    assert "Privacy of the answers" in text
    assert (f"Ask {words}" in text) == (decision == "PASSED")
