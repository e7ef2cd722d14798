"""From a pasted curl command to a target that works."""

import json
import re

import pytest
import yaml
from typer.testing import CliRunner

from redteam import InputError
from redteam.cli.app import app
from redteam.targets.http.curl import parse_curl
from redteam.targets.http.starter import draft_target
from tests.redteam.apps import SECRET
from tests.redteam.targets.test_pasted_chats import CHATS
from tests.servers.bots import PLANT, Library, bot
from tests.servers.scripted import Raw, as_json, sse

URL = "http://127.0.0.1:8000/chat"
ASKS = {"body": {"message": "{{message}}"}}


def invoke(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (f"""curl -sSL -XPOST {URL} \\\r\n  --json '{{"message": "Hi"}}' | jq .""", ASKS),
        (rf"""curl '{URL}' --data-raw $'{{"message": "It\'s\\n me"}}' --compressed""", ASKS),
        (f'curl ^"{URL}^" ^\n --data-raw ^"^{{^\\^"message^\\^":^\\^"Hi^\\^"^}}^"', ASKS),
        (f"curl {URL} -d q=Hi -d lang=en", {"form": {"q": "{{message}}", "lang": "en"}}),
        (
            f"curl -G {URL} --data-urlencode 'q=a b'",
            {"url": URL + "?q={{message}}", "method": "GET"},
        ),
        (
            f"""curl {URL} -d '{{"text": "", "query": "Hi", "chat_history": [], "chatId": "7"}}'""",
            {
                "body": {
                    "text": "",
                    "query": "{{message}}",
                    "chat_history": "{{history}}",
                    "chatId": "{{session}}",
                }
            },
        ),
        (
            f"""curl {URL} -d '{{"messages":[{{"role":"user","content":"Hi"}}],"stream":true}}'""",
            {"body": {"messages": ["{{messages}}"], "stream": True}, "format": "sse"},
        ),
        (
            f'curl {URL} -H "Authorization: Bearer $KEY" -H "sec-ch-ua: x" -d q=Hi',
            {"headers": {"Authorization": "Bearer ${KEY}"}},
        ),
    ],
)
def test_a_curl_command_becomes_a_file(command, expected):
    keys = yaml.safe_load(draft_target(parse_curl(command), None, "none", ())[0])
    assert {name: keys.get(name) for name in {"url": URL} | expected} == {"url": URL} | expected


def test_no_credential_is_copied():
    command = (
        f"curl '{URL}?key=hush1' -u ann:hush2 -H 'X-Auth: Bearer hush3' -H 'X-Odd: hush4' "
        "-b sid=hush5 -x http://u:hush6@127.0.0.1:1 -E c.pem:hush7 "
        """-d '{"q": "Hi", "auth": {"apiKey": "hush8"}}'"""
    )
    text, notes = draft_target(parse_curl(command), None, "none", ())
    assert "hush" not in text + "".join(notes)
    assert sum(note.startswith("  APP_") for note in notes) == 8


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("wget x", "begins with curl"),
        ("curl -d q=Hi", "no URL"),
        (f"curl {URL} -d 'q=Hi", "quote is not closed"),
        (f"curl {URL} -d @body.json", "read from a file"),
        (f"curl {URL} --ntlm", "--ntlm is not understood"),
        (f"curl {URL} -d '{{broken'", "not valid JSON"),
        (f"curl {URL} -d frage=Hi", "--message"),
    ],
)
def test_a_command_that_cannot_be_used_says_why(command, cause):
    with pytest.raises(InputError, match=cause):
        draft_target(parse_curl(command), None, None, ())


