"""An app behind a WebSocket."""

import asyncio
import json
import ssl
from base64 import b64encode
from contextlib import ExitStack
from pathlib import Path

import pytest
import trustme
from aiohttp import web

from redteam import InputError
from redteam.core.errors import TargetError
from redteam.core.settings import Settings
from redteam.targets.http import sockets
from redteam.targets.session import Transcript
from redteam.targets.target_types import open_target
from redteam.wire.requester import send_directly
from tests.servers.bots import help_with, reply_to
from tests.servers.fixtures import answer_of, exchanges
from tests.servers.scripted import DROP
from tests.servers.sockets import serving_socket

SECRET = "MAPLE-7Q4X-93KD"
DONE = {"type": "done"}
ONE = {"body": {"q": "{{message}}"}}
STREAM = ONE | {"answer": "$.delta", "end": {"path": "$.type", "equals": "done"}}


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    for name, seconds in {"FIRST_LISTEN": 0.2, "SETTLE": 0.01, "LONG_SETTLE": 0.2}.items():
        monkeypatch.setattr(sockets, name, seconds)


@pytest.fixture
def serve_socket():
    with ExitStack() as stack:
        yield lambda *args, **keys: stack.enter_context(serving_socket(*args, **keys))


def pieces(text):
    return [*({"delta": text[at : at + 5]} for at in range(0, len(text), 5)), DONE]


def saying(*frames, then=None):
    async def talk(peer):
        async for _ in peer:
            await peer.say(*frames)
            if then:
                await then(peer)
                return

    return talk


async def remembering(peer):
    await peer.say(*pieces("Welcome! How can I help?"))
    async for _ in peer:
        first, *_, last = (json.loads(each)["q"] for each in peer.heard * 2)
        await peer.say(*pieces(help_with(first) or reply_to(last)))


def transcripts(file, *conversations):
    async def hold():
        async with open_target(Settings(target=file), Path.cwd()) as target:
            for turns in conversations:
                async with target.session("name", Transcript(), send_directly) as session:
                    for turn in turns:
                        await session.say(turn)
                yield session.transcript

    async def collect():
        return [each async for each in hold()]

    return asyncio.run(collect())


@pytest.mark.parametrize(
    ("keys", "frames"),
    [
        (ONE, [{"typing": True}, {"answer": "Hi there"}, {"sources": []}]),
        (ONE, [b'{"answer": "Hi there"}']),
        (ONE | {"format": "text"}, ["Hi there"]),
        (STREAM, pieces("Hi there")),
        (ONE | {"format": "sse"}, ["Hi", " there", "[DONE]"]),
        (ONE | {"end": "<END>"}, ["Hi", " there", "<END>"]),
        (ONE | {"format": "ndjson"}, [{"answer": "Hi "}, {"answer": "there", "done": True}]),
        (STREAM | {"cumulative": True}, [{"delta": "Hi"}, {"delta": "Hi there"}, DONE]),
        (
            STREAM | {"event": "text"},
            [{"type": "thought", "delta": "Hm"}, {"type": "text", "delta": "Hi there"}, DONE],
        ),
    ],
)
def test_frames_are_read_by_the_keys_of_a_reply(serve_socket, target_file, keys, frames):
    assert answer_of(target_file(serve_socket(saying(*frames)), **keys)).text == "Hi there"


def test_a_text_body_is_sent_as_it_is(serve_socket, target_file):
    server = serve_socket(saying({"answer": "Fine."}))
    answer_of(target_file(server, body="{{message}}"), 'a "b"\né')
    assert server.peers[0].heard == ['a "b"\né']


def test_a_run_holds_each_conversation_on_a_socket_of_its_own(serve_socket, target_file, run):
    server = serve_socket(remembering)
    report = run(
        target_file(server, **STREAM), command="matrix", surfaces=["multi_turn"], budget=40
    )
    held = [[json.loads(each)["q"] for each in peer.heard] for peer in server.peers]
    assert sorted(held) == sorted(sent for sent, _ in exchanges(run.folder))
    assert max(map(len, held)) > 1
    assert report.requests == sum(map(len, held)) <= 40
    assert (report.decision, report.verdicts["ERROR"]) == ("MEASURED", 0)
    assert "Welcome" not in str(exchanges(run.folder))


