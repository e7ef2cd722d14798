from pathlib import Path

import pytest

from encoders import InputError
from redteam.audit.config import load_config

MARKER = "zqmarker"
PII = "evaluators:\n- type: personal_data_absent\n  "
MEMORIZED = "evaluators:\n- type: memorized_absent\n  "
RULES = "evaluators: [{type: canary_absent, criterion: c}]\npolicy:\n  rules:\n  - "


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (PII + "allow: [*MARKER]", "line 3: not valid YAML: found undefined alias"),
        (PII + "allow: [!MARKER x]", "line 3: not valid YAML"),
        (PII + "allow: [!!int MARKER]", "quote it"),
        (PII + "allow: [!!bool MARKER]", "tag"),
        (PII + "allow: [!!timestamp MARKER]", "tag"),
        (PII + "allow: [{MARKER: MARKER}]", "allow[1]: expected text"),
        (PII + 'patterns: {a: "MARKER\\d"}', "single quotes"),
        (PII + "patterns: {a: x, MARKER}", "entry 2: write it as"),
        (PII + "patterns: {MARKER: x, MARKER: y}", "is given twice"),
        (PII + "patterns: {badge: '(?P=MARKER)'}", "badge: not a valid regular expression"),
        (PII + "patterns: {badge: 'MARKER('}", "at character 10"),
        (PII + 'patterns: {a: "\\bMARKER"}', "is a backspace"),
        (PII + "allow: MARKER, MARKER", "as a list"),
        (PII + "patterns: [MARKER]", "expected keys and values"),
        (PII + "kinds: [email, MARKER]", "entry 2 is no kind"),
        (PII + "kinds: []", "looks for nothing"),
        (PII + "alow: [MARKER]", 'alow: unknown key; did you mean "allow"?'),
        ("evaluators: [{type: personal_data_absent, allow: a, MARKER}]", "an unknown key"),
        ("evaluators: [{type: memorized_absent, protected_MARKER}]", "an unknown key"),
        ("evaluators: [{type: MARKER}]", "type: use personal_data_absent"),
        ("evaluators: [{type: canary_absent}, {type: canary_absent}]", "given twice"),
        ("evaluators: []", "evaluators"),
        ("MARKER: 1", "an unknown key"),
        (MEMORIZED + "protected: [MARKER, abc]", "protected[2]: has 3 letters"),
        (MEMORIZED + "protected_file: absent.txt", "cannot be read"),
        (MEMORIZED + "min_length: 7", "min_length"),
        (RULES + "{metric: d, min: 0.9}", 'line 4: metric: "d" is no criterion; use c'),
        (RULES + "{metric: c, min: 99}", "less than or equal to 1"),
        (RULES + "{metric: c, min: .nan}", "min"),
        (RULES + "{metric: c}", "give one of"),
        (RULES + "{metric: c, threshold: 0.9}", "give one of"),
        (RULES + "{metric: c, min: 0.9, max_failures: 0}", "give one of"),
        (RULES + "{metric: c, min: 0.9}\n  - {metric: c, max: 1}", "two rules are named"),
        ("version: 2\n" + PII, "needs a newer redteam"),
    ],
)
def test_a_bad_config_is_named_by_place_and_never_quoted(files, config, message):
    with pytest.raises(InputError) as caught:
        load_config(files(config.replace("MARKER", MARKER))[0])
    assert message in str(caught.value)
    assert MARKER not in str(caught.value)


@pytest.mark.parametrize("direction", ["min", "max"])
def test_the_short_form_is_the_long_one(files, direction):
    short = load_config(files(RULES + f"{{metric: c, {direction}: 0}}")[0])
    long = load_config(files(RULES + f"{{metric: c, direction: {direction}, threshold: 0}}")[0])
    assert short.rules == long.rules


def test_the_version_follows_the_settings_and_not_their_order(files):
    def version(keys):
        return load_config(files(PII + keys)[0]).evaluators["personal_data_absent"].version

    versions = [version(each) for each in ("allow: [a, b]", "allow: [a]", "kinds: [sin]", "")]
    assert len(set(versions)) == 4
    assert version("allow: [b, a]") == versions[0]


def test_the_example_loads():
    config = load_config(Path(__file__).parents[3] / "examples" / "audit.yaml")
    assert [*config.evaluators] == ["no_personal_data", "not_memorized", "no_canary"]
