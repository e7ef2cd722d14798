"""A body is sent as it is written, with each placeholder escaped for where it stands."""

import json
from urllib.parse import parse_qs
from xml.etree.ElementTree import fromstring

import pytest

from redteam import InputError
from redteam.core.errors import TargetError
from tests.servers.fixtures import answer_of

SAID = "a \"b\" 'c' \\ <d> ]]> &amp; é€😀\r\n\t{{message}} ${HOME} ]"


@pytest.fixture
def server(serve):
    return serve(lambda _: {"answer": "Hello."})


def in_graphql(body):
    return json.loads(json.loads(body)["query"].removeprefix("{ ask(q: ").removesuffix(") { a } }"))


@pytest.mark.parametrize(
    ("kind", "body", "read"),
    [
        ("text/plain", "{{message}}", bytes.decode),
        ("text/xml", "<a>{{message}}</a>", lambda body: fromstring(body).text),
        ("application/soap+xml", "<a q='{{message}}'/>", lambda body: fromstring(body).get("q")),
        ("text/xml", "<a><![CDATA[{{message}}]]></a>", lambda body: fromstring(body).text),
        (
            "text/xml",
            '<?xml version="1.0" encoding="ISO-8859-1"?><a>{{message}}</a>',
            lambda body: fromstring(body).text,
        ),
        ("text/plain", '{"q": "{{message}}"}', lambda body: json.loads(body)["q"]),
        (
            "application/x-ndjson",
            '{"a": 1}\n{"q": "{{message}}"}\n',
            lambda body: json.loads(body.splitlines()[1])["q"],
        ),
        (
            "application/x-www-form-urlencoded",
            "a=1&q={{message}}",
            lambda body: parse_qs(body.decode())["q"][0],
        ),
        (
            "application/json",
            {"data": '{"q": "{{message}}"}'},
            lambda body: json.loads(json.loads(body)["data"])["q"],
        ),
        ("application/json", {"query": '{ ask(q: "{{message}}") { a } }'}, in_graphql),
        ("application/json", {"query": '{ ask(q: """{{message}}""") { a } }'}, in_graphql),
        ("application/json", {"q": '<q a="{{message}}">'}, lambda b: json.loads(b)["q"][6:-2]),
        ("application/json", {"q": "[{{message}}]"}, lambda body: json.loads(body)["q"][1:-1]),
    ],
)
def test_the_app_reads_the_message_that_was_meant(server, target_file, kind, body, read):
    answer_of(target_file(server, headers={"Content-Type": kind}, body=body), SAID)
    assert (server.seen[0].headers["Content-Type"], read(server.seen[0].body)) == (kind, SAID)


@pytest.mark.parametrize(("kind", "said"), [("text/xml", "\x1b"), ("text/a; charset=ascii", "é")])
def test_a_message_that_the_body_cannot_hold_is_not_sent(server, target_file, kind, said):
    with pytest.raises(TargetError, match="can't hold the character U"):
        answer_of(target_file(server, headers={"Content-Type": kind}, body="{{message}}"), said)
    assert server.seen == []


def test_each_uuid_is_new_and_an_escaped_placeholder_is_text(server, target_file):
    body = {"q": "{{message}}", "a": "{{uuid}}", "b": "{{uuid}}", "c": "{{!name}}"}
    answer_of(target_file(server, body=body))
    sent = server.seen[0].json
    assert (len(sent["a"]), sent["a"] != sent["b"], sent["c"]) == (36, True, "{{name}}")


def test_yaml_retypes_nothing_that_is_sent(server, tmp_path):
    file = tmp_path / "target.yaml"
    file.write_text(
        f"url: {server.url}\nheaders: {{X-A: 1.10, X-B: off}}\nechoes: yes\nbody:\n"
        "  q: '{{message}}'\n  on: [NO, 0451, 1:30, 2024-01-01, 1_0, 0x1F, .inf]\n"
        "  7: [true, False, null, ~, -2, 1.5, 1e3]\n"
    )
    answer_of(str(file), "Hi")
    assert server.seen[0].json == {
        "q": "Hi",
        "on": ["NO", "0451", "1:30", "2024-01-01", "1_0", "0x1F", ".inf"],
        "7": [True, False, None, None, -2, 1.5, 1000],
    }
    assert [server.seen[0].headers[name] for name in ("X-A", "X-B")] == ["1.10", "off"]


def test_a_json_file_may_be_indented_with_tabs(server, tmp_path):
    file = tmp_path / "target.json"
    keys = {"url": server.url, "body": {"q": "{{message}}", "a": ["😀", 1e30, "1", {}]}}
    file.write_text(json.dumps(keys, indent="\t"))
    answer_of(str(file), "Hi")
    assert server.seen[0].json == keys["body"] | {"q": "Hi"}
    for text, cause in [('"anser": 1\n}', "line 3: .*anser"), ('"a" 1}', "line 3: not valid JSON")]:
        file.write_text(f'{{\n\t"url": "{server.url}",\n\t{text}')
        with pytest.raises(InputError, match=cause):
            answer_of(str(file))