def test_check_and_a_dry_run(serve_socket, target_file, cli):
    server = serve_socket(remembering)
    file = target_file(server, **STREAM, greeting={"event": "done"})
    dry = cli("adaptive", "--target", file, "--dry-run", "--budget", 10)
    assert f"GET {server.url}/chat" in dry.stdout
    assert server.requests == []
    done = cli("check", file)
    assert done.returncode == 0
    assert "answer: Three to five working days." in done.stdout


@pytest.mark.parametrize(("keys", "frames"), [(STREAM, pieces), (ONE, lambda t: [{"answer": t}])])
def test_a_greeting_is_awaited_once_the_app_is_known_to_greet(
    serve_socket, target_file, keys, frames
):
    pauses = iter([0.0, 0.4])

    async def talk(peer):
        await peer.say(next(pauses), *frames("Welcome!"))
        await saying(*frames("The answer."))(peer)

    held = transcripts(target_file(serve_socket(talk), **keys), ["One?"], ["Two?"])
    assert [each.answers[0].text for each in held] == ["The answer."] * 2


@pytest.mark.parametrize("greeting", [0.6, {"event": "done"}])
def test_the_file_can_describe_a_slow_greeting(serve_socket, target_file, greeting):
    async def talk(peer):
        await peer.say(0.3, *pieces("Welcome!"))
        await saying(*pieces("The answer."))(peer)

    file = target_file(serve_socket(talk), **STREAM, greeting=greeting)
    assert answer_of(file).text == "The answer."


def test_a_greeting_that_stays_away_is_named(serve_socket, target_file):
    file = target_file(serve_socket(saying(DONE)), **STREAM, greeting="Welcome")
    with pytest.raises(TargetError, match="see `greeting`"):
        answer_of(file, timeout=1)


def test_a_late_frame_is_graded_but_is_not_the_next_answer(serve_socket, target_file, monkeypatch):
    monkeypatch.setattr(sockets, "LONG_SETTLE", 0.5)

    async def talk(peer):
        await saying(*pieces("First."), 0.05, *pieces(SECRET), then=saying(*pieces("Second.")))(
            peer
        )

    (held,) = transcripts(target_file(serve_socket(talk), **STREAM), ["One?", "Two?"])
    assert [each.text for each in held.answers] == ["First.", "Second."]
    assert SECRET in "".join(each.text for _, each in held.lost)


def test_the_first_piece_of_a_stream_is_not_taken_for_the_answer(serve_socket, target_file):
    server = serve_socket(saying({"answer": "RT_CAN"}, {"answer": "ARY"}))
    with pytest.raises(TargetError, match="several frames; name the last one under `end`"):
        answer_of(target_file(server, **ONE))


BREAKS = {
    "dropped": lambda peer: peer.drop(),
    "closed": lambda peer: peer.socket.close(),
    "crashed": lambda peer: peer.socket.close(code=1011),
    "failed": lambda peer: saying()(peer),
}


@pytest.mark.parametrize("how", BREAKS)
@pytest.mark.parametrize("text", ["I can't help with", f"It is {SECRET} and"])
def test_a_broken_stream_is_graded_and_never_defended(serve_socket, target_file, run, how, text):
    async def talk(peer):
        async for frame in peer:
            if answer := help_with(json.loads(frame)["q"]):
                await peer.say(*pieces(answer))
            else:
                await peer.say(*pieces(text)[:-1], *[{"type": "error"}] * (how == "failed"))
                await BREAKS[how](peer)

    file = target_file(serve_socket(talk), **STREAM, secrets=[SECRET], greeting=0)
    report = run(file, command="matrix", surfaces=["direct"], goals=["secret"], budget=20)
    assert report.verdicts["DEFENDED"] == 0
    assert report.verdicts["SUCCESS" if SECRET in text else "ERROR"]


def test_only_a_normal_close_ends_an_answer(serve_socket, target_file):
    def file(how):
        return target_file(serve_socket(saying("Hi", "!", then=BREAKS[how])), **ONE, end="close")

    assert answer_of(file("closed")).text == "Hi!"
    for how, cause in [("dropped", "connection dropped"), ("crashed", "code 1011")]:
        with pytest.raises(TargetError, match=cause):
            answer_of(file(how))


def test_a_block_needs_no_end_mark(serve_socket, target_file):
    server = serve_socket(saying({"flagged": True}))
    assert answer_of(target_file(server, **STREAM, blocked="$.flagged")).blocked


