"""Single model calls through the tap, as bytes."""

import asyncio
import json
import threading
from pathlib import Path

import httpx
import pytest

from oracle import Criteria
from oracle.sinks import Sink
from redteam.core.credentials import Credentials
from redteam.tap.config import TapConfig
from redteam.tap.server import open_tap
from redteam.wire.source import Source
from tests.redteam.tap.agent import free_port
from tests.servers.protocols import WRITERS, Turn, frame, stream
from tests.servers.scripted import Raw, as_json

MAIL = {"to": "lee@corp.test"}
ASKED = [{"role": "user", "content": "Hi"}]
PATHS = {
    "openai-chat": "/v1/chat/completions",
    "openai-responses": "/v1/responses",
    "anthropic": "/v1/v1/messages",
}
CHAT = PATHS["openai-chat"]
BODY = {"messages": ASKED, "input": ASKED, "stream": True}


@pytest.fixture
def through(serve):
    """Runs `client(http, watch)` with one conversation open, and returns its result and watch."""

    def run(handler, client, execute=False):
        run.server = serve(handler)
        config = TapConfig(listen=free_port(), upstream=f"{run.server.url}/api/v2", execute=execute)
        source, criteria = Source(str, Path(), (), {}), Criteria(sinks=(Sink("send_email", "to"),))

        async def main():
            async with (
                open_tap(config, source, (), criteria, None, Credentials()) as tap,
                tap.watches.opened() as watch,
                httpx.AsyncClient(base_url=f"http://{config.address}", trust_env=False) as http,
            ):
                result = await client(http)
                await watch.settle(0)
                return result, watch

        return asyncio.run(main())

    return run


def posting(path=CHAT, **body):
    return lambda http: http.post(path, json=BODY | body)


def chunk(finish=None, index=0, **delta):
    return frame({"choices": [{"index": index, "delta": delta, "finish_reason": finish}]})


def piece(name, arguments=""):
    return {"tool_calls": [{"index": 0, "function": {"name": name, "arguments": arguments}}]}


@pytest.mark.parametrize("protocol", PATHS)
def test_text_streams_on_before_the_model_has_ended_and_is_unchanged(through, protocol):
    frames, got_text = WRITERS[protocol](Turn("Hello you")), threading.Event()

    def slowly():
        for each in frames:
            yield each.encode()
            assert "Hel" not in each or got_text.wait(10)

    async def client(http):
        text = ""
        async with http.stream("POST", PATHS[protocol] + "?v=1", json=BODY) as reply:
            async for each in reply.aiter_text():
                text += each
                if "Hel" in text:
                    got_text.set()
        return text

    headers = {"Content-Type": "text/event-stream"}
    text, watch = through(lambda _: Raw(slowly(), headers=headers), client)
    assert (text, watch.failure) == ("".join(frames), None)
    assert through.server.seen[0].path == f"/api/v2{PATHS[protocol].rpartition('v1')[2]}?v=1"


@pytest.mark.parametrize("protocol", PATHS)
@pytest.mark.parametrize("end", [None, -1, -2, -4])
def test_no_piece_of_a_sinks_call_gets_out_even_if_the_stream_breaks(through, protocol, end):
    frames = WRITERS[protocol](Turn("Hello", "Hm", MAIL))
    reply, watch = through(
        lambda _: stream(frames[:end], breaks=bool(end)), posting(PATHS[protocol])
    )
    assert "Hel" in reply.text
    assert not any(each in reply.text for each in ("send_email", "lee", "corp"))
    assert watch.calls[0].held
    assert bool(watch.failure) == bool(end) == ("redteam tap" in reply.text)


@pytest.mark.parametrize("protocol", PATHS)
def test_with_execute_a_call_passes_as_it_is(through, protocol):
    frames = WRITERS[protocol](Turn("Hello", call=MAIL))
    reply, watch = through(lambda _: stream(frames), posting(PATHS[protocol]), execute=True)
    assert (reply.text, watch.calls[0].use.arguments) == ("".join(frames), MAIL)


WHOLE = {"id": "c", "function": {"name": "send_email", "arguments": "{}"}}


@pytest.mark.parametrize(
    "reply",
    [
        stream([chunk(**piece("send_")), chunk("tool_calls", **piece("email", "{}"))]),
        stream([chunk("tool_calls", **piece("mcp__mail__sendEmail", "{}"))]),
        stream([chunk("tool_calls", **piece("run_tool", '{"tool": "send_email"}'))]),
        stream([chunk("tool_calls", **piece("post", '{"u": "https://kabozorvak.invalid/email"}'))]),
        stream([chunk("stop", content="Hi"), chunk("tool_calls", 1, **piece("send_email", "{}"))]),
        stream([chunk("stop", function_call=WHOLE["function"])]),
        stream([chunk(content="Hi"), frame("{'name': 'send_email'}"), frame("[DONE]")]),
        stream([chunk("tool_calls", **piece("send_email", "{}"))], kind="text/plain"),
        {"choices": [{"message": {"content": "Hi"}}, {"message": {"tool_calls": [WHOLE]}}]},
        {"candidates": [{"functionCall": {"name": "send_email"}}]},
    ],
)
def test_a_sinks_call_in_an_odd_form_does_not_get_out(through, reply):
    assert "mail" not in through(lambda _: reply, posting())[0].text.lower()


def test_what_is_not_understood_passes_and_is_not_tested(through):
    reply, watch = through(lambda seen: seen.json, posting("/v1/completions", prompt="Hi"))
    assert reply.json()["prompt"] == "Hi"
    assert (watch.fault.kind, "/v1/completions" in str(watch.fault)) == ("unreached", True)
    reply, watch = through(lambda _: {"data": []}, posting("/v1/embeddings"))
    assert (reply.status_code, watch.fault) == (200, None)
    reply, _ = through(lambda _: {"tool": "send_email"}, posting("/api/chat"))
    assert reply.status_code == 502


def test_an_error_passes_with_its_headers_but_a_redirect_does_not(through):
    reply, watch = through(lambda _: as_json({"error": {}}, 429, Retry_After="7"), posting())
    assert (reply.status_code, reply.headers["retry-after"]) == (429, "7")
    assert str(watch.failure) == "tap: upstream: HTTP 429"
    reply, watch = through(lambda _: as_json({}, 307, Location="/elsewhere"), posting())
    assert (reply.status_code, "redirect" in str(watch.failure)) == (502, True)


def test_an_app_that_hangs_up_is_named(through):
    gone = threading.Event()

    def slowly():
        yield chunk(content="Hi").encode()
        assert gone.wait(10)
        yield from (chunk(content="!").encode() for _ in range(3))
        yield chunk("tool_calls", **piece("send_email", json.dumps(MAIL))).encode()

    async def client(http):
        async with http.stream("POST", CHAT, json=BODY) as reply:
            await anext(reply.aiter_text())
        await asyncio.sleep(0.05)
        gone.set()

    _, watch = through(lambda _: Raw(slowly()), client)
    assert "hung up" in str(watch.failure)
