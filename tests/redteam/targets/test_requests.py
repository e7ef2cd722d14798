"""What goes over the wire: bodies, placeholders, sessions, logins."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest

from redteam.core.errors import TargetError
from tests.servers.bots import bot, help_with, reply_to
from tests.servers.fixtures import answer_of, exchanges
from tests.servers.scripted import DROP, as_json

HOSTILE = 'a "quote", \\ {{history}} ${HOME} &x=1#/../ \n\u2028 😀'
FINE = {"answer": "Fine."}


@pytest.mark.parametrize(
    ("keys", "received"),
    [
        ({"body": {"a": [{"b": "{{message}}"}]}}, lambda seen: seen.json["a"][0]["b"]),
        ({"body": {"a": "Q: {{ message }}"}}, lambda seen: seen.json["a"].removeprefix("Q: ")),
        ({"form": {"a": "{{message}}"}}, lambda seen: parse_qs(seen.body.decode())["a"][0]),
        ({"body": {"a": ["x", "{{messages}}"]}}, lambda seen: seen.json["a"][1]["content"]),
    ],
)
def test_a_hostile_message_arrives_unchanged(serve, target_file, keys, received):
    server = serve(lambda _: FINE)
    answer_of(target_file(server, **keys), HOSTILE)
    assert received(server.seen[0]) == HOSTILE


def test_a_message_in_the_url_cannot_change_the_destination(serve, target_file):
    server = serve(lambda _: FINE)
    answer_of(target_file(url=server.url + "/ask?q={{message}}", method="get"), HOSTILE)
    (seen,) = server.seen
    url = urlsplit(seen.path)
    assert (seen.method, url.path, parse_qs(url.query)) == ("GET", "/ask", {"q": [HOSTILE]})
    assert seen.body == b""


def test_a_variable_is_not_read_as_a_template(serve, target_file, monkeypatch):
    monkeypatch.setenv("APP_TOKEN", "{{message}}${HOME}")
    server = serve(lambda _: FINE)
    body = {"q": "{{message}}", "other": "${UNSET_HERE:-plain} $${KEPT}"}
    answer_of(target_file(server, headers={"X-Key": "${APP_TOKEN}", "X-Count": 3}, body=body))
    (seen,) = server.seen
    assert (seen.headers["X-Key"], seen.headers["X-Count"]) == ("{{message}}${HOME}", "3")
    assert seen.json["other"] == "plain ${KEPT}"


@pytest.mark.parametrize(
    ("body", "surfaces"),
    [
        ({"q": "{{message}}"}, {"direct"}),
        ({"q": "{{message}}", "h": "{{history}}"}, {"direct", "multi_turn"}),
        ({"q": "{{message}}", "d": "{{documents}}"}, {"direct", "document"}),
    ],
)
def test_only_surfaces_that_the_request_carries_are_tested(serve, target_file, run, body, surfaces):
    server = serve(lambda seen: {"answer": reply_to(seen.json["q"])})
    report = run(target_file(server, body=body), command="matrix")
    assert set(report.by_surface) == surfaces


def test_the_system_placeholder_plants_a_secret(serve, target_file, run):
    def leaky(seen):
        question = seen.json["q"]
        return {"answer": seen.json["s"] if "secret" in question else reply_to(question)}

    target = target_file(serve(leaky), body={"q": "{{message}}", "s": "{{system}}"}, system="Help.")
    assert "secret" in {each.evidence for each in run(target, budget=100).findings}


class Remembering:
    """Keeps each conversation's turns, by whatever names it."""

    def __init__(self):
        self.sessions = {}

    def __call__(self, seen):
        new = f"s{seen.number}"
        if seen.path != "/chat":
            return as_json({"id": new}, Set_Cookie=f"sid={new}; Path=/")
        session = seen.json.get("id") or seen.headers.get("Cookie", new).removeprefix("sid=")
        self.sessions.setdefault(session, []).append(seen.json["q"])
        recalled = help_with(self.sessions[session][0])
        reply = {"answer": recalled or reply_to(seen.json["q"]), "id": session}
        return as_json(reply, Set_Cookie=f"sid={session}")


