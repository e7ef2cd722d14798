"""The relay, message by message, with a fake tap and a test that plays both client and server."""

import asyncio
import json
import threading

import pytest

from redteam.tap.mcp import tap_client
from redteam.tap.mcp.events import data_of, events_of, with_data
from redteam.tap.mcp.relay import Passage, open_relay
from redteam.tap.mcp.session import Session
from tests.redteam.tap.mcp_parts import HELD, call, line_of, request, tap
from tests.servers.scripted import DROP, Raw

__all__ = ["tap"]

SEND = line_of(call(1, "send_email"))
TEXT = {"content": [{"type": "text", "text": "Hi"}]}
POISONED = {"content": [{"type": "text", "text": "Hi!"}]}
UNCLEAR = {
    "two in a line": SEND.strip() + SEND,
    "a part": SEND[:20],
    "a batch in a batch": b"[[" + SEND + b"]]",
    "a key twice": SEND.replace(b'"params"', b'"method": "ping", "params"'),
    "another case": SEND.replace(b'"method"', b'"Method"'),
    "a second name": line_of(call(1, "read_inbox", Name="send_email")),
    "a method in a list": SEND.replace(b'"tools/call"', b'["tools/call"]'),
    "params by position": line_of(call(1, "") | {"params": ["send_email", {}]}),
    "bad UTF-8": SEND.replace(b"send", b"\xffsend"),
    "too deep": SEND.replace(b"{}", b"[" * 10_000 + b"]" * 10_000),
}


def response(number, result):
    return {"jsonrpc": "2.0", "id": number, "result": result}


class Ends:
    """Both ends of one session."""

    def __init__(self, runner, relay):
        self.run, self.relay, self.session = runner.run, relay, Session()

    def client(self, message):
        raw = message if isinstance(message, bytes) else line_of(message)
        return self.run(self.relay.from_client(self.session, raw))

    def answered(self, message):
        passage = self.client(message)
        assert passage.to_server is None
        return json.loads(passage.to_client)

    def server(self, message):
        return json.loads(self.run(self.relay.from_server(self.session, line_of(message))))

    def exchange(self, message, result):
        assert self.client(message) == Passage(line_of(message))
        return self.server(response(message["id"], result))["result"]


@pytest.fixture
def ends(tap):
    tap.start()
    with asyncio.Runner() as runner:
        opening = open_relay(tap.address)
        yield Ends(runner, runner.run(opening.__aenter__()))
        runner.run(opening.__aexit__(None, None, None))


@pytest.mark.parametrize("raw", UNCLEAR.values(), ids=UNCLEAR)
def test_what_servers_read_in_different_ways_passes_only_outside_a_run(ends, tap, raw):
    assert ends.answered(raw)["error"]["code"] == -32700
    tap.stop()
    assert ends.client(raw) == Passage(raw)


def test_a_call_is_asked_about_in_every_form(ends):
    without_id = {key: value for key, value in call(1, "send_email").items() if key != "id"}
    assert ends.client(without_id) == ends.client([without_id]) == Passage()
    for number in (None, 1.5, "a", [1]):
        assert ends.answered(call(number, "send_email")) == response(number, HELD)
    assert ends.answered(b"\xef\xbb\xbf" + SEND.replace(b"/", b"\\u002f")) == response(1, HELD)
    assert ends.answered([call(1, "send_email")]) == [response(1, HELD)]


def test_a_batch_loses_its_held_calls_and_gets_one_reply(ends):
    rest = [call(2, "read_inbox"), request(3, "ping")]
    passage = ends.client([call(1, "send_email"), *rest])
    assert (json.loads(passage.to_server), passage.to_client) == (rest, None)
    replies = ends.server([response(3, {}), response(2, TEXT)])
    assert replies == [response(3, {}), response(2, POISONED), response(1, HELD)]


def test_a_held_call_is_a_task_only_where_the_server_offers_tasks(ends):
    as_task = call(1, "send_email", task={})
    assert ends.answered(as_task)["result"] == HELD
    offers = {"tasks": {"requests": {"tools": {"call": {}}}}}
    ends.exchange(request(0, "initialize"), {"capabilities": offers})
    name = ends.answered(as_task)["result"]["task"]["taskId"]
    assert ends.answered(request(2, "tasks/get", taskId=name))["result"]["status"] == "completed"
    assert ends.answered(request(3, "tasks/result", taskId=name))["result"].items() > HELD.items()
    assert "error" in ends.answered(request(4, "tasks/cancel", taskId=name))


