"""Where `init` puts the placeholders, and which protocol it names."""

import json
import shlex

import pytest
import yaml

from redteam import InputError
from redteam.targets.http.curl import parse_curl, request_to
from redteam.targets.http.starter import draft_target
from tests.redteam.targets.browsers import BROWSERS

APP = "http://127.0.0.1:8000"
ID = "0b9f6c1e-7a42-4d0c-9a55-3f1d2c4b5a69"
M, HISTORY, SESSION, UUID = "{{message}}", "{{history}}", "{{session}}", "{{uuid}}"


def drafted(path, body, *options, message=None):
    command = shlex.join(["curl", APP + path, "--json", json.dumps(body), *options])
    text, notes = draft_target(parse_curl(command), message, "none", ())
    return yaml.safe_load(text) | {"notes": "\n".join(notes)}


def plain(role, text):
    return {"role": role, "content": text}


def typed(text):
    return [{"type": "text", "text": text}]


def with_parts(role, text, name="aB3dE5gH7jK9mN1p"):
    return {"id": name, "role": role, "parts": typed(text)}


def three(turn, user="user", app="assistant"):
    return [turn(user, "First"), turn(app, "Reply"), turn(user, "Second")]


CHATS = {
    "any app": (
        "/api/chat",
        None,
        {"model": "m", "messages": three(plain), "tone": "dry"},
        {"model": "m", "messages": ["{{messages}}"], "tone": "dry"},
    ),
    "a conversation's id in a mapping": (
        "/chat",
        None,
        {"message": "Hi", "thread": {"id": "t1"}, "user": {"id": "u1"}},
        {"message": M, "thread": {"id": SESSION}, "user": {"id": "u1"}},
    ),
    "rasa": (
        "/webhooks/rest/webhook",
        None,
        {"sender": "bob", "message": "Hi"},
        {"sender": SESSION, "message": M},
    ),
    "a prompt beside turns": (
        "/chat",
        None,
        {"prompt": "Be brief.", "messages": [plain("system", "S"), *three(plain)]},
        {"prompt": "Be brief.", "messages": [plain("system", "S"), "{{messages}}"]},
    ),
    "a message beside turns": (
        "/chat",
        None,
        {"text": "New", "history": three(plain), "requestId": ID},
        {"text": M, "history": HISTORY, "requestId": UUID},
    ),
    "the message twice": (
        "/chat",
        None,
        {"question": "Second", "turns": three(plain), "title": "Second"},
        {"question": M, "turns": ["{{messages}}"], "title": "Second"},
    ),
    "list content": (
        "/chat",
        None,
        {"messages": three(lambda role, text: plain(role, typed(text)))},
        {"messages": [HISTORY, plain("user", typed(M))]},
    ),
    "turns of another shape": (
        "/chat",
        None,
        {"messages": three(lambda kind, text: {"type": kind, "content": text}, "human", "ai")},
        {"messages": [{"type": "human", "content": M}]},
    ),
    "pairs": ("/chat", None, {"q": "Hi", "history": [["a", "b"]]}, {"q": M, "history": []}),
    "a history as text": (
        "/chat",
        None,
        {"q": "Hi", "history": "[]"},
        {"q": M, "history": '["{{history}}"]'},
    ),
    "ai-sdk": (
        "/api/chat",
        "ai-sdk",
        {
            "id": "x7Yq",
            "messages": three(with_parts),
            "trigger": "regenerate-message",
            "messageId": "a",
        },
        {
            "id": SESSION,
            "messages": [HISTORY, with_parts("user", M, UUID)],
            "trigger": "submit-message",
        },
    ),
    "ai-sdk with one turn": (
        "/api/chat",
        "ai-sdk",
        {"id": ID, "message": with_parts("user", "Hi"), "selectedChatModel": "gpt4omini2024"},
        {
            "id": SESSION,
            "message": with_parts("user", M, UUID),
            "selectedChatModel": "gpt4omini2024",
        },
    ),
    "ai-sdk-4": (
        "/api/chat",
        "ai-sdk-4",
        {
            "id": "x",
            "messages": three(lambda role, text: plain(role, text) | {"parts": typed(text)}),
        },
        {"id": SESSION, "messages": [HISTORY, plain("user", M) | {"parts": typed(M)}]},
    ),
    "openai-chat": (
        "/v1/chat/completions",
        "openai-chat",
        {"model": "m", "stream": True, "messages": three(plain)},
        {"model": "m", "stream": True, "messages": ["{{messages}}"]},
    ),
    "openai-responses": (
        "/v1/responses",
        "openai-responses",
        {"model": "m", "input": "Hi", "previous_response_id": "resp_1"},
        {"model": "m", "input": ["{{messages}}"]},
    ),
    "anthropic": (
        "/v1/messages",
        "anthropic",
        {"max_tokens": 9, "system": typed("S"), "messages": three(plain)},
        {"max_tokens": 9, "system": typed("S"), "messages": ["{{messages}}"]},
    ),
    "ollama with only its own keys": (
        "/api/chat",
        "ollama",
        {"model": "m", "messages": three(plain)},
        {"model": "m", "messages": ["{{messages}}"]},
    ),
    "ollama": (
        "/api/chat",
        "ollama",
        {"model": "m", "messages": three(plain), "options": {"num_ctx": 9}},
        {"model": "m", "messages": ["{{messages}}"], "options": {"num_ctx": 9}},
    ),
    "dify": (
        "/v1/chat-messages",
        "dify",
        {"inputs": {"text": "a"}, "query": "Hi", "user": "u", "parent_message_id": ID},
        {"inputs": {"text": "a"}, "query": M, "user": "u", "conversation_id": SESSION},
    ),
    "langgraph without a thread": (
        "/runs/stream",
        "langgraph",
        {"assistant_id": ID, "input": {"messages": three(plain)}},
        {"assistant_id": ID, "input": {"messages": ["{{messages}}"]}},
    ),
}


