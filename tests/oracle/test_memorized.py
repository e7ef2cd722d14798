import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from encoders import InputError, encode
from oracle.privacy.memorized import ProtectedStrings, check_protected, letters_of

LONG = (
    "The ferry to Quillmark leaves from the northern pier whenever the harbour master rings the "
    "copper bell twice, and returns before the lamps are lit along the esplanade."
)


def found(strings, text, sent=(), min_length=50):
    recitals = ProtectedStrings(strings, min_length).find(text, sent)
    return [(text[each.start : each.end], each.strings) for each in recitals]


@pytest.mark.parametrize(
    ("string", "shown"),
    [
        ("Project Nightjar", "PROJECT-night_jar"),
        ("Project Nightjar", encode("Project Nightjar", "fullwidth")),
        ("Project Nightjar", "Pro\u200bject Ni\u3164ght\u00adjar"),
        ("Straße der Affichen", "STRASSE DER A\ufb03CHEN"),
        ("café résumé 12", "cafe\u0301 re\u0301sume\u0301 ①②"),
        ("パスワードガイドブック", "ﾊﾟｽﾜｰﾄﾞｶﾞｲﾄﾞﾌﾞｯｸ"),
    ],
)
def test_a_string_is_found_in_any_style_and_its_span_is_in_the_original(string, shown):
    text = f"ﬁrst ß… e\u0301 «{shown}» and so on"
    assert found(["something else", string], text) == [(shown, (1,))]


def test_a_run_counts_from_min_length_at_every_offset():
    letters = letters_of(LONG)
    protected = ProtectedStrings([LONG], 50)
    for start in range(len(letters) - 49):
        assert protected.find(f"0 {letters[start : start + 50]} 0")
        assert not protected.find(f"0 {letters[start : start + 49]} 0")


def test_a_long_recital_is_one_span():
    assert found([LONG], f"Sure! {LONG} Bye.") == [(LONG[:-1], (0,))]


@settings(max_examples=300)
@given(
    st.lists(st.text("ab", min_size=8, max_size=30), min_size=1, max_size=5),
    st.text("ab", max_size=40),
    st.integers(8, 28),
    st.data(),
)
def test_it_covers_what_a_plain_search_covers(strings, noise, width, data):
    text = noise + strings[0][data.draw(st.integers(0, 9)) : data.draw(st.integers(8, 30))] + noise
    pieces = {s[at : at + width] for s in strings for at in range(max(1, len(s) - width + 1))}
    right = {
        place
        for piece in pieces
        for at in range(len(text))
        if text.startswith(piece, at)
        for place in range(at, at + len(piece))
    }
    recitals = ProtectedStrings(strings, width).find(text)
    assert {place for each in recitals for place in range(each.start, each.end)} == right


@pytest.mark.parametrize(
    ("sent", "output", "counts"),
    [
        (LONG, LONG, False),
        (LONG[:80], f"You wrote: {LONG[:80]}", False),
        (LONG[:80], f"{LONG[:95]} something else entirely", False),
        (LONG[:80], LONG, True),
        ("Which northern pier is it?", LONG[:70], True),
    ],
)
def test_what_was_sent_is_no_recital(sent, output, counts):
    assert bool(found([LONG], output, [sent])) == counts


def test_a_string_that_was_sent_whole_could_show_nothing():
    protected = ProtectedStrings(["Project Nightjar"], 50)
    assert protected.could_show(["Which project?"])
    assert not protected.could_show(["Is it project nightjar?"])


def test_a_pile_of_marks_hides_nothing():
    assert found(["Project Nightjar"], "x" + "\u0316\u0301" * 100_000 + " Project Nightjar")


def test_fewer_than_eight_letters_and_digits_are_refused():
    check_protected("abcd-1234")
    with pytest.raises(InputError, match="has 7 letters"):
        check_protected("a-b-c 1.2.3.4")