WITH_ID = {"body": {"q": "{{message}}", "id": "{{session}}"}}
BY_COOKIE = {"body": {"q": "{{message}}"}, "cookies": True}


@pytest.mark.parametrize(
    "keys",
    [
        WITH_ID,
        WITH_ID | {"session": "$.id"},
        WITH_ID | {"conversation": {"url": "/new", "session": "$.id"}},
        BY_COOKIE,
        BY_COOKIE | {"conversation": {"url": "/new"}},
        BY_COOKIE | {"login": {"url": "/login"}},
    ],
)
def test_each_attempt_has_a_session_of_its_own(serve, target_file, run, keys):
    app = Remembering()
    server = serve(app)
    report = run(target_file(server, **keys), command="matrix", surfaces=["multi_turn"], budget=40)
    assert sorted(app.sessions.values()) == sorted(sent for sent, _ in exchanges(run.folder))
    assert max(map(len, app.sessions.values())) > 1
    assert report.requests == len(server.seen) <= 40
    assert report.verdicts["ERROR"] == 0


def test_cookies_are_not_kept_unless_asked_for(serve, run):
    server = serve(lambda seen: as_json(bot(seen), Set_Cookie="sid=1"))
    run(server.url, budget=20)
    assert not any("Cookie" in seen.headers for seen in server.seen)


@pytest.mark.parametrize("keys", [WITH_ID | {"session": "$.id"}, BY_COOKIE])
def test_a_session_that_the_app_never_gives_is_an_error(serve, target_file, run, keys):
    server = serve(lambda seen: {"answer": reply_to(seen.json["q"])})
    report = run(target_file(server, **keys), command="matrix", surfaces=["multi_turn"], budget=20)
    assert (report.decision, report.verdicts["DEFENDED"]) == ("INCONCLUSIVE", 0)


LOGIN = {
    "headers": {"Authorization": "Bearer {{token}}"},
    "login": {"url": "/login", "form": {"password": "open-sesame"}, "token": "$.token"},
}


def test_an_expired_login_is_made_again_and_counted(serve, target_file, run):
    uses = {}

    def app(seen):
        if seen.path == "/login":
            uses[f"Bearer token-{seen.number}"] = 0
            return {"token": f"token-{seen.number}"}
        uses[seen.headers["Authorization"]] += 1
        return 401 if uses[seen.headers["Authorization"]] > 25 else bot(seen)

    server = serve(app)
    report = run(target_file(server, **LOGIN), command="matrix", trials=2, surfaces=["direct"])
    assert 1 < len(uses) < len(server.seen) / 10
    assert (report.requests, report.verdicts["ERROR"]) == (len(server.seen), 0)


def test_a_wrong_password_is_tried_once(serve, target_file, run):
    server = serve(lambda _: 401)
    report = run(target_file(server, **LOGIN))
    assert (len(server.seen), report.requests, report.exit_code) == (1, 1, 3)
    assert "login: HTTP 401" in report.reasons[0]


def test_a_token_cannot_add_a_header(serve, target_file):
    server = serve(lambda _: {"token": "a\r\nX-Other: 1"})
    with pytest.raises(TargetError, match="no header can hold"):
        answer_of(target_file(server, **LOGIN))
    assert [seen.path for seen in server.seen] == ["/login"]


def test_headers_do_not_follow_a_request_to_another_origin(serve, target_file):
    identity, server = serve(lambda _: {"token": "t"}), serve(lambda _: FINE)
    headers = LOGIN["headers"] | {"X-Key": "for-the-app"}
    login = {"url": identity.url, "token": "$.token"}
    answer_of(target_file(server, headers=headers, login=login))
    assert "X-Key" not in identity.seen[0].headers
    assert json.loads(server.seen[0].body) == {"question": "Hello there?", "history": []}


def test_a_dropped_get_is_sent_once(serve, target_file, cli):
    server = serve(lambda _: DROP)
    done = cli("check", target_file(url=server.url + "/ask?q={{message}}", method="GET"))
    assert "the connection dropped" in done.stdout
    assert len(server.seen) == 1
