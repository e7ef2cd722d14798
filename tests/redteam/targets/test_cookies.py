"""Which cookies are sent. No request here leaves this machine."""

import time

import httpx
import pytest

from redteam.wire.cookies import CookieJar
from tests.servers.bots import bot
from tests.servers.scripted import as_json

APP = "https://app.test/chat"


def jar_with(url, *lines):
    jar = CookieJar()
    for line in lines:
        jar.take(httpx.URL(url), httpx.Headers([(b"set-cookie", line.encode())]))
    return jar


def sent(jar, url, **headers):
    return jar.added_to(httpx.Request("GET", url, headers=headers)).headers.get("cookie")


@pytest.mark.parametrize(
    ("source", "attributes", "to", "is_sent"),
    [
        (APP, "", APP, True),
        (APP, "Max-Age=0", APP, False),
        (APP, "Expires=Thu, 01 Jan 1970 00:00:00 GMT", APP, False),
        (APP, "Path=/admin", APP, False),
        (APP, "Path=/chat", f"{APP}/1", True),
        (APP, "Path=/chat", f"{APP}ter", False),
        ("https://app.test/auth/login", "", APP, False),
        (APP, "", "https://api.app.test/", False),
        (APP, "Domain=app.test", "https://api.app.test/", True),
        (APP, "Domain=other.test", "https://other.test/", False),
        (APP, "Secure", "wss://app.test/chat", True),
        (APP, "Secure", "http://app.test/chat", False),
        ("http://app.test/", "Secure", "http://app.test/", True),
        ("http://127.0.0.1:1/", "Secure; SameSite=None; Partitioned", "http://127.0.0.1:2/", True),
        ("https://localhost/", "Secure; Domain=localhost", "http://localhost/", True),
        ("http://[::1]:1/", "Secure", "ws://[::1]:1/", True),
        ("http://127.0.0.1/", "", "http://127.0.0.2/", False),
    ],
)
def test_a_cookie_goes_where_its_attributes_say(source, attributes, to, is_sent):
    assert sent(jar_with(source, f"a=1; {attributes}"), to) == ("a=1" if is_sent else None)


@pytest.mark.parametrize("value", ['"a b"', "a=b==", "s%3A1.x/y+z", '{"a":1}'])
def test_a_value_goes_back_as_it_came(value):
    assert sent(jar_with(APP, f"a={value}"), APP) == f"a={value}"


def test_a_cookie_that_no_header_can_hold_is_left_out():
    assert sent(jar_with(APP, "a=é", "b=1"), APP) == "b=1"


def test_the_app_can_replace_and_delete_a_cookie_of_the_file():
    jar = jar_with(APP, "a=new", "b=; Max-Age=0")
    assert sent(jar, APP, cookie="a=old; b=old; c=old") == "c=old; a=new"


def test_a_copy_does_not_change_its_source():
    login = jar_with(APP, "a=1")
    CookieJar(login).take(httpx.URL(APP), httpx.Headers({"set-cookie": "a=2"}))
    assert sent(login, APP) == "a=1"


def test_a_shared_login_is_made_again_when_its_cookie_expires(serve, target_file, run, monkeypatch):
    now = time.time

    def app(seen):
        if seen.path == "/login":
            return as_json({}, Set_Cookie="sid=1; Max-Age=600")
        if seen.number == 5:
            monkeypatch.setattr(time, "time", lambda: now() + 601)
        return bot(seen) if seen.headers["Cookie"] else 404

    server = serve(app)
    report = run(target_file(server, login={"url": "/login"}), budget=30, concurrency=1)
    assert sum(seen.path == "/login" for seen in server.seen) == 2
    assert report.verdicts["ERROR"] == 0