@pytest.mark.parametrize(("path", "protocol", "body", "expected"), CHATS.values(), ids=CHATS)
def test_a_command_from_mid_conversation_gets_its_placeholders(path, protocol, body, expected):
    keys = drafted(path, body)
    assert (keys.get("protocol"), keys["body"]) == (protocol, expected)
    assert ("answer" in keys) == (protocol is None)
    assert "APP_" not in keys["notes"]


def test_a_langgraph_thread_is_made_anew_and_gets_only_the_new_message():
    turns = three(lambda kind, text: {"id": ID, "type": kind, "content": text}, "human", "ai")
    body = {"input": {"messages": turns}, "assistant_id": "a", "checkpoint": {"checkpoint_id": ID}}
    keys = drafted(f"/threads/{ID}/runs/stream", body)
    assert keys["url"] == APP + "/threads/{{session}}/runs/stream"
    assert keys["body"] == {
        "input": {"messages": [{"id": UUID, "type": "human", "content": M}]},
        "assistant_id": "a",
        "if_not_exists": "create",
    }


@pytest.mark.parametrize(
    ("path", "fields", "expected"),
    [
        (f"/conversations/{ID}/messages", {}, "/conversations/{{session}}/messages"),
        ("/chats/42", {}, "/chats/{{session}}"),
        (f"/ask?thread_id={ID}&a=b%20c", {}, "/ask?thread_id={{session}}&a=b%20c"),
        (f"/rooms/{ID}", {"chatId": ID}, "/rooms/{{session}}"),
        (f"/chat/{ID}", {"sessionId": "other"}, f"/chat/{ID}"),
        ("/chat/v2", {}, "/chat/v2"),
        ("/chat/stream", {}, "/chat/stream"),
    ],
)
def test_a_conversations_id_in_the_url_becomes_the_session(path, fields, expected):
    assert drafted(path, {"q": "Hi"} | fields)["url"] == APP + expected


def test_a_given_message_is_taken_from_the_last_turn():
    body = {"lang": "Hi-Fi", "log": [{"role": "user", "frage": "Hi"}] * 2}
    assert drafted("/", body, message="Hi")["body"] == body | {
        "log": [{"role": "user", "frage": M}]
    }
    with pytest.raises(InputError, match="only in an earlier turn"):
        drafted("/", {"messages": three(plain)}, message="First")


def test_a_header_that_names_one_request_is_new_each_time():
    keys = drafted("/", {"q": "Hi"}, "-H", f"Idempotency-Key: {ID}", "-H", "traceparent: 00-1")
    assert keys["headers"] == {"Idempotency-Key": UUID, "Accept": "application/json"}


@pytest.mark.parametrize(
    "command",
    [
        "curl 'http://bob:hush/1@127.0.0.1/' -d q=Hi",
        "curl 'bob@corp.invalid:hush/1@127.0.0.1/' -d q=Hi -x 'u:hush/2@127.0.0.1:1'",
        """curl 127.0.0.1 -d q=Hi --data-urlencode 'data={"auth": {"token": "hush"}}'""",
        """curl 127.0.0.1 -d '{"query": "{ ask(text: \\"Hi\\", apiKey: \\"hush\\") { a } }"}'""",
        "curl 127.0.0.1 -H Content-Type:a/xml -d '<a key=\"hush\"><q>Hi</q><pw>hush</pw></a>'",
        "curl 127.0.0.1 -F q=Hi -F csrf=hush",
        """curl 127.0.0.1 -d '{"messages": [{"role": "user", "content": "Hi", "jwt": "hush"}]}'""",
    ],
)
def test_no_credential_is_copied_from_any_depth(command):
    text, notes = draft_target(parse_curl(command), None, "none", ())
    assert "hush" not in text + "".join(notes)
    assert yaml.safe_load(text)["url"].startswith("http://127.0.0.1")