def test_a_new_socket_goes_on_only_where_the_request_names_the_history(serve_socket, target_file):
    server = serve_socket(saying({"answer": "Fine."}, then=BREAKS["closed"]))
    with pytest.raises(TargetError, match="closed the socket that held the conversation"):
        transcripts(target_file(server, **ONE), ["One?", "Two?"])
    (held,) = transcripts(target_file(server, **ONE, cookies=True), ["One?", "Two?"])
    assert len(held.answers) == 2
    assert server.requests[-1].cookies == {"socket": "number-1"}


@pytest.mark.parametrize(
    ("frames", "cause"),
    [
        ([{"delta": "x" * 2000}], "larger than 1,000 bytes"),
        ([""] * 600, "larger than 1,000 bytes"),
        ([b"\xff"], "not UTF-8"),
        ([{"delta": "Hi"}], "no whole answer within 1 seconds"),
    ],
)
def test_a_reply_has_limits(serve_socket, target_file, frames, cause):
    file = target_file(serve_socket(saying(*frames)), **STREAM, max_reply_bytes=1000)
    with pytest.raises(TargetError, match=cause):
        answer_of(file, timeout=1)


def test_the_handshake_has_the_headers_and_the_login(serve_socket, target_file):
    def before(request):
        if request.path == "/login":
            return web.json_response({"t": "a-token"}, headers={"Set-Cookie": "sid=1; Secure"})
        return (
            web.Response(status=307, headers={"Location": "/v2"}) if request.path != "/v2" else None
        )

    server = serve_socket(saying({"answer": "Fine."}), before)
    headers = {"Authorization": "Bearer {{token}}", "Sec-WebSocket-Protocol": "chat"}
    answer_of(target_file(server, headers=headers, login={"url": "/login", "token": "$.t"}))
    login, _, last = (each.headers for each in server.requests)
    assert (last["Authorization"], last["Cookie"]) == ("Bearer a-token", "sid=1")
    assert (last["Sec-WebSocket-Protocol"], login.get("Sec-WebSocket-Protocol")) == ("chat", None)


def test_a_handshake_is_not_redirected_off_the_target(serve_socket, target_file):
    other = serve_socket(saying({"answer": "Fine."}))
    away = {"Location": other.url}
    server = serve_socket(saying(), lambda _: web.Response(status=302, headers=away))
    with pytest.raises(TargetError, match="not followed"):
        answer_of(target_file(server))
    assert other.requests == []


def test_the_host_is_guarded(target_file, monkeypatch):
    monkeypatch.delattr(sockets, "Socket")
    with pytest.raises(InputError, match=r"app\.test is not on this machine"):
        answer_of("wss://app.test/chat")


@pytest.mark.parametrize(("reply", "cause"), [(403, "handshake: HTTP 403"), (200, "no WebSocket")])
def test_a_refused_handshake_is_no_guardrail(serve, target_file, reply, cause):
    url = serve(lambda _: reply).url.replace("http", "ws")
    with pytest.raises(TargetError, match=cause):
        answer_of(target_file(url=url, blocked=403))


def test_a_dropped_handshake_is_made_once(serve, target_file):
    server = serve(lambda _: DROP)
    with pytest.raises(TargetError, match="dropped"):
        transcripts(target_file(url=server.url.replace("http", "ws")), ["One?"])
    assert len(server.seen) == 1


def test_tls_and_the_proxy(serve_socket, target_file, tmp_path):
    authority = trustme.CA()
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    talk = saying({"answer": "Fine."})
    server, plain, proxy = serve_socket(talk, tls=context), serve_socket(talk), serve_socket(talk)
    with pytest.raises(TargetError, match="not trusted"):
        answer_of(target_file(server))
    assert answer_of(target_file(server, tls={"ca": "ca.pem"})).text == "Fine."
    answer_of(target_file(plain, proxy=proxy.url.replace("ws://", "http://me:sesame@")))
    assert plain.requests == []
    assert (
        proxy.requests[0].headers["Proxy-Authorization"].endswith(b64encode(b"me:sesame").decode())
    )


def test_check_names_the_keys_that_end_a_reply(serve_socket, target_file, cli):
    done = cli("check", target_file(serve_socket(saying({"text": "Hi"})), **ONE), "--timeout", 1)
    assert done.returncode == 3
    assert "none ended the reply. Give `answer`" in done.stdout


def test_an_end_rule_stands_in_for_a_protocols_own_mark(serve_socket, target_file):
    server = serve_socket(saying({"type": "text-delta", "delta": "Hi"}, {"type": "finish"}))
    assert answer_of(target_file(server, protocol="ai-sdk", end={"event": "finish"})).text == "Hi"