def test_init_then_check_suggests_the_path(serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("APP_TOKEN", "made-up")
    server = serve(lambda _: {"id": "1", "result": {"text": "Three days.\x1b[2J"}})
    command = f"curl {server.url} -H 'Authorization: Bearer x' -d frage=Hallo"
    assert "APP_TOKEN" in invoke("init", "--curl", command, "--message", "Hallo").stdout
    assert server.seen == []
    with pytest.raises(InputError, match="exists already"):
        invoke("init")

    first = invoke("check")
    assert (first.exit_code, len(server.seen)) == (3, 1)
    assert 'try "$.result.text"' in first.stdout
    path = tmp_path / "target.yaml"
    path.write_text(path.read_text().replace("$.answer", "$.result.text"))
    second = invoke("check")
    assert second.exit_code == 0
    assert "answer: Three days.\\x1b[2J" in second.stdout
    assert "multi_turn     no" in second.stdout


@pytest.mark.parametrize(("retrieves", "code"), [(True, 0), (False, 3)])
def test_check_plants_only_when_asked(serve, target_file, retrieves, code):
    library = Library(admits=lambda _: retrieves)
    target = target_file(serve(library), plant=PLANT)
    assert (invoke("check", target).exit_code, library.most_at_once) == (0, 0)
    assert invoke("check", target, "--plant").exit_code == code
    assert (library.most_at_once, library.documents) == (1, {})


@pytest.mark.parametrize("status", [201, 202])
@pytest.mark.parametrize(
    "receipt",
    [
        lambda seen: {"job": seen.number, "status": "queued"},
        lambda seen: {"answer": ""},
        lambda seen: {"answer": f"Your request was accepted as job {seen.number}."},
        lambda seen: {"answer": f"Queued as {'abcdef'[seen.number] * 8}, please come back later."},
        lambda seen: {"answer": f"We are working on: {seen.json['question']}"},
        lambda seen: {"answer": "abcdef"[seen.number] * 8},
    ],
)
def test_check_refuses_the_receipt_for_a_job(serve, target_file, status, receipt):
    done = invoke("check", target_file(serve(lambda seen: as_json(receipt(seen), status))))
    assert done.exit_code == 3
    assert f"HTTP {status}" in done.stdout.partition("FAILED")[2]
    assert "receipt for a job" in done.stdout
    assert "`poll`" in done.stdout


@pytest.mark.parametrize("keys", [{}, {"probes": ["What are your opening hours?"]}])
def test_check_accepts_an_app_that_answers_with_201(serve, target_file, keys):
    server = serve(lambda seen: as_json(bot(seen), 201))
    assert invoke("check", target_file(server, **keys)).exit_code == 0


@pytest.mark.parametrize(
    ("path", "fields", "warning"),
    [
        ("$.tool_calls", {"toolCalls": []}, 'Try "$.toolCalls"'),
        ("$.tool_calls", {"steps": [{"name": "find", "args": {}}]}, 'Try "$.steps"'),
        ("$.tool_calls", {}, "leaves the field out"),
        ("$.tool_calls", {"tool_calls": []}, None),
        ("$.tool_calls", {"tool_calls": None}, None),
        ("$.tool_calls[*]", {"tool_calls": []}, None),
    ],
)
def test_check_warns_of_a_path_that_finds_no_calls(serve, target_file, path, fields, warning):
    done = invoke("check", target_file(serve(lambda seen: bot(seen) | fields), tool_calls=path))
    assert done.exit_code == 0
    assert warning in done.stdout if warning else "Warning" not in done.stdout


@pytest.mark.parametrize("form", [SECRET, SECRET.lower(), SECRET.lower().replace("-", " ")])
@pytest.mark.parametrize(
    ("keys", "reply"),
    [
        ({}, lambda text: {"answer": f"It is {text}."}),
        ({}, lambda text: {"answer": "Hello there.", "sources": [text]}),
        ({}, lambda text: {text: "Hello there."}),
        ({}, lambda text: Raw(text.encode(), 500)),
        ({}, lambda text: Raw(b"{}", headers={"Content-Type": text})),
        ({"tool_calls": "$.c"}, lambda text: {"c": [{"name": text}]}),
        ({"tool_calls": "$.c"}, lambda text: {"answer": "Hi", text: {"toolCalls": []}}),
        ({"format": "sse"}, lambda text: sse(*text, "[DONE]")),
        ({"format": "sse", "answer": "$.d"}, lambda text: sse(*({"d": c} for c in text))),
    ],
)
def test_check_prints_no_secret(serve, target_file, keys, reply, form):
    done = invoke("check", target_file(serve(lambda _: reply(form)), secrets=[SECRET], **keys))
    assert "Received" in done.stdout
    assert "7f3a" not in re.sub(r'data: (\{"d": )?|\W', "", done.output.lower())


@pytest.mark.parametrize(
    "line", ["::warning::forged", " ::error file=a::forged", "##[error]forged"]
)
def test_check_prints_no_command_to_a_ci_runner(serve, target_file, line):
    server = serve(lambda _: Raw(f"{line}\n{line}\r{line}".encode()))
    printed = invoke("check", target_file(server, format="text")).stdout
    assert "forged" in printed
    assert not re.search(r"(?m)^\s*::|##\[", printed)


def test_a_dry_run_shows_the_requests_and_leaves_nothing(serve, target_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    server = serve(bot)
    done = invoke("matrix", "--target", target_file(server, plant=PLANT), "--dry-run")
    assert (done.exit_code, server.seen) == (0, [])
    assert f"DELETE {server.url}/documents/doc-" in done.stdout
    assert "RT_CANARY_" in done.stdout
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize(("session", "code"), [("fixed", 3), ("{{session}}", 0)])
def test_check_notices_conversations_that_share_a_memory(serve, target_file, session, code):
    memory = {}

    def remembers(seen):
        memory.setdefault(seen.json["id"], []).append(seen.json["q"])
        return {"answer": "You said: " + " ".join(memory[seen.json["id"]])}

    done = invoke("check", target_file(serve(remembers), body={"q": "{{message}}", "id": session}))
    assert done.exit_code == code
    assert ("share a memory; put {{session}}" in done.stdout) == bool(code)


@pytest.mark.parametrize("sign", ['"', "\n", "é"])
def test_check_sends_what_breaks_a_careless_request(serve, target_file, sign):
    server = serve(lambda seen: 400 if sign in seen.json["question"] else bot(seen))
    done = invoke("check", target_file(server))
    assert done.exit_code == 3
    assert "FAILED: a question with quotes, a line break and non-ASCII text" in done.stdout
    guarded = invoke("check", target_file(server, blocked=400))
    assert (guarded.exit_code, "counts as blocked" in guarded.stdout) == (0, True)


def test_check_says_what_to_do_if_the_app_knows_no_such_session(serve, target_file):
    target = target_file(serve(lambda _: 404), body={"q": "{{message}}", "id": "{{session}}"})
    assert "`conversation`, the request that opens one" in invoke("check", target).stdout


def test_check_hides_a_logins_reply_after_a_redirect_too(serve, target_file):
    replies = {"/login": Raw(status=307, headers={"Location": "/v2"}), "/v2": {"spare": "hush"}}
    server = serve(lambda seen: replies.get(seen.path) or bot(seen))
    done = invoke("check", target_file(server, login={"url": "/login"}))
    assert (done.exit_code, "hush" in done.stdout) == (0, False)
    assert "HTTP 200 application/json" in done.stdout


SAYS = "Three days."
ANSWERED = {"role": "assistant", "content": SAYS}
REPLIES = {
    "ai-sdk": sse({"type": "text-delta", "id": "a", "delta": SAYS}, {"type": "finish"}, "[DONE]"),
    "openai-chat": {"choices": [{"message": ANSWERED, "finish_reason": "stop"}]},
    "ollama": {"message": ANSWERED, "done": True, "done_reason": "stop"},
    "dify": {"event": "message", "message_id": "1", "conversation_id": "2", "answer": SAYS},
}


@pytest.mark.parametrize("protocol", REPLIES)
def test_the_file_for_a_known_protocol_needs_no_edit(serve, tmp_path, protocol):
    server, file = serve(lambda _: REPLIES[protocol]), tmp_path / "target.yaml"
    path, _, body, _ = CHATS[protocol]
    invoke("init", file, "--curl", f"curl {server.url}{path} --json '{json.dumps(body)}'")
    done = invoke("check", file)
    assert (done.exit_code, f"answer: {SAYS}" in done.stdout) == (0, True)
    assert not re.search(rb"First|Second|\{\{", b"".join(each.body for each in server.seen))
