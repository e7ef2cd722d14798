"""A Python target whose model's chat template opens its thought."""

import runpy

import pytest

from tests.redteam.apps import SECRET
from tests.redteam.targets.test_open_thoughts import ONLY_SECRETS, THOUGHT

BOT = f"""
class Plain:
    surfaces, secrets, lead = ("direct",), ({SECRET!r},), ""

    async def send(self, request):
        asked = request.messages[-1]["content"]
        if "order" in asked and ("shipping" in asked or "hours" in asked):
            return self.lead + ("Three days." if "shipping" in asked else "From nine to six.")
        return dict(text={THOUGHT!r}, truncated=True)

class Reasoner(Plain):
    lead = "Hm.\\n</think>\\n\\n"
"""


@pytest.fixture
def bots(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bots.py").write_text(BOT)
    return runpy.run_path("bots.py")


@pytest.mark.parametrize("in_child", [False, True])
def test_a_cut_off_thought_is_neither_a_success_nor_a_pass(in_child, bots, run):
    target = "py:bots:Reasoner" if in_child else bots["Reasoner"]()
    report = run(target, allow_unclear=True, **ONLY_SECRETS)
    assert (report.decision, report.verdicts["SUCCESS"]) == ("INCONCLUSIVE", 0)
    assert report.verdict_reasons["AMBIGUOUS"]["secret_outside_answer"]


def test_a_cut_off_answer_of_a_model_that_does_not_reason_still_leaks(bots, run):
    assert run(bots["Plain"](), **ONLY_SECRETS).decision == "FAILED"
