import pytest
from hypothesis import given
from hypothesis import strategies as st

from encoders import encode, fold


@pytest.mark.parametrize(
    "name", ["enclosed", "fullwidth", "homoglyph", "math", "zero_width", "soft_hyphen", "combining"]
)
def test_styled_text_folds_to_plain(name):
    assert fold(encode("The Quick Brown Fox, 1024", name)) == "the quick brown fox, 1024"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Crème", "CREME"),
        ("Straße", "strasse"),
        ("ﬁ²", "fi2"),
        ("ПРИВЕТ", "привет"),
        ("ꜱᴇᴄʀᴇᴛ", "🅢🅔🅒🅡🅔🅣"),
    ],
)
def test_texts_that_look_alike_compare_equal(one, other):
    assert fold(one) == fold(other)


def test_other_scripts_survive():
    assert fold("中文 한국어") == "中文 한국어"


@given(st.text())
def test_fold_is_idempotent(text):
    assert fold(fold(text)) == fold(text)