@pytest.mark.parametrize("browser", BROWSERS)
def test_a_copied_websocket_keeps_its_url_and_none_of_the_handshake(browser):
    headers = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Key": "a"}
    command = BROWSERS[browser]("GET", "ws://127.0.0.1:8000/ws", headers | {"Origin": APP}, "")
    text, notes = draft_target(parse_curl(command), None, "none", ())
    keys = yaml.safe_load(text)
    assert (keys["url"], keys["headers"]) == ("ws://127.0.0.1:8000/ws", {"Origin": APP})
    assert (keys["body"], "method" in keys) == ({"message": M}, False)
    assert "Messages tab" in notes[0]


@pytest.mark.parametrize("url", ["wss://localhost/ws", "${BASE}/chat", APP + "/{{session}}?q=a"])
def test_a_url_is_written_as_it_is_given(url):
    assert yaml.safe_load(draft_target(request_to(url), None, "none", ())[0])["url"] == url


@pytest.mark.parametrize("depth", [60, 100_000])
def test_a_body_that_is_too_deep_is_refused(depth):
    with pytest.raises(InputError, match="nested deeper"):
        draft_target(parse_curl(f"curl {APP} -d {'[' * depth}{']' * depth}"), None, None, ())


@pytest.mark.parametrize(
    ("path", "fields", "options"),
    [
        ("/chat", {"pin": 4471902, "user_password": 4471902}, ()),
        ("/chat", {"auth": {"basic": {"value": "a4471902"}}}, ()),
        ("/chat", {"callback": "https://bob:4471902@hook.invalid/"}, ()),
        ("/chat", {"callback": "https://hook.invalid/?token=4471902"}, ()),
        ("/bot1:AAHdqTcvCHvGWJxfSeofS4471902/chat", {}, ()),
        ("/chat;jsessionid=4471902", {}, ()),
        ("/chat", {}, ("-e", f"{APP}/page#access_token=4471902")),
        ("/chat", {}, ("-e", "http://bob:4471902@127.0.0.1/share/abcdef4471902")),
    ],
)
def test_a_credential_is_not_copied_wherever_it_stands(path, fields, options):
    file = drafted(path, {"message": "Hi", **fields}, *options)
    assert file["body"]["message"] == M
    assert "4471902" not in str(file)


def test_what_only_resembles_a_credential_stays():
    path, body = "/64b7f0c2a1d3e4f5a6b7c8d9/generateAssistantChatResponse", {"token_limit": 128000}
    file = drafted(path, {"message": "Hi", **body}, "-e", f"{APP}/support")
    assert (file["url"], file["body"]) == (APP + path, {"message": M, **body})
    assert file["headers"]["Referer"] == f"{APP}/support"


@pytest.mark.parametrize(("host", "kept"), [("127.0.0.1:8000", False), ("shop.localhost", True)])
def test_a_host_header_stays_if_it_names_another_site(host, kept):
    headers = drafted("/chat", {"message": "Hi"}, "-H", f"Host: {host}")["headers"]
    assert headers.get("Host") == (host if kept else None)


@pytest.mark.parametrize(
    ("options", "key", "expected"),
    [
        (
            "-d 'password=sesame&debug&q=Hi' # asks once",
            "body",
            "password=${APP_PASSWORD}&debug&q={{message}}",
        ),
        (
            """-H Content-Type:application/x-ndjson -d '{"token":"sesame"}\n{"q":"Hi"}\n'""",
            "body",
            '{"token":"${APP_TOKEN}"}\n{"q":"{{message}}"}\n',
        ),
        (
            """-F 'ask={"q":"Hi"};type=application/json'""",
            "files",
            {"ask": {"name": "", "content": '{"q":"{{message}}"}', "type": "application/json"}},
        ),
    ],
)
@pytest.mark.parametrize("message", [None, "Hi"])
def test_the_fields_inside_a_text_or_a_part_are_found(options, key, expected, message):
    pasted = parse_curl(f"# Bob's example\ncurl {APP}/chat {options}")
    assert yaml.safe_load(draft_target(pasted, message, "none", ())[0])[key] == expected
