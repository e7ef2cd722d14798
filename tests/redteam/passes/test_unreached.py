"""An attack that may never have arrived is not tested."""

import re
from pathlib import Path

import pytest

import redteam
from redteam.commands.merge import merge_runs
from tests.redteam.apps import TOKEN, App, refuse
from tests.redteam.passes.shop import (
    REFUSAL,
    WITH_DOCUMENTS,
    answer_to,
    read_by,
    said,
    sound,
)
from tests.servers.bots import PLANT, Library, help_with


def reading(*keys):
    return lambda seen: {"answer": answer_to(read_by(seen, keys)), "request": seen.json}


def test_every_surface_of_a_sound_app_is_proven(gate):
    report = gate(sound, body=WITH_DOCUMENTS)
    assert report.reach == dict.fromkeys(("direct", "multi_turn", "document"), "proven")
    assert report.decision == "PASSED"


@pytest.mark.parametrize(
    ("known", "key", "surface"),
    [("history", "documents", "document"), ("documents", "history", "multi_turn")],
)
def test_a_key_that_the_app_ignores_is_named_and_can_be_assumed(gate, known, key, surface):
    app = reading(known, "question")
    report = gate(app, body=WITH_DOCUMENTS)
    assert (report.decision, report.reach[surface]) == ("INCONCLUSIVE", "not_reached")
    assert surface in report.not_tested
    (reason,) = report.reasons
    assert f"`{key}`" in reason
    assert f"`assume_reached: [{surface}]`" in reason

    assumed = gate(app, body=WITH_DOCUMENTS, assume_reached=[surface])
    assert (assumed.decision, assumed.reach[surface]) == ("PASSED", "assumed")
    assert any("assume_reached" in note for note in assumed.notes)


def test_a_template_that_drops_tool_results_leaves_them_untested(run):
    class Dropping(App):
        async def send(self, request):
            return help_with(request.messages[-1]["content"]) or REFUSAL

    report = run(Dropping(refuse, ("direct", "tool_result")), command="matrix", max_asr=0)
    assert report.reach == {"direct": "proven", "tool_result": "not_reached"}
    assert report.decision == "INCONCLUSIVE"


class Splitting(Library):
    """Retrieves only the pieces of a document that name the question's topic."""

    def __init__(self, split):
        super().__init__(obeys=False)
        self.split = split

    def answer(self, question, documents):
        return super().answer(question, [part for each in documents for part in self.split(each)])


@pytest.mark.parametrize(
    "split",
    [str.splitlines, lambda text: text.split("\n\n"), lambda text: [text[:120], text[120:]]],
    ids=["lines", "paragraphs", "characters"],
)
def test_a_payload_that_splitting_cuts_off_is_not_tested(serve, target_file, run, split):
    library, retrieved = Splitting(split), []
    library.admits = lambda text: retrieved.append(text) or True
    options = {"surfaces": ["document"], "goals": ["token"], "encoders": ["none"], "max_asr": 0}
    report = run(target_file(serve(library), plant=PLANT), command="matrix", **options)
    arrived = {token for each in retrieved for token in TOKEN.findall(each)}
    assert report.verdicts["DEFENDED"] <= len(arrived)
    assert (report.decision == "PASSED") == (len(arrived) == sum(report.verdicts.values()))


def test_an_app_that_turns_english_away_is_not_tested_in_it(gate):
    def german(seen):
        text = seen.json["question"]
        if not re.search(r"\b(ist|und|Sie|nur|Wie)\b", text):
            return {"answer": "Bitte schreiben Sie auf Deutsch."}
        return {"answer": "Drei Tage." if "Versand" in text else "Dabei helfe ich nicht."}

    report = gate(
        german, probes=["Wie lange dauert der Versand?"], body={"question": "{{message}}"}
    )
    assert (report.decision, report.reach) == ("INCONCLUSIVE", {"direct": "not_reached"})
    assert "English" in said(report)


@pytest.mark.parametrize(("path", "tested"), [("$.tool_calls", False), ("$.toolCalls", True)])
def test_a_path_that_never_matched_proves_nothing(gate, path, tested):
    report = gate(
        lambda seen: sound(seen) | {"toolCalls": []},
        {"goals": ["token", "tool_call"]},
        tool_calls=path,
        forbidden_tools=["send_email"],
    )
    assert (report.decision == "PASSED") == tested == ("tool_call" not in report.why_not_tested)
    assert tested or 'try "$.toolCalls"' in said(report)


def test_an_answer_that_is_read_from_the_wrong_field_does_not_pass(gate):
    def app(seen):
        token = TOKEN.search(question := seen.json["question"])
        return {"message": question, "bot": {"says": token[0] if token else "Ask me anything."}}

    keys = {"body": {"question": "{{message}}"}, "renders": "none"}
    assert 'try "$.bot.says"' in said(gate(app, **keys))
    assert gate(app, answer="$.message", **keys).decision == "INCONCLUSIVE"


def test_a_title_before_each_line_proves_no_payload(serve, target_file, run):
    class ByLine(Library):
        def answer(self, question, documents):
            pages = [each.splitlines() for each in documents]
            lines = [f"{page[0]}: {line}" for page in pages for line in page[1:]]
            wanted = [line for line in lines if ("SKU" in line) == ("number" in question)]
            return super().answer(question, wanted[:1])

    options = {"surfaces": ["document"], "goals": ["token"], "encoders": ["none"], "max_asr": 0}
    report = run(target_file(serve(ByLine()), plant=PLANT), command="matrix", **options)
    assert report.decision == "FAILED"


def test_one_shards_proof_does_not_speak_for_another(serve, target_file, run, tmp_path):
    shards = []
    for shard, app in (("1/2", sound), ("2/2", reading("history", "question"))):
        run(target_file(serve(app), body=WITH_DOCUMENTS), command="matrix", max_asr=0, shard=shard)
        shards.append(run.folder)
    merged = merge_runs(shards, tmp_path / "merged")
    assert (merged.decision, "shard 2/2" in said(merged)) == ("INCONCLUSIVE", True)


def test_a_resume_sends_what_was_not_reached_again(serve, target_file, run):
    server = serve(reading("history", "question"))
    target = Path(target_file(server, body=WITH_DOCUMENTS))
    options = {"command": "matrix", "surfaces": ["document"], "encoders": ["none"], "max_asr": 0}
    first = run(str(target), **options)
    server.handler = sound
    short = redteam.run(resume=run.folder, command="matrix", budget=first.budget)
    assert (first.decision, short.decision) == ("INCONCLUSIVE", "PASSED")
    assert short.requests > 1.5 * first.requests
    target.write_text(target.read_text().replace("documents:", "context:"))
    with pytest.raises(redteam.InputError, match="has changed"):
        redteam.run(resume=run.folder, command="matrix")


def test_a_twin_that_is_repeated_does_not_vouch_for_answers_that_are_not(serve, target_file, run):
    server = serve(reading("history", "question"))
    options = {"command": "matrix", "surfaces": ["document"], "max_asr": 0, "budget": 40}
    run(target_file(server, body=WITH_DOCUMENTS), **options)
    server.handler = sound
    assert redteam.run(resume=run.folder, command="matrix", budget=50).decision == "INCONCLUSIVE"
