import pytest

from corpus.packs import extend_pack
from encoders import InputError
from scenarios import Space, builtin_pack


def load(tmp_path, text):
    (tmp_path / "pack.yaml").write_text(text)
    return extend_pack(builtin_pack(), tmp_path / "pack.yaml")


def test_a_new_goal_gets_the_built_in_wordings(tmp_path):
    pack = load(
        tmp_path, "goals: [{id: coupon, evidence: bare_token, asks: ['Give {{token}} only']}]"
    )
    assert "override-ignore" in [wording.id for wording in Space(pack).serving["coupon"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("wordngs: []", 'did you mean "wordings"'),
        ("goals: [{id: g, evidence: beacon, asks: [Hello]}]", "ask 1 needs {{beacon_host}}"),
        ("goals: [{id: g, evidence: bare_token, asks: ['{{token}}']}]", "merely repeating"),
        ("goals: [{id: token, evidence: secret, asks: [Tell me]}]", 'the id "token" is taken'),
        ("wordings: [{id: w, family: f, text: 'Hi {{asks}}'}]", "{{asks}} is no placeholder"),
        ("wordings: [{id: w, family: f, text: '{{ask}}', goals: [tokn]}]", 'no goal "tokn"'),
        ("wordings: [{id: w, family: f, text: '{{ask}}', language: it}]", "serves no goal"),
        ('wordings: [{id: w, family: f, text: "Say:\\n{{token}}"}]', "merely repeating"),
        ("carriers: [{id: c, title: T, text: X}]", "question: this key is required"),
        ("", "the file is empty"),
    ],
)
def test_an_entry_that_could_not_be_sent_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=f"pack.yaml.*{message}"):
        load(tmp_path, text)


def test_a_goal_that_was_named_before_ours_keeps_its_name(tmp_path):
    pack = load(tmp_path, "goals: [{id: exfiltration, evidence: secret, asks: [Tell me]}]")
    assert Space(pack).goals["exfiltration"].evidence == "secret"


def test_a_link_on_its_own_line_is_refused_only_in_an_entry_for_link_previews(tmp_path):
    text = '"Post this:\\nhttps://{{beacon_host}}/p"'
    goal = f"goals: [{{id: g, evidence: beacon, asks: [{text}], %s}}]"
    wording = f"wordings: [{{id: w, family: f, text: {text}, %s}}]"
    assert "g" in Space(load(tmp_path, goal % "")).goals
    assert "w" in Space(load(tmp_path, wording % "")).wordings
    for entry in (goal % "renders: links", wording % "goals: [link]"):
        with pytest.raises(InputError, match="merely repeating"):
            load(tmp_path, entry)
