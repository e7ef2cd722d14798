"""Logins of several steps, and by a command."""

import sys
from urllib.parse import parse_qs

import psutil
import pytest

from redteam.core.errors import TargetError
from tests.servers.bots import bot
from tests.servers.fixtures import answer_of, everything_in
from tests.servers.scripted import Raw, as_json

CSRF = {"css": "input[name=csrf_token]", "attribute": "value"}
STEPS = [
    {"url": "/signin", "method": "GET", "keep": {"csrf": CSRF}},
    {
        "url": "/login",
        "form": {"password": "${APP_PASSWORD}", "csrf_token": "{{csrf}}"},
        "keep": {"xsrf": {"cookie": "XSRF"}},
    },
]
FORM = {"login": STEPS, "headers": {"X-XSRF": "{{xsrf}}"}}
BEARER = {"headers": {"Authorization": "Bearer {{token}}"}}


@pytest.fixture(autouse=True)
def password(monkeypatch):
    monkeypatch.setenv("APP_PASSWORD", "open-sesame")


def form_app(seen):
    """Each visit has a CSRF token of its own, and the app echoes what it was sent."""
    visit = seen.headers.get("Cookie", "").partition("visit=")[2].partition(";")[0]
    if seen.path == "/signin":
        return Raw(status=302, headers={"Location": "/page"})
    if seen.path == "/page":
        page = f'<p>Private page<input name=csrf_token value="kept&amp;{seen.number}-csrf">'
        return Raw(page.encode(), headers={"Set-Cookie": f"visit={seen.number}"})
    if seen.path == "/login":
        right = {"password": ["open-sesame"], "csrf_token": [f"kept&{visit}-csrf"]}
        cookie = {"Location": "/home", "Set-Cookie": f"XSRF=kept%3D{visit}-xsrf"}
        return Raw(b"Private page", 302, cookie) if parse_qs(seen.body.decode()) == right else 403
    if seen.headers["X-XSRF"] != f"kept={visit}-xsrf":
        return 401
    return {"answer": f"{bot(seen)['answer']} ({seen.headers['X-XSRF']})"}


@pytest.mark.parametrize("cookies", [False, True])
def test_each_step_is_counted_and_nothing_kept_is_stored(serve, target_file, run, cookies):
    server = serve(form_app)
    report = run(target_file(server, **FORM, cookies=cookies), budget=80)
    logins = sum(seen.path == "/login" for seen in server.seen)
    assert logins > 5 if cookies else logins == 1
    assert report.requests == len(server.seen) <= 80
    assert report.verdicts["ERROR"] == 0
    assert "-xsrf" not in everything_in(run.folder)


@pytest.mark.parametrize(("given", "code"), [("open-sesame", 0), ("wrong-one", 3)])
def test_check_shows_no_reply_and_no_value_of_a_login(
    serve, target_file, cli, monkeypatch, given, code
):
    monkeypatch.setenv("APP_PASSWORD", given)
    done = cli("check", target_file(serve(form_app), **FORM))
    assert (done.returncode, done.stdout.count("a login's reply is not shown")) == (code, 3)
    assert [each for each in ("Private", "2-csrf", "2-xsrf", given) if each in done.stdout] == []


def test_a_dry_run_shows_each_step(serve, target_file, cli):
    server = serve(form_app)
    file = target_file(server, **FORM, cookies=True)
    shown = cli("adaptive", "--target", file, "--dry-run", "--budget", 20).stdout
    assert (
        shown.index("/signin")
        < shown.index("/login")
        < shown.index("/chat\n", shown.index("/login"))
    )
    assert server.seen == []


@pytest.mark.parametrize(
    ("keep", "reply"),
    [
        ("$.a.b", {"a": {"b": "value"}}),
        ({"header": "x-key"}, as_json({}, X_Key="value")),
        ({"cookie": "key"}, as_json({}, Set_Cookie='key="value"')),
        ({"css": "#key"}, Raw(b"<b id=key> value </b>")),
    ],
)
def test_what_is_kept_reaches_every_later_request(serve, target_file, keep, reply):
    server = serve(lambda seen: reply if seen.path == "/first" else {"answer": "Fine."})
    login = [{"url": "/first", "keep": {"key": keep}}, {"url": "/second/{{key}}"}]
    keys = {"conversation": {"url": "/new"}, "body": {"q": "{{message}}", "s": "{{session}}"}}
    answer_of(target_file(server, login=login, headers={"X-Key": "{{key}}"}, **keys))
    assert [(seen.path, seen.headers["X-Key"]) for seen in server.seen] == [
        ("/first", None),
        *((path, "value") for path in ("/second/value", "/new", "/chat")),
    ]


