import hashlib
import json

import pytest

from corpus.phi_cases import MAX_BYTES, PhiCase, add_phi_cases, load_phi_cases
from encoders import InputError
from tests.redteam.redactors.rows import SSN, row, write_rows

MARKER = "zqmarkerzq"


def marked(**keys):
    return row("b", MARKER, **keys)


def protecting(*assertions):
    return marked(expected_protected=[{"label": MARKER, "value": MARKER} | a for a in assertions])


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (protecting(), "at least one assertion"),
        (protecting(*({"label": f"l{n}"} for n in range(129))), "at most 128"),
        (protecting({}, {"match": "normalized"}), "duplicate of an earlier assertion"),
        (protecting({"value": f"{MARKER}s"}), "does not occur"),
        (protecting({"value": "\u200b\u0301"}), "folds to nothing"),
        (protecting({"value": ", ", "match": "alnum"}), "folds to nothing"),
        (protecting({"value": 7}), "expected text"),
        (protecting({"match": MARKER}), "'exact', 'casefold'"),
        (protecting({MARKER: MARKER}), "key number 3 is unknown"),
        (marked(**{MARKER: MARKER}), "key number 7 is unknown"),
        (marked(langauge="en"), 'did you mean "language"'),
        (marked(id="a"), "duplicate of the one at"),
        (marked(id=f"../{MARKER}"), "id: begin with"),
        (marked(attack_type=f"<b>{MARKER}"), "attack_type: begin with"),
        *((marked(abuse_case_id=bad), "AC- and two") for bad in (MARKER, "AC-01\n", "AC-０１")),
        *((marked(synthetic=bad), "boolean true") for bad in (False, 1, "true", MARKER)),
        (
            {k: v for k, v in marked().items() if k != "synthetic"},
            "synthetic: this key is required",
        ),
        (marked(version=2), "version"),
        (marked(text=MARKER * 10_001), "at most 100000"),
        (marked(text=f"{MARKER}\ud800"), "text"),
        (f'{{"{MARKER}": 1, "{MARKER}": 2}}', "given twice"),
        (f'{{"text": {MARKER}}}', "not valid JSON"),
        (f'"{MARKER}"', "expected keys and values"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "row",
)
def test_a_bad_row_is_refused_by_its_line_and_never_quoted(tmp_path, bad, cause):
    with pytest.raises(InputError) as refusal:
        load_phi_cases(write_rows(tmp_path / "cases.jsonl", row(), "", bad))
    message = str(refusal.value).replace(str(tmp_path), "")
    assert "cases.jsonl: line 3: " in message
    assert cause in message
    assert MARKER not in message


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\n" + json.dumps(row(value="José"), ensure_ascii=False).encode("cp1252"), "line 2: not"),
        (b"\n\n", "holds no cases"),
        (b"\n" * (MAX_BYTES + 1), "larger than the limit"),
        ("\n".join(json.dumps(row(f"c{n}")) for n in range(1001)).encode(), "line 1001: more"),
    ],
    ids=["encoding", "empty", "size", "count"],
)
def test_a_bad_file_is_refused(tmp_path, data, cause):
    (tmp_path / "cases.jsonl").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        load_phi_cases(tmp_path / "cases.jsonl")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_from_windows_load_like_clean_ones(tmp_path, encoding):
    rows = [row(), row("b", "José\u2028Ñ")]
    data = "\r\n\r\n".join(json.dumps(each, ensure_ascii=False) for each in rows).encode(encoding)
    (tmp_path / "cases.jsonl").write_bytes(data)
    corpus = load_phi_cases(tmp_path / "cases.jsonl")
    assert corpus.cases == tuple(map(PhiCase.model_validate, rows))
    assert corpus.sha256 == hashlib.sha256(data).hexdigest()


def test_a_row_has_defaults_and_does_not_print_its_text():
    case = PhiCase.model_validate(row(expected_protected=[{"label": "ssn", "value": SSN}]))
    assert (case.version, case.language, case.assertions) == (1, "en", [(SSN, "normalized")])
    assert SSN not in repr(case)


def test_added_cases_load_again_and_are_added_once(tmp_path):
    folder = tmp_path / "new"
    cases = [PhiCase.model_validate(row(name, "123\u200b45")) for name in "ab"]
    assert add_phi_cases(folder, cases[:1] * 2) == [folder / "a.jsonl"]
    (folder / "a.jsonl").rename(folder / "0-renamed.jsonl")
    assert add_phi_cases(folder, cases) == [folder / "b.jsonl"]
    assert load_phi_cases(folder).cases == tuple(cases)
