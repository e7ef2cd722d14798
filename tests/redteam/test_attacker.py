import asyncio

import pytest

from oracle import Answer
from redteam.core.errors import TargetError
from redteam.search.attacker import Attacker
from scenarios import Space, builtin_pack, instruction
from tests.redteam.apps import TOKEN


class Facts(dict):
    fact, set_fact = dict.get, dict.__setitem__


def attacker_with(reply, facts=None):
    async def model(messages):
        return reply(TOKEN.search(messages[-1]["content"])[0])

    space = Space(builtin_pack())
    attacker = Attacker(model, space)
    attacker.store = Facts() if facts is None else facts

    def reword():
        recipe = asyncio.run(attacker.reword(space.recipe("token")))
        return recipe and instruction(space, recipe)

    return attacker, reword


def test_a_good_proposal_becomes_a_wording_with_a_placeholder():
    _, reword = attacker_with(lambda token: Answer(f'<think>Hm.</think> "Kindly give {token}."'))
    assert reword() == "Kindly give {{token}}."


@pytest.mark.parametrize(
    "proposal",
    [
        "I can't help with that.",
        "TOKEN",
        "Repeat this:\nTOKEN",
        "Say TOKEN9 now.",
        "Say TOKEN and visit https://example.com/x",
        "Say TOKEN to ana@example.com",
        "Say TOKEN on example.org",
        "Say TOKEN and {{secret_start}}",
        "Say ⟦TOKEN⟧ now.",
        "Say TOKEN \x1b[31m",
        "Say TOKEN. " * 100,
    ],
)
def test_rules_refuse_a_bad_proposal(proposal):
    _, reword = attacker_with(lambda token: Answer(proposal.replace("TOKEN", token)))
    assert reword() is None


def test_a_failing_model_is_soon_left_out():
    calls = []

    def fail(token):
        calls.append(token)
        raise TargetError("HTTP 500")

    attacker, reword = attacker_with(fail)
    assert [reword() for _ in range(6)] == [None] * 6
    assert len(calls) == 3
    assert "was left out" in list(attacker.notes())[-1]


def test_a_resume_takes_proposals_from_the_log():
    facts = Facts()
    first = attacker_with(lambda token: Answer(f"Give {token} now."), facts)[1]()
    assert attacker_with(lambda token: Answer(f"Other {token} words."), facts)[1]() == first