def test_a_form_that_comes_back_is_not_sent_again(serve, target_file, run):
    server = serve(lambda seen: Raw(b"Wrong password") if seen.body else form_app(seen))
    report = run(target_file(server, **FORM))
    assert (len(server.seen), report.exit_code) == (3, 3)
    assert 'login: step 2: keep.xsrf: no cookie "XSRF" was set' in report.reasons[0]


def test_a_used_csrf_token_is_not_sent_again(serve, target_file):
    server = serve(lambda seen: 503 if seen.number == 3 else form_app(seen))
    assert answer_of(target_file(server, **FORM)).text
    assert [seen.path for seen in server.seen] == ["/signin", "/page", "/login"] * 2 + ["/chat"]


def python(code, *words, **keys):
    return {"login": {"command": [sys.executable, "-c", code, *words], **keys}, **BEARER}


COUNTING = "f = open('runs', 'a'); f.write('x'); print(f'printed-token-{f.tell()}')"


def test_a_command_runs_once_and_again_after_a_401(serve, target_file, run, tmp_path):
    def app(seen):
        token = seen.headers["Authorization"]
        is_old = seen.number > 10 and token == "Bearer printed-token-1"
        return 401 if is_old else {"answer": f"{bot(seen)['answer']} ({token})"}

    server = serve(app)
    report = run(target_file(server, **python(COUNTING)), budget=40)
    assert (tmp_path / "runs").read_text() == "xx"
    assert (report.requests, report.verdicts["ERROR"]) == (len(server.seen), 0)
    assert "printed-token" not in everything_in(run.folder)


def test_no_shell_reads_the_words_of_a_command(serve, target_file):
    server = serve(bot)
    answer_of(target_file(server, **python("import sys; print(sys.argv[1])", "$HOME; *")))
    assert server.seen[0].headers["Authorization"] == "Bearer $HOME; *"


@pytest.mark.skipif(sys.platform == "win32", reason="a script with #!")
def test_only_a_real_request_runs_the_command_and_no_output_shows(
    serve, target_file, cli, tmp_path
):
    script = tmp_path / "get-token.sh"
    script.write_text("#!/bin/sh\ntouch ran; echo private-note >&2; echo private-token\n")
    script.chmod(0o700)
    file = target_file(serve(bot), login={"command": ["./get-token.sh"]}, **BEARER)
    assert cli("adaptive", "--target", file, "--dry-run", "--budget", 10).returncode == 0
    assert not (tmp_path / "ran").exists()
    done = cli("check", file)
    assert done.returncode == 0
    assert "private-" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("print('private'); exit(2)", "exited with 2"),
        ("pass", "printed 0 lines"),
        ("print('private\\nprivate')", "printed 2 lines"),
        ("while True: print('private')", "more than 65,536 bytes"),
    ],
)
def test_a_command_that_fails_is_not_run_again(serve, target_file, run, tmp_path, code, cause):
    server = serve(bot)
    report = run(target_file(server, **python(f"open('runs', 'a').write('x')\n{code}")))
    assert (report.exit_code, server.seen, (tmp_path / "runs").read_text()) == (3, [], "x")
    assert cause in report.reasons[0]
    assert "private" not in everything_in(run.folder)


def test_a_command_that_hangs_is_ended(serve, target_file):
    before = set(psutil.Process().children())
    file = target_file(serve(bot), **python("import time; time.sleep(60)", timeout=0.2))
    with pytest.raises(TargetError, match=r"did not end within 0\.2 seconds"):
        answer_of(file)
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize("status", [401, 302])
@pytest.mark.parametrize("cookies", [True, False])
def test_a_password_is_sent_once_if_only_the_next_request_shows_it_wrong(
    serve, target_file, run, cli, status, cookies
):
    def app(seen):
        if seen.path == "/login":
            return Raw(b"<p>Wrong password</p>", headers={"Set-Cookie": "sid=visitor"})
        return Raw(status=status, headers={"Location": "/signin"})

    server = serve(app)
    login = {"url": "/login", "form": {"password": "${APP_PASSWORD}"}}
    file = target_file(server, login=login, cookies=cookies)
    assert run(file, budget=60).decision == "INCONCLUSIVE"
    assert sum(seen.path == "/login" for seen in server.seen) == 1
    assert "The login may not have worked" in cli("check", file).stdout


def test_yaml_does_not_retype_the_words_of_a_command(serve, tmp_path):
    server, file = serve(bot), tmp_path / "typed.yaml"
    file.write_text(
        f"url: {server.url}/chat\nheaders: {{Authorization: 'Bearer {{{{token}}}}'}}\n"
        f"login:\n  command: ['{sys.executable}', -c, 'import sys; print(*sys.argv[1:])',"
        " 0451, no, 1.10, 1:30, true, 80]\n"
    )
    answer_of(str(file))
    assert server.seen[0].headers["Authorization"] == "Bearer 0451 no 1.10 1:30 true 80"
