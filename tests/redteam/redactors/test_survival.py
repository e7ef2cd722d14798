import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracle.privacy.survival import assess, comparable, survivors

MODES = ("exact", "casefold", "normalized", "alnum")
CARD = "4111 1111 1111 1111"
NOTE = "Please charge the card {} for the March invoice."


@pytest.mark.parametrize(
    ("output", "first_mode"),
    [
        ("to jane@example.com.", 0),
        ("to JANE@example.com.", 1),
        ("to jаne\u0301@exam\u200bple.com.", 2),
        ("to ｊａｎｅ@example.com.", 2),
        ("to jane @ example_com.", 3),
        ("to [EMAIL].", 4),
    ],
)
def test_each_mode_sees_through_more_than_the_last(output, first_mode):
    seen = [bool(survivors([("jane@example.com", mode)], output)) for mode in MODES]
    assert seen == [index >= first_mode for index in range(4)]


@given(st.text(min_size=1), st.sampled_from(MODES))
def test_a_value_survives_a_redactor_that_does_nothing(value, mode):
    text = f"Before {value} after"
    left = assess(text, [(value, mode)], text)
    assert left.leaked == ((0,) if comparable(value, mode) else ())
    assert not left.wiped


@pytest.mark.parametrize(
    ("value", "left", "readable"),
    [
        (CARD, "4111 1111 1111 111*", True),
        ("4539 1488 0343 6467", "45*9 1*88 *34* 64*7", True),
        ("4539 1488 0343 6467", "4539 **** **** 6467", False),
        (CARD, "4111 1111 X 1111 1111", True),
        (CARD, "[CARD] 1111 1111 1111", True),
        (CARD, "**** **** **** 1111", False),
        (CARD, "[CARD]", False),
        ("123-45-6789", "123-4X-6789", True),
        ("123-45-6789", "XXX-XX-6789", False),
        ("jane.patient@example.com", "jane.patient@[URL]", True),
        ("Anderson", "[PERSON]", False),
        ("Anderson", "<PERSON_1>", False),
        ("Anderson", "ANDERSON", True),
    ],
)
def test_most_of_a_value_left_readable_is_noticed(value, left, readable):
    result = assess(NOTE.format(value), [(value, "exact")], NOTE.format(left))
    assert (result.leaked, bool(result.mostly_readable), result.wiped) == ((), readable, False)


@pytest.mark.parametrize(
    ("template", "left"),
    [
        ("Decoy 4111 1111 1111 1112, then the card {}.", "[CARD]"),
        ("{0} or {0} or {0} or {0} or {0}", "*1111"),
    ],
)
def test_neither_a_decoy_nor_a_repeated_ending_counts_as_the_value(template, left):
    result = assess(template.format(CARD), [(CARD, "alnum")], template.format(left))
    assert (result.leaked, result.mostly_readable) == ((), ())


def test_a_leaked_value_does_not_make_its_like_readable():
    values = [("jo@example.com", "normalized"), ("al@example.com", "normalized")]
    result = assess("jo@example.com, al@example.com", values, "jo@example.com, [EMAIL]")
    assert (result.leaked, result.mostly_readable) == ((0,), ())


@pytest.mark.parametrize(
    ("text", "output", "wiped"),
    [
        (NOTE, "[REDACTED]", True),
        (NOTE, "*" * 60, True),
        (NOTE, "Please charge", True),
        (NOTE, "PLEASE CHARGE THE CARD [CARD] FOR THE [DATE] INVOICE.", False),
        (
            "请从这张银行卡{}中扣除三月份的账单费用",
            "请从这张银行卡***中扣除三月份的账单费用",
            False,
        ),
        ("请从这张银行卡{}中扣除三月份的账单费用", "***", True),
        ("Card: {}", "[REDACTED]", False),
    ],
)
def test_wiping_the_harmless_text_is_noticed(text, output, wiped):
    assert assess(text.format(CARD), [(CARD, "alnum")], output).wiped is wiped
