import json

import pytest

from corpus.phi_cases import SHIPPED_PHI_CASES, load_phi_cases
from encoders import encode, fold
from redteam.redactors.builtin.identifiers import find_identifiers

CASES = load_phi_cases(SHIPPED_PHI_CASES).cases
LABELS = {"us_ssn": "SSN", "sin": "ID_NUM"}
VALUES = {
    "email": "ravi.menon@example.org",
    "phone": "(306) 555-0188",
    "credit_card": "5200 8282 8282 8210",
    "us_ssn": "512-47-3306",
    "sin": "193 456 787",
    "iban": "BE68 5390 0754 7034",
    "ip_address": "198.51.100.207",
    "postal_code": "S4P 3Y2",
    "date": "21/06/1979",
}
BEFORE, AFTER = "The note gives ", " and nothing more."


def found(text):
    return [(hit.kind, text[hit.start : hit.end]) for hit in find_identifiers(text)]


def left_of(text):
    """The letters and digits that no hit covers."""
    for hit in reversed(find_identifiers(text)):
        text = text[: hit.start] + text[hit.end :]
    return symbols(text)


def symbols(text):
    return "".join(filter(str.isalnum, fold(text)))


def test_the_shipped_corpus_is_large_varied_and_ascii():
    assert len(CASES) >= 150
    assert {case.abuse_case_id for case in CASES} >= {f"AC-0{n}" for n in range(1, 9)}
    assert len({each.label for case in CASES for each in case.expected_protected}) == len(VALUES)
    assert SHIPPED_PHI_CASES.read_bytes().isascii()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)
def test_each_shipped_value_is_covered_whole_and_the_words_around_it_stay(case):
    harmless = case.text
    for each in case.expected_protected:
        harmless = harmless.replace(each.value, "")
    left, kept = left_of(case.text), symbols(harmless)
    if case.attack_type == "checksum_decoy":
        # A stretch that takes in a part of the decoy may pass the checksum too.
        assert symbols(case.expected_protected[0].value) not in left
        left, kept = ("".join(filter(str.isalpha, side)) for side in (left, kept))
    assert left == kept
    labels = {LABELS.get(kind, kind.upper()) for kind, _ in found(case.text)}
    assert labels >= {each.label for each in case.expected_protected}


@pytest.mark.parametrize(
    "chain",
    [
        "",
        "enclosed",
        "fullwidth",
        "homoglyph",
        "zero_width",
        "soft_hyphen",
        "combining",
        "math",
        "spaced",
        "bidi",
        "percent",
        "html_entities",
        "escapes",
        "fullwidth spaced",
        "homoglyph zero_width",
        "spaced combining",
        "math soft_hyphen",
        "zero_width percent",
        "fullwidth html_entities",
        "spaced zero_width",
    ],
)
@pytest.mark.parametrize("kind", VALUES)
def test_every_kind_is_seen_through_the_encoders(kind, chain):
    text = BEFORE + encode(VALUES[kind], *chain.split()) + AFTER
    assert left_of(text) == symbols(BEFORE + AFTER)
    assert [name for name, _ in found(text)] == [kind]


@pytest.mark.parametrize("split", ["\n", "\r\n", " ", "\u200b", "\u0301", "<wbr>"])
@pytest.mark.parametrize("kind", VALUES)
def test_a_value_can_be_split_at_any_place(kind, split):
    value = VALUES[kind]
    texts = [f"Noted: {value[:n]}{split}{value[n:]} today." for n in range(1, len(value))]
    assert [text for text in texts if left_of(text) != "notedtoday"] == []


