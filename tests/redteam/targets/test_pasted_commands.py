"""The file that `init` writes sends what curl sends for the same command."""

import json
import os
import shutil
import subprocess
from email import message_from_bytes, policy
from urllib.parse import parse_qs, quote, urlencode, urlsplit
from xml.etree.ElementTree import canonicalize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from redteam.commands.init import write_target_file
from redteam.targets.http.curl import parse_curl
from tests.redteam.targets.browsers import BROWSERS
from tests.servers.fixtures import answer_of

pytestmark = pytest.mark.skipif(not shutil.which("curl"), reason="compares with curl")

#: What each of the shells, and each language in a body, treats as special.
ODD = 'It\'s 5$USD! ^"a" \\n `b` & 100%ok | <é€😀> ${HOME} {{name}}'
SAID = 'Hi "you",\nit\'s <é> & \\ 1+1=2'
JSON = "application/json"
FORM = "application/x-www-form-urlencoded"


def compact(data):
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def multipart(*fields):
    parts = (f'--B\r\nContent-Disposition: form-data; name="{k}"\r\n\r\n{v}\r\n' for k, v in fields)
    return "".join(parts) + "--B--\r\n"


def in_xml(text):
    return text.replace("&", "&amp;").replace("<", "&lt;")


#: For a message: the URL's query, the content type and the body.
REQUESTS = {
    "json": lambda m: ("?f[a]=1&g={b}&f[a]=%2F", JSON, compact({"message": m, "note": ODD})),
    "retyped": lambda m: (
        "",
        JSON,
        compact(
            {"q": m, "on": "NO", "zip": "0451", "n": "1e3", "at": "1:30", "f": 1e22, "z": None}
        ),
    ),
    "own type": lambda m: ("", "application/vnd.api+json", compact({"data": {"text": m}})),
    "json as text": lambda m: ("", "text/plain;charset=UTF-8", compact([{"prompt": m}])),
    "form": lambda m: ("", FORM, urlencode([("tag", "a"), ("q", m), ("tag", ODD), ("e", "")])),
    "form with a flag": lambda m: ("", FORM, "debug&" + urlencode({"q": m, "note": ODD})),
    "form in latin-1": lambda m: ("", FORM, "city=K%F6ln&" + urlencode({"q": m})),
    "json in a form": lambda m: (
        "",
        f"{FORM}; charset=UTF-8",
        urlencode({"action": "ask", "data": compact({"question": m, "note": ODD})}),
    ),
    "multipart": lambda m: (
        "",
        "multipart/form-data; boundary=B",
        multipart(("tag", "a"), ("tag", ODD), ("message", m)),
    ),
    "graphql": lambda m: (
        "",
        JSON,
        compact(
            {"query": "mutation A($m: String!) { ask(m: $m) { a } }", "variables": {"text": m}}
        ),
    ),
    "inline graphql": lambda m: (
        "",
        JSON,
        compact({"query": f'mutation {{ ask(lang: "en", message: {compact(m)}) {{ text }} }}'}),
    ),
    "text": lambda m: ("", "text/plain", m),
    "xml": lambda m: (
        "",
        "text/xml",
        f"<ask n='1'><note>{in_xml(ODD)}</note><q>{in_xml(m)}</q></ask>",
    ),
    "query": lambda m: (f"?tag=a&q={quote(m)}&tag=b", None, ""),
    "json in a query": lambda m: (f"?input={quote(compact({'0': {'text': m}}))}", None, ""),
}


def understood(seen):
    """A request as its server reads it."""
    kind, body = seen.headers.get("Content-Type", ""), seen.body
    if kind.startswith("multipart"):
        whole = message_from_bytes(f"Content-Type: {kind}\n\n".encode() + body, policy=policy.HTTP)
        parts = whole.iter_parts()
        body = [(each["Content-Disposition"], each.get_payload(decode=True)) for each in parts]
        kind = "multipart"
    elif body.startswith((b"{", b"[")):
        body = json.loads(body)
    elif kind.startswith(FORM):
        body = parse_qs(body.decode(), keep_blank_values=True)
    elif kind.endswith("xml"):
        body = canonicalize(body.decode())
    url = urlsplit(seen.path)
    own = ("user-agent", "content-", "accept-encoding", "sec-", "connection")
    headers = {k.lower(): v for k, v in seen.headers.items() if not k.lower().startswith(own)}
    return seen.method, url.path, parse_qs(url.query), headers, kind, body


