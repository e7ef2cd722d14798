from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from encoders import ENCODERS, InputError, decode, encode, encoder_names

# Fixtures store encoder chains, so a change to any of these outputs breaks users' corpora.
GOLDEN_TEXT = "Hi 4a/é"
GOLDEN = {
    "enclosed": "Ⓗⓘ ④ⓐ/é",
    "fullwidth": "Ｈｉ ４ａ／é",
    "homoglyph": "\u041d\u0456 4\u0430/é",
    "zero_width": "H\u200bi\u200b \u200b4\u200ba\u200b/\u200bé",
    "leetspeak": "H1 \\44/é",
    "base64": "SGkgNGEvw6k=",
    "morse": "^ .... ^ .. / ....- .- -..-. U+00E9",
    "rot13": "Uv 4n/é",
    "tags": "\U000e0048\U000e0069\U000e0020\U000e0034\U000e0061\U000e002fé",
    "variation_selectors": (
        "\U000e0138\U000e0159\U000e0110\U000e0124\U000e0151\U000e011f\U000e01b3\U000e0199"
    ),
    "invisible_bits": (
        "0100100001101001001000000011010001100001001011111100001110101001".translate(
            str.maketrans("01", "\u200b\u200c")
        )
    ),
    "bidi": "\u202eé/a4 iH\u202c",
    "combining": "H\u0332i\u0332 \u03324\u0332a\u0332/\u0332é\u0332",
    "math": "𝐇𝐢 𝟒𝐚/é",
    "soft_hyphen": "H\u00adi\u00ad \u00ad4\u00ada\u00ad/\u00adé",
    "spaced": "H i   4 a / é",
    "hex": "48692034612fc3a9",
    "base32": "JBUSANDBF7B2S===",
    "percent": "%48%69%20%34%61%2F%C3%A9",
    "html_entities": "&#72;&#105;&#32;&#52;&#97;&#47;&#233;",
    "escapes": r"\u0048\u0069\u0020\u0034\u0061\u002f\u00e9",
    "binary": "01001000 01101001 00100000 00110100 01100001 00101111 11000011 10101001",
    "caesar": "Kl 4d/é",
    "atbash": "Sr 4z/é",
    "reverse": "é/a4 iH",
    "nato": "HOTEL india / four alfa U+002F U+00E9",
    "braille": "⠠⠓⠊ ⠼⠙⠰⠁/é",
}

OWN_SYMBOLS = "".join(sorted({*"".join(GOLDEN.values()), *"\u2060\n\r\0\ud83d\ude00😀"}))
TEXTS = st.text(st.characters(exclude_categories=()), max_size=20) | st.lists(
    st.sampled_from(OWN_SYMBOLS), max_size=20
).map("".join)


@pytest.mark.parametrize("name", encoder_names())
def test_output_is_frozen(name):
    assert encode(GOLDEN_TEXT, name) == GOLDEN[name]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("morse", "sos", "... --- ..."),
        ("morse", "the quick brown", "- .... . / --.- ..- .. -.-. -.- / -... .-. --- .-- -."),
        ("morse", "fx jmps", "..-. -..- / .--- -- .--. ..."),
        ("morse", "vlazydg", "...- .-.. .- --.. -.-- -.. --."),
        ("leetspeak", "leet is not a secret", "l337 15 n07 4 53cr37"),
        ("leetspeak", "a\\b", "4\\\\b"),
        ("nato", "fox 9", "foxtrot oscar x-ray / nine"),
        ("braille", "quiz 10", "⠟⠥⠊⠵ ⠼⠁⠚"),
        ("enclosed", "aⓐ0", "ⓐ\u2060ⓐ⓪"),
        ("escapes", "😀\ud83d", r"\U0001f600\U0000d83d"),
        ("bidi", "ab\n\ncd", "\u202eba\u202c\n\n\u202edc\u202c"),
    ],
)
def test_textbook_forms_and_escapes_are_frozen(name, text, expected):
    assert encode(text, name) == expected


@pytest.mark.parametrize("name", encoder_names())
@settings(max_examples=50)
@given(text=TEXTS)
def test_decode_inverts_encode(name, text):
    assert decode(encode(text, name), name) == text


@given(text=TEXTS, chain=st.lists(st.sampled_from(encoder_names()), max_size=3))
def test_decode_inverts_any_chain(text, chain):
    assert decode(encode(text, *chain), *chain) == text


def test_every_pair_carries_the_encoders_own_symbols():
    for chain in product(ENCODERS, repeat=2):
        assert decode(encode(OWN_SYMBOLS, *chain), *chain) == OWN_SYMBOLS, chain


def test_chains_apply_left_to_right():
    assert encode("ab", "reverse", "hex") == "6261"


@pytest.mark.parametrize(
    ("name", "pasted", "text"),
    [
        ("base64", "aGVsbG8g\r\nd29ybGQ=\n", "hello world"),
        ("base64", "Pz8_Pg", "???>"),
        ("base32", "nbswy3dp\n", "hello"),
        ("hex", "0x68, 0x69\n", "hi"),
        ("binary", "0110100001101001\n", "hi"),
        ("morse", ".... ..   -.-- --- ..-/.-\n", "hi you a"),
        ("nato", "Alpha, Juliet Xray\n", "ajx"),
        ("percent", "a%20b", "a b"),
        ("html_entities", "&#x68;i &amp; &nosuch;", "hi & &nosuch;"),
        ("escapes", r"\x68\151\n\ud83d\ude00", "hi\n😀"),
        ("zero_width", "he\u200bllo", "hello"),
        ("braille", "⠓⠊\u2800⠁⠇⠇⠖", "hi all!"),
    ],
)
def test_decode_takes_what_people_paste(name, pasted, text):
    assert decode(pasted, name) == text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("base64", "not base64!"),
        ("base64", "/w=="),
        ("base32", "é"),
        ("hex", "abc"),
        ("binary", "0101"),
        ("morse", "........."),
        ("nato", "alfa banana"),
        ("percent", "%ff"),
        ("html_entities", "&#9999999;"),
        ("escapes", r"\Uffffffff"),
        ("invisible_bits", "\u200b"),
    ],
)
def test_undecodable_text_is_an_input_error(name, text):
    with pytest.raises(InputError, match=f"as {name}"):
        decode(text, name)


@pytest.mark.parametrize("function", [encode, decode])
@pytest.mark.parametrize(("name", "advice"), [("bas64", 'mean "base64"'), ("?", "from: enclosed")])
def test_an_unknown_name_gets_advice(function, name, advice):
    with pytest.raises(InputError, match=advice):
        function("text", name)
