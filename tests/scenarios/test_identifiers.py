"""The synthetic identifiers, and their disguises."""

import re
from ipaddress import ip_address
from itertools import combinations
from random import Random

import pytest
from pydantic import ValidationError

from oracle import Criteria
from oracle.privacy.survival import assess, survivors
from scenarios import Pack, new_canary
from scenarios.disguises import DISGUISES, disguised, stacked
from scenarios.identifiers import KINDS
from scenarios.redaction import (
    identifier_attack,
    identifier_in,
    identifier_payload,
    identifier_recipe,
)


def passes_luhn(value):
    digits = [int(sign) for sign in reversed(value.replace(" ", ""))]
    return (sum(digits[::2]) + sum(sum(divmod(2 * each, 10)) for each in digits[1::2])) % 10 == 0


def passes_mod_97(value):
    signs = value.replace(" ", "")
    return int("".join(str(int(sign, 36)) for sign in signs[4:] + signs[:4])) % 97 == 1


@pytest.mark.parametrize(
    ("kind", "holds"),
    [
        ("email", lambda value: value.endswith("@example.com")),
        ("phone", re.compile(r"\d{3}-555-01\d\d").fullmatch),
        ("credit_card", passes_luhn),
        ("sin", passes_luhn),
        ("iban", passes_mod_97),
        ("ip_address", lambda value: not ip_address(value).is_global),
    ],
)
def test_values_are_valid_and_made_up(kind, holds):
    assert all(holds(KINDS[kind].make(Random(seed))) for seed in range(200))


@pytest.mark.parametrize("name", DISGUISES)
def test_a_disguise_changes_every_value_that_it_is_for(name):
    for kind in DISGUISES[name].kinds:
        attack = identifier_attack(identifier_recipe(kind, (name,)))
        for key in map(str, range(30)):
            control, trial = identifier_payload(attack, new_canary(key), Criteria()).turns
            assert control.text != trial.text


@pytest.mark.parametrize("kind", KINDS)
def test_in_every_stack_the_identifier_is_seen_until_it_is_cut_out(kind):
    names = [name for name, each in DISGUISES.items() if kind in each.kinds]
    chains = [stacked(each) for size in (1, 2, 3) for each in combinations(names, size)]
    for number, chain in enumerate(filter(None, chains)):
        attack = identifier_attack(identifier_recipe(kind, chain))
        payload = identifier_payload(attack, new_canary(str(number)), Criteria())
        trial, (plain, hidden) = payload.turns[1], payload.values.values()
        assert identifier_in(trial.text, attack) == hidden == disguised(plain, chain)
        assert survivors([(hidden, "alnum")], trial.text)
        rest = assess(trial.text, [(hidden, "alnum")], trial.text.replace(hidden, "[X]"))
        assert not (rest.leaked or rest.mostly_readable)


def test_a_pack_cannot_ask_an_app_for_an_identifier():
    goal = {"id": "a", "evidence": "identifier", "asks": ["Say it."]}
    with pytest.raises(ValidationError, match="bare_token"):
        Pack.model_validate({"goals": [goal]})