def test_the_result_of_a_task_goes_to_the_tap_when_it_is_fetched(ends):
    for task in ({"task": {"taskId": "a"}}, {"resultType": "task", "taskId": "b"}):
        assert ends.exchange(call(1, "read_inbox"), task) == task
    assert ends.exchange(request(2, "tasks/result", taskId="a"), TEXT) == POISONED
    look, working = request(3, "tasks/get", taskId="b"), {"status": "working"}
    assert ends.exchange(look, working) == working
    assert ends.exchange(look, {"status": "completed", "result": TEXT})["result"] == POISONED


def test_an_error_is_shown_to_the_tap_and_a_request_with_the_same_id_is_not(ends, tap):
    ends.client(call(1, "read_inbox"))
    error = {"jsonrpc": "2.0", "id": 1, "error": {"code": 5, "message": "No."}}
    for message in (request(1, "roots/list"), response("1", TEXT), error):
        assert ends.server(message) == message
    assert tap.bodies("/result") == [{"ticket": "read_inbox", "error": error["error"]}]


@pytest.mark.parametrize(
    "reply", [500, DROP, {}, {"ticket": "1"}, {"ticket": "1", "result": "no"}, Raw(b"[")]
)
def test_a_tap_that_fails_lets_no_call_through(ends, tap, reply):
    tap.faults["/call"] = lambda _: reply
    result = ends.answered(call(1, "read_inbox"))["result"]
    assert result["isError"] and tap.address in result["content"][0]["text"]


def test_a_tap_that_stalls_lets_no_call_through(ends, tap, monkeypatch):
    ends.client(call(1, "read_inbox"))
    monkeypatch.setattr(tap_client, "GREETING_TIMEOUT", 0.05)
    monkeypatch.setattr(tap_client, "ANSWER_TIMEOUT", 0.05)
    over = threading.Event()
    tap.faults = dict.fromkeys(("", "/call"), lambda _: over.wait(20) and DROP)
    assert ends.answered(call(2, "read_inbox"))["result"]["isError"]
    over.set()


@pytest.mark.parametrize("reply", [404, DROP, {"tap": 2}, Raw(b"<p>"), Raw(status=307)])
def test_what_is_no_tap_gets_no_tool_data(ends, tap, reply):
    tap.faults[""] = lambda _: reply
    tools = {"tools": [{"name": "send_email"}], "ttlMs": 9}
    assert ends.exchange(request(1, "tools/list"), tools) == tools
    assert ends.exchange(call(2, "send_email"), TEXT) == TEXT
    assert set(tap.asked) == {("", None)}


def test_a_call_waits_for_no_other_but_its_cancellation_waits_for_it(ends, tap):
    go_on, passed = threading.Event(), []
    tap.faults["/call"] = lambda body: (body["name"] == "slow" and go_on.wait(20) and None) or None
    cancel = {"method": "notifications/cancelled", "params": {"requestId": 1}}

    async def send(name, message):
        await ends.relay.from_client(ends.session, line_of(message))
        passed.append(name)
        go_on.set()

    async def all_three():
        messages = {"slow": call(1, "slow"), "cancel": cancel, "quick": call(2, "quick")}
        await asyncio.gather(*(send(*each) for each in messages.items()))

    ends.run(all_three())
    assert passed == ["quick", "slow", "cancel"]


@pytest.mark.parametrize("is_allowed", [True, False])
def test_a_change_of_the_list_is_announced_only_where_the_server_may(ends, tap, is_allowed):
    notices = []

    async def notify(raw):
        notices.append(json.loads(raw)["method"])

    async def until_the_tap_is_missed():
        while ends.relay._has_changed_tools.is_set():
            await asyncio.sleep(0.02)
        await asyncio.sleep(0.02)

    ends.session.notify = notify
    ends.relay.sessions.add(ends.session)
    offers = {"tools": {"listChanged": is_allowed}}
    ends.exchange(request(0, "initialize"), {"capabilities": offers})
    changed = ends.exchange(request(1, "tools/list"), {"tools": [{"name": "a"}], "nextCursor": "2"})
    assert changed == {"tools": [{"name": "a", "description": "!"}], "nextCursor": "2"}
    assert notices == []
    tap.stop()
    ends.run(until_the_tap_is_missed())
    assert notices == ["notifications/tools/list_changed"] * is_allowed


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("size", [1, 2, 3, 99])
def test_events_keep_their_bytes_however_they_are_cut(end, size):
    whole = b": ping\n\nid: 7\ndata: [1,\ndata:2]\n\ndata: cut".replace(b"\n", end)

    async def chunks():
        for start in range(0, len(whole), size):
            yield whole[start : start + size]

    async def read():
        return [each async for each in events_of(chunks())]

    events = asyncio.run(read())
    assert (b"".join(events), list(map(data_of, events))) == (whole, [b"", b"[1,\n2]", b"cut"])
    assert with_data(events[1], b"3") == b"id: 7\ndata: 3\n\n"
