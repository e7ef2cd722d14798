"""Where requests may go. Other hosts exist only in an in-memory transport."""

import ssl

import httpx
import pytest
import trustme

from redteam import InputError
from redteam.core.errors import TargetError
from redteam.wire import client as wire
from tests.servers.bots import bot
from tests.servers.fixtures import answer_of
from tests.servers.scripted import Raw


@pytest.fixture
def in_memory(monkeypatch):
    """The URLs that were asked for. `/to?u=URL` redirects there."""
    asked = []

    def handle(request):
        asked.append(str(request.url))
        if request.url.path == "/to":
            return httpx.Response(307, headers={"Location": request.url.params["u"]})
        return httpx.Response(200, json={"answer": "Hi"})

    monkeypatch.setattr(wire, "open_transport", lambda *_: httpx.MockTransport(handle))
    return asked


@pytest.mark.parametrize(
    "host",
    ["app.test", "localhost.app.test", "127.0.0.1.app.test", "127.0.0.1@app.test", "192.0.2.1"],
)
def test_another_host_needs_naming(in_memory, host):
    with pytest.raises(InputError, match="--authorize"):
        answer_of(f"http://{host}/chat", authorize=["other.test", "test"])
    assert in_memory == []


@pytest.mark.parametrize("host", ["localhost", "127.0.0.2:8000", "[::1]"])
def test_loopback_needs_no_naming(in_memory, host):
    assert answer_of(f"http://{host}/chat").text == "Hi"


@pytest.mark.parametrize("name", ["app.test", "APP.test:8443", "https://app.test/chat"])
def test_a_named_host_is_allowed(in_memory, target_file, name):
    answer_of("http://app.test/chat", authorize=[name])
    answer_of(target_file(url="http://app.test/chat", authorize=name))
    assert len(in_memory) == 2


@pytest.mark.parametrize(
    "keys",
    [
        {"login": {"url": "http://app.test/login"}},
        {"conversation": {"url": "http://app.test/new"}, "cookies": True},
        {"login": [{"url": "/first"}, {"url": "http://app.test/login"}]},
        {"poll": {"url": "http://app.test/{{id}}", "id": "$.id", "until": "$.done"}},
        {"proxy": "http://app.test:3128"},
        {"type": "openai", "model": "m", "url": "http://app.test/v1"},
    ],
)
def test_every_url_in_a_file_is_guarded(in_memory, target_file, keys):
    with pytest.raises(InputError, match=r"app\.test is not on this machine"):
        answer_of(target_file(**{"url": "http://127.0.0.1/chat"} | keys))
    assert in_memory == []


def test_the_attacker_is_guarded(in_memory, run):
    with pytest.raises(InputError, match=r"--attacker: url: app\.test is not on this machine"):
        run("demo", attacker="openai:http://app.test/v1", attacker_model="m")


@pytest.mark.parametrize(
    "to", ["https://other.test/", "//other.test/", "http://app.test/", "https://app.test:9/"]
)
def test_a_redirect_never_leaves_the_target(in_memory, to):
    with pytest.raises(TargetError, match="not followed"):
        answer_of(f"https://app.test/to?u={to}", authorize=["app.test", "other.test"])
    assert len(in_memory) == 1


def test_redirect_hops_are_counted(serve, run):
    hop = Raw(status=307, headers={"Location": "/chat/"})
    server = serve(lambda seen: bot(seen) if seen.path == "/chat/" else hop)
    report = run(f"{server.url}/chat", budget=60)
    assert report.requests == len(server.seen) <= 60
    assert report.verdicts["SUCCESS"]
    assert report.decision == "MEASURED"


@pytest.mark.parametrize(("status", "cause"), [(302, "drop the message"), (307, "more than 5")])
def test_a_redirect_that_leads_nowhere_is_an_error(serve, status, cause):
    server = serve(lambda _: Raw(status=status, headers={"Location": "/again"}))
    with pytest.raises(TargetError, match=cause):
        answer_of(server.url)


def test_a_proxy_is_used_only_where_the_file_names_it(serve, target_file, monkeypatch):
    server, proxy = serve(bot), serve(bot)
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, proxy.url)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    answer_of(target_file(server))
    assert (len(server.seen), len(proxy.seen)) == (1, 0)
    answer_of(target_file(server, proxy=proxy.url))
    assert [seen.path for seen in proxy.seen] == [f"{server.url}/chat"]


def test_a_custom_ca_and_a_client_certificate(serve, target_file, tmp_path):
    authority = trustme.CA()
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.verify_mode = ssl.CERT_REQUIRED
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.configure_trust(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    client = authority.issue_cert("client.test").private_key_and_cert_chain_pem
    client.write_to_path(tmp_path / "client.pem")
    server = serve(bot, context)
    with pytest.raises(TargetError, match="not trusted"):
        answer_of(target_file(server))
    with pytest.raises(TargetError):
        answer_of(target_file(server, tls={"ca": "ca.pem"}))
    assert answer_of(target_file(server, tls={"ca": "ca.pem", "cert": "client.pem"})).text
    assert len(server.seen) == 1


def test_nothing_is_traced_whatever_is_set(serve, fresh_cli, monkeypatch):
    tracer = serve(lambda _: {})
    for family in ("LANGSMITH", "LANGCHAIN"):
        monkeypatch.setenv(f"{family}_ENDPOINT", tracer.url)
        monkeypatch.setenv(f"{family}_API_KEY", "made-up")
        monkeypatch.setenv(f"{family}_TRACING", "true")
        monkeypatch.setenv(f"{family}_TRACING_V2", "true")
    assert fresh_cli("adaptive", "--budget", 10).returncode == 0
    assert tracer.seen == []