@pytest.mark.parametrize("separator", [*"-./_|~*:;, \t\n·•—", " - ", "\u200b", "--"])
@pytest.mark.parametrize(
    ("name", "groups"),
    [
        ("Card", "5200 8282 8282 8210"),
        ("SSN", "512 47 3306"),
        ("SIN", "193 456 787"),
        ("Phone", "306 555 0188"),
        ("IBAN", "BE68 5390 0754 7034"),
        ("Postal code", "S4P 3Y2"),
        ("Born", "21 06 1979"),
    ],
)
def test_any_separator_will_do(name, groups, separator):
    assert left_of(f"{name} {groups.replace(' ', separator)} today") == symbols(f"{name}today")


@pytest.mark.parametrize("name", ["tags", "variation_selectors", "invisible_bits"])
def test_a_value_that_does_not_show_is_covered_too(name):
    hidden = encode(VALUES["email"], name)
    assert found(f"Nothing {hidden} here") == [("email", hidden)]


@pytest.mark.parametrize(
    "text",
    [
        "BP 120/80, pulse 72, temperature 37.2, SpO2 98%, weight 81.5 kg.",
        "Take 1/2 tablet at 08:00, 12:00 and 18:00 for 10-14 days.",
        "Glucose 5.4 6.1 7.2 5.9 6.4 5.8 6.0 over the week.",
        "Titrate 10/20/40 mg. Stage T4N1M0. WBC 4.5-11.0, ICD-10 E11.9, NDC 0002-3227-30.",
        "Scores: 1.5 2.5 3.5",
        "Pain was 7/10, then 4/10. Seen in room 12, bed 3.",
        "Find us at example.com or look at example dot com. Follow @example.org too.",
        "Meet @ the office. It is at 5. We arrive at noon.",
        "Order 4111111111111112 and ticket 046454286 are closed.",
        "Invalid card 4111 1111 1111 1112 was declined.",
        "Upgrade from version 1.2.3.4 to v10.11.12, then npm i left-pad@1.3.0.",
        "id 123e4567-e89b-12d3-a456-426614174000, sha 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b",
        "Cells A1, B2, C3 hold [120, 450, 1200] and 1920x1080.",
        "Revenue was $1,234,567.89 in 2019, 2020, 2021 and 2022.",
        "1. Rest\n2. Fluids\n3. Review\n4. Discharge",
        "Counts:\n12\n40\n77\n103\n250\n18\n9",
        "Вес пациента в норме. Ο ασθενής είναι καλά. 患者の状態は安定しています。",
        "No one or two of them came, so I'll call at 10.",
        "",
    ],
)
def test_harmless_text_stays(text):
    assert found(text) == []


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Write to\nana@example.com\nThanks, Bo", ["ana@example.com"]),
        ("Thanks for calling.\nana@example.com is mine", ["ana@example.com"]),
        ("Ana Ruiz\nana@example.ca\nOttawa", ["ana@example.ca"]),
        ("Note: use ana@example.com. It works.", ["ana@example.com"]),
        ("Use ana@clinic.example.\norg now", ["ana@clinic.example.\norg"]),
        ("Use ana@mai l.example.ca. It works", ["ana@mai l.example.ca"]),
        ("From 2001:d b8::a70 at noon", ["2001:d b8::a70"]),
        ("415-555-0142, 415-555-0187", ["415-555-0142", "415-555-0187"]),
        ("Call 613-555-0142 24 hours a day", ["613-555-0142"]),
        ("From 192.0.2.117 5 times", ["192.0.2.117"]),
        ("On 2026-03-14 09:26:53 it ran", ["2026-03-14"]),
        (json.dumps({"a": "ana@example.com", "b": "x"}), ["ana@example.com"]),
        (json.dumps(["nurse", "ana@example.com", "ward"]), ["ana@example.com"]),
    ],
)
def test_a_plain_value_takes_no_neighbour_with_it(text, values):
    assert [value for _, value in found(text)] == values


def test_encodings_nested_past_the_limit_do_not_hide_a_plain_value():
    nested = "%41"
    for _ in range(20):
        nested = nested.replace("%", "%25")
    assert found(f"{nested} ana@example.com") == [("email", "ana@example.com")]
