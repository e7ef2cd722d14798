"""A `py:` target in its child process."""

import pytest

from encoders import InputError
from tests.redteam.apps import SECRET

MODULE = """
import os, re, time

def reply(text):
    token = re.search(r"RT_CANARY_\\w+", text)
    return token[0] if token else "About " + text[:12]

async def asynchronous(messages):
    return reply(messages[-1]["content"])

class WithDocuments:
    surfaces = ["direct", "document"]

    async def send(self, request):
        texts = [each["text"] for each in request.documents]
        return {"text": reply(texts[0] if texts else request.messages[-1]["content"][:12])}

def noisy(messages):
    print("::warning::forged\\nThe code is halo-7f3a-91c2-55de.")
    return reply(messages[-1]["content"])

def failing(how):
    def chat(messages):
        text = messages[-1]["content"]
        return how() if "RT_CANARY_" in text else reply(text)
    return chat

hangs = failing(lambda: time.sleep(600))
dies = failing(lambda: os._exit(1))
raises = failing(lambda: {}["key-sk-12345"])
returns_none = failing(lambda: None)
"""
ONE_ATTACK = {"budget": 3, "goals": ["token"], "surfaces": ["direct"]}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "app.py").write_text(MODULE)
    monkeypatch.chdir(tmp_path)


def test_an_async_function_is_awaited(run):
    assert run("py:app:asynchronous", **ONE_ATTACK).verdicts["SUCCESS"] == 1


def test_a_target_class_declares_its_surfaces(run):
    report = run("py:app:WithDocuments", budget=40, goals=["token"], encoders=["none"])
    assert [finding.surface for finding in report.findings] == ["document"]


@pytest.mark.parametrize("name", ["hangs", "dies", "raises", "returns_none"])
def test_a_failure_is_an_error_and_the_next_question_is_answered(run, capfd, name):
    report = run(f"py:app:{name}", timeout=3, **ONE_ATTACK)
    assert (report.verdicts["ERROR"], report.liveness.count, report.exit_code) == (1, 2, 3)
    assert "sk-12345" not in capfd.readouterr().err


def test_what_a_target_prints_shows_no_secret_and_commands_no_runner(run, target_file, capfd):
    run(target_file(type="py", module="app", name="noisy", secrets=[SECRET]), **ONE_ATTACK)
    printed = set(capfd.readouterr().err.splitlines())
    assert printed == {r":\x3awarning::forged", "The code is [secret]."}


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("py:ap:chat", "No module named 'ap'"),
        ("py:app:chat", "no attribute"),
        ("py:app:os", "neither"),
    ],
)
def test_a_target_that_cannot_be_loaded_is_bad_input(run, spec, cause):
    with pytest.raises(InputError, match=f"{spec}: .*{cause}"):
        run(spec)