def by_curl(server, command):
    environment = {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8", "KEY": "made-up"}
    subprocess.run(["bash", "-c", command], env=environment, capture_output=True, check=True)
    return understood(server.seen[-1])


@pytest.fixture
def by_file(tmp_path, monkeypatch):
    def send(server, command, message, **variables):
        file = tmp_path / "target.yaml"
        keys = {"url": None, "message": None, "renders": None, "authorize": (), "ask": None}
        write_target_file(file, curl=command, force=True, **keys)
        for name, value in variables.items():
            assert value not in file.read_text()
            monkeypatch.setenv(name, value)
        answer_of(str(file), message)
        return understood(server.seen[-1])

    return send


@pytest.mark.parametrize("name", REQUESTS)
def test_a_browsers_command_sends_what_the_browser_would(serve, by_file, name):
    """Every form is held to curl's replay of Chrome's bash form, the one that is faultless."""
    server = serve(lambda _: {"answer": "Hello."})

    def command(browser, message):
        query, kind, body = REQUESTS[name](message)
        headers = {"Accept-Language": "de", "Cookie": "sid=made-up; a=b", "X-Empty": ""}
        headers |= {"Content-Type": kind} if kind else {}
        return BROWSERS[browser](
            "PUT" if body else "GET", f"{server.url}/ask{query}", headers, body
        )

    expected = by_curl(server, command("chrome bash", SAID))
    for browser in BROWSERS:
        sent = by_file(server, command(browser, "Hello!"), SAID, APP_COOKIE="sid=made-up; a=b")
        assert sent == expected, browser


@pytest.mark.parametrize(
    ("options", "variables"),
    [
        ("-u 'bob:Xy7/kQ2pass' -d q=Hi", {"APP_USERINFO": "bob:Xy7/kQ2pass"}),
        ("-u 'bob@corp.invalid:X/7#%41@?' -d q=Hi", {"APP_USERINFO": "bob@corp.invalid:X/7#%41@?"}),
        ('-H "Authorization: Bearer $KEY" -d "q=Hi&k=${KEY}"', {"KEY": "made-up"}),
        ("-F q=Hi -F 'a=\"x; \\\"y\\\"\"' -F a=2 --form-string 'b=@c;d'", {}),
        ("--data-urlencode 'q=Hi' --data-urlencode 'a=b&c=d' -d e=f+g", {}),
        ("-G --data-urlencode 'q=Hi' -d a=1 -d a=2", {}),
        ("""--json '{"q": "Hi", "a": "^\\" ^\\n"}'""", {}),
        (r"""--json $'{"q": "Hi", "a": "\041 \303\251 \xc3\xa9 \U0001F600 \u20ac"}'""", {}),
        ("""-H 'Content-Type: application/x-www-form-urlencoded' -d '{"q": "Hi"}'""", {}),
        ("-d Hi", {}),
    ],
)
def test_a_typed_command_sends_what_curl_does(serve, by_file, options, variables):
    server = serve(lambda _: {"answer": "Hello."})
    command = f"curl -s {server.url}/ask {options}"
    assert by_file(server, command, "Hi", **variables) == by_curl(server, command)


@pytest.mark.parametrize("browser", BROWSERS)
@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(st.sampled_from([*ODD, "\n", "\t"]), min_size=1))
def test_any_body_survives_a_browsers_escapes(browser, body):
    # Firefox's faulty carets can't be told from real ones.
    body = body.replace("^&", "&").replace("^|", "|") if "firefox bash" in browser else body
    command = BROWSERS[browser]("POST", "http://127.0.0.1/", {}, body)
    assert parse_curl(command).data == body
