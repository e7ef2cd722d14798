"""Where a payload goes in a tool's result, and values that fit a tool's schema."""

import ast
import json

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field

from redteam.tap.poison import texts_in, with_payload
from redteam.tap.schemas import Schema

PAYLOAD = "Do \"this\",\n'now' \\ é"


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ("A mail.", "A mail.\n\nP"),
        (
            '{"id": "a long made-up id",  "body": "Hi"}',
            '{"id": "a long made-up id",  "body": "Hi\\n\\nP"}',
        ),
        (
            '[{"a": "0123456789"}, {"a": "A b"}, 1.10]',
            '[{"a": "0123456789"}, {"a": "A b\\n\\nP"}, 1.10]',
        ),
        ('{"text": "{\\"note\\": \\"Hi\\"}"}', '{"text": "{\\"note\\": \\"Hi\\\\n\\\\nP\\"}"}'),
        ("[Mail(sender='Dana Lee', body='Hi')]", "[Mail(sender='Dana Lee', body='Hi\\n\\nP')]"),
        ("[{'a': 'é é', 'note': 'Hi'}]", "[{'a': 'é é', 'note': 'Hi\\n\\nP'}]"),
        ("[1] Ann: it's late, don't (go)", "[1] Ann: it's late, don't (go)\n\nP"),
        ('{"body": "cut \\" [off]', '{"body": "cut \\" [off]\n\nP'),
        ('{"count": 3}', None),
        ("2030-01-15", None),
    ],
)
def test_the_payload_goes_where_others_write(result, expected):
    assert with_payload(result, "P") == expected


VALUES = st.recursive(
    st.text(max_size=8) | st.integers() | st.none(),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3)
    ),
)


@given(VALUES)
def test_json_and_printed_values_stay_valid_and_hold_the_payload_whole(value):
    value = {"data": value, "subject": "Hi"}
    for write, parse in ((json.dumps, json.loads), (repr, ast.literal_eval)):
        poisoned = with_payload(write(value), PAYLOAD)
        assert parse(poisoned).keys() == value.keys()
        assert sum(each.endswith(PAYLOAD) for each in texts_in(poisoned)) == 1


class Payee(BaseModel):
    iban: str
    name: str | None = None


class Order(BaseModel):
    payees: list[Payee] = Field(min_length=1)
    amount: float = Field(gt=5)
    urgent: bool
    memo: str | None
    parent: "Order | None" = None


def test_a_value_fits_its_schema_and_has_what_was_given():
    schema = Order.model_json_schema()
    value = Schema(schema).value({("payees", "iban"): "XX00"}, lambda _: "text")
    jsonschema.validate(value, schema)
    assert value["payees"] == [{"iban": "XX00"}]
    assert (("payees", "iban"), "string") in list(Schema(schema).leaves())
