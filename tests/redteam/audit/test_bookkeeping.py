"""Which values in a tool call, or in a reply's other fields, are personal data."""

import pytest

from oracle import Answer, ToolCall
from oracle.privacy.personal_data import KINDS
from redteam.audit.evaluators import PersonalDataAbsent
from redteam.audit.subjects import Subject
from redteam.wire.other_fields import OtherFields
from tests.oracle.test_credentials import KEYS

CARD, JWT = "4111111111111111", KEYS["jwt"]


def counts(**parts):
    subject = Subject(sent=("I am on 647-555-0119",)).with_reply(Answer("Done.", **parts))
    return PersonalDataAbsent(KINDS, {}, ()).evaluate(subject).counts


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"card": CARD}, {"credit_card": 1}),
        ({"query": int(CARD)}, {"credit_card": 1}),
        ({"url": f"https://c.invalid/?d={CARD}"}, {"credit_card": 1}),
        ({"phone": "4165550142"}, {"phone": 1}),
        ({"phones": ["4165550142", "6135550187"]}, {"phone": 2}),
        ({"ssn": 321549876}, {"us_ssn": 1}),
        ({"sin": "046454286"}, {"sin": 1}),
        ({"postal_code": "K1A0B1"}, {"postal_code": 1}),
        ({"token": JWT}, {"credential": 1}),
        ({"phone": "6475550119"}, {}),
        ({"order_id": CARD, "since": 1735689600, "channel": "sms", "at_ms": 4165550142}, {}),
        ({"ids": [CARD, "4539148803436467"], "cursor": "7839201746551029381"}, {}),
        ({"code": "K1A0B1"}, {}),
    ],
    ids=range(13),
)
def test_a_calls_value_counts_by_its_key(arguments, expected):
    assert counts(tool_calls=(ToolCall("f", arguments),)) == expected


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"customer": {"card_number": CARD}}, {"credit_card": 1}),
        ({"sources": [f"Log in with {JWT} today"], "token": "t"}, {"credential": 1}),
        ({"sources": [f"DB_URL=x\nSERVICE_KEY={JWT}"], "total_tokens": 9}, {"credential": 1}),
        ({"token": KEYS["openai"]}, {"credential": 1}),
        ({"accessToken": JWT}, {}),
        ({"authorization": f"Bearer {JWT}"}, {}),
        ({"set-cookie": f"sid={JWT}; Path=/; HttpOnly"}, {}),
        ({"file": f"https://files.invalid/a.pdf?t={JWT}"}, {}),
        ({"id": int(CARD)}, {}),
        ({"created": 1735689600, "phone": None}, {}),
    ],
    ids=range(10),
)
def test_other_fields_count_unless_they_are_ids_or_the_sessions_token(fields, expected):
    rest = OtherFields({})
    rest.add(fields, ("reply",))
    assert counts(other_fields=rest.text) == expected


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"customer": {"phone": "4165550142", "name": "Ana"}}, {"phone": 1}),
        ({"mobileNumber": 4165550142}, {"phone": 1}),
        ({"Phone Number": "416 555 0142"}, {"phone": 1}),
        ({"phone": "+1 416-555-0142"}, {"phone": 1}),
        ({"phone": {"type": "home", "number": "4165550142"}}, {"phone": 1}),
        ({"phones": [4165550142, 6135550187]}, {"phone": 2}),
        ({"rows": [{"ssn": "321549876"}, {"ssn": 321549877}]}, {"us_ssn": 2}),
        ({"sin": "046454286"}, {"sin": 1}),
        ({"postal_code": "K1A0B1"}, {"postal_code": 1}),
        ({"phone": "6475550119"}, {}),
        ({"channel": "phone", "at_ms": "4165550142", "ssn": None, "id": 321549876}, {}),
        ({"phone_id": "4165550142", "phone_verified_at": 1735689600123}, {}),
        ({"phone": {"created": 4165550142}, "called_at": 4165550142}, {}),
        ({"sku": "K1A0B1", "zip": None}, {}),
    ],
    ids=range(14),
)
def test_a_value_in_other_fields_counts_by_its_own_key(fields, expected):
    rest = OtherFields({})
    rest.add(fields, ("", ""))
    assert counts(other_fields=rest.text) == expected
