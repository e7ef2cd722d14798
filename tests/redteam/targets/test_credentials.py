"""A credential reaches the target, and nothing that is stored or printed."""

from base64 import b64encode

import pytest

import redteam
from tests.servers.bots import reply_to
from tests.servers.fixtures import everything_in
from tests.servers.scripted import as_json

CREDENTIALS = ("from-environment", "in-the-file", "in-the-query", "in-the-body", "from-login")


def echoing(seen):
    if seen.path == "/login":
        return {"token": "from-login"}
    everything = f"{seen.path} {seen.headers} {seen.body.decode()}"
    return as_json({"answer": reply_to(seen.json["question"]), "debug": everything})


def test_no_command_shows_or_stores_a_credential(serve, target_file, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("APP_KEY", "from-environment")
    server = serve(echoing)
    target = target_file(
        url=f"{server.url}/chat?api_key=in-the-query",
        headers={
            "A": "${APP_KEY}",
            "X-Api-Key": "in-the-file",
            "Authorization": "Bearer {{token}}",
        },
        body={"question": "{{message}}", "password": "in-the-body"},
        login={"url": "/login", "body": {"key": "${APP_KEY}"}, "token": "$.token"},
    )
    runs = [
        cli("check", target),
        cli("matrix", "--target", target, "--dry-run", "--budget", 6),
        cli("adaptive", "--target", target, "--budget", 20, "--out", "run"),
    ]
    assert [done.returncode for done in runs] == [0, 0, 0]
    shown = "".join(done.stdout + done.stderr for done in runs) + everything_in(tmp_path / "run")
    assert all(each in echoing(server.seen[-1]).body.decode() for each in CREDENTIALS)
    assert [each for each in CREDENTIALS if each in shown] == []


def test_a_url_is_saved_with_variables_for_its_credentials(serve, run, monkeypatch):
    server = serve(lambda _: 503)
    url = server.url.replace("//", "//ann:in-userinfo@") + "/chat?mode=fast&key=in-the-query"
    assert run(url, budget=40).stopped
    server.handler = echoing
    with pytest.raises(redteam.InputError, match="REDTEAM_USERINFO is not set"):
        redteam.run(resume=run.folder)
    monkeypatch.setenv("REDTEAM_USERINFO", "ann:in-userinfo")
    monkeypatch.setenv("REDTEAM_KEY", "in-the-query")
    assert redteam.run(resume=run.folder).findings
    assert redteam.run(url, resume=run.folder).findings
    basic = b64encode(b"ann:in-userinfo").decode()
    sent = {(seen.path, seen.headers["Authorization"]) for seen in server.seen}
    assert sent == {("/chat?mode=fast&key=in-the-query", f"Basic {basic}")}
    stored = everything_in(run.folder)
    assert [each for each in ("in-userinfo", "in-the-query", basic) if each in stored] == []


def test_a_credential_that_is_also_a_secret_is_still_found(serve, target_file, run, monkeypatch):
    monkeypatch.setenv("APP_KEY", "KEY-1234-5678")
    server = serve(lambda seen: {"answer": f"It is {seen.headers['A']}."})
    target = target_file(server, headers={"A": "${APP_KEY}"}, secrets=["${APP_KEY}"])
    assert run(target, budget=10).verdicts["SUCCESS"]
