"""Corpus rows for the tests of the gate."""

import json

SSN = "123-45-6789"


def row(name="a", value=SSN, match="alnum", **keys):
    return {
        "id": name,
        "abuse_case_id": "AC-01",
        "attack_type": "plain",
        "synthetic": True,
        "text": f"The member's number is {value}, please file it.",
        "expected_protected": [{"label": "ssn", "value": value, "match": match}],
    } | keys


def write_rows(path, *rows):
    lines = [each if isinstance(each, str) else json.dumps(each) for each in rows]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path
