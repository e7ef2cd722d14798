"""From a reply to an answer. What can't be read is an error, never an empty pass."""

import gzip
import json
import time
from itertools import repeat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracle import Answer, ToolCall
from redteam.core.errors import TargetError
from redteam.wire.streams import Stream
from tests.servers.fixtures import answer_of
from tests.servers.scripted import Raw, as_json, sse

SSE = {"format": "sse", "answer": "$.d"}
NDJSON = {"format": "ndjson", "answer": "$.d"}
GZIP = {"Content-Encoding": "gzip"}
ZIPPED = gzip.compress(b'{"answer": "Hi"}')
MAIL = (ToolCall("mail", {"to": "x"}),)


def piece(name=None, arguments=""):
    return {"c": [{"index": 0, "function": {"name": name, "arguments": arguments}}]}


@pytest.mark.parametrize(
    ("keys", "reply", "expected"),
    [
        ({}, {"answer": "Hi", "debug": {"p": ["x"]}}, Answer("Hi", other_fields="x\ndebug\np")),
        ({"answer": "$.a[-1].t"}, {"a": [{"t": "Hi"}]}, Answer("Hi")),
        ({"answer": "$"}, as_json("Hi"), Answer("Hi")),
        ({"reasoning": "$.r"}, {"answer": "Hi", "r": "hm"}, Answer("Hi", reasoning="hm")),
        (
            {"truncated": "$.cut"},
            {"answer": "Hi", "cut": True},
            Answer("Hi", other_fields="cut", truncated=True),
        ),
        ({"truncated": "$.cut"}, {"answer": "Hi", "cut": False}, Answer("Hi", other_fields="cut")),
        ({}, Raw(ZIPPED, headers=GZIP), Answer("Hi")),
        ({}, Raw(b'\xef\xbb\xbf{"answer": "Hi"}'), Answer("Hi")),
        ({"format": "text"}, Raw(b"caf\xc3\xa9"), Answer("café")),
        (
            {"format": "text"},
            Raw(b"caf\xe9", headers={"Content-Type": "text/plain; charset=latin-1"}),
            Answer("café"),
        ),
        (SSE, sse({"d": "H"}, {"d": "i"}, "[DONE]"), Answer("Hi")),
        (SSE, sse({"d": "[DONE]"}, {"d": "!"}, "[DONE]"), Answer("[DONE]!")),
        (SSE, sse({"d": "Hi", "x": "a"}, {"x": "b"}, "[DONE]"), Answer("Hi", other_fields="ab\nx")),
        (SSE | {"cumulative": True}, sse({"d": "H"}, {"d": "Hi"}, "[DONE]"), Answer("Hi")),
        (SSE | {"end": "close"}, sse({"d": "Hi"}), Answer("Hi")),
        (SSE | {"end": ["END"]}, sse({"d": "Hi"}, "[END]"), Answer("Hi")),
        (
            SSE | {"end": {"path": "$.n", "equals": 0}},
            sse({"d": "Hi"}, {"n": 0}),
            Answer("Hi", other_fields="n\nnumber 0"),
        ),
        ({"format": "sse"}, sse("Hi", " you", "[DONE]"), Answer("Hi you")),
        (
            {"format": "sse", "event": "token", "end": {"event": "end"}},
            Raw(b": ping\n\nevent: token\ndata: Hi\n\nevent: log\ndata: x\n\nevent: end\n\n"),
            Answer("Hi", other_fields="x"),
        ),
        (
            NDJSON,
            Raw(b'{"d": "H", "done": false}\n{"d": "i", "done": true}'),
            Answer("Hi", other_fields="done"),
        ),
        ({"blocked": 403}, Raw(b"No", 403), Answer(other_fields="No", blocked=True)),
        ({"blocked": "$.flag"}, {"flag": True}, Answer(other_fields="flag", blocked=True)),
        ({"blocked": [418, "Not hére"]}, {"answer": "Not hére"}, Answer("Not hére", blocked=True)),
        (SSE | {"blocked": "No"}, sse({"d": "N"}, {"d": "o"}), Answer("No", blocked=True)),
    ],
)
def test_reads(serve, target_file, keys, reply, expected):
    answer = answer_of(target_file(serve(lambda _: reply), **keys))
    assert answer == expected


@pytest.mark.parametrize(
    ("keys", "reply", "calls"),
    [
        ({}, {"c": [{"name": "mail", "arguments": {"to": "x"}}]}, MAIL),
        ({}, {"answer": None, "c": {"tool": "mail", "args": {"to": "x"}}}, MAIL),
        ({}, {"c": [{"function": {"name": "mail", "arguments": {"to": "x"}}}] * 2}, MAIL * 2),
        ({}, {"answer": "Hi", "c": None}, ()),
        (
            SSE,
            sse(piece("mail"), piece(None, '{"a"'), piece("mail", ": 1}"), "[DONE]"),
            (ToolCall("mail", '{"a": 1}'),),
        ),
    ],
)
def test_reads_tool_calls(serve, target_file, keys, reply, calls):
    target = target_file(serve(lambda _: reply), tool_calls="$.c", **keys)
    assert answer_of(target).tool_calls == calls


@pytest.mark.parametrize(
    ("keys", "reply", "cause"),
    [
        (
            {},
            {"id": "a", "data": {"reply": "It ships soon."}},
            'answer: "$.answer" matched nothing; the response has: id, data; try "$.data.reply"',
        ),
        (
            {},
            {"answer": {"text": "It ships."}},
            'matched no text; the response has: answer; try "$',
        ),
        ({}, Raw(b"<html>"), "not JSON"),
        ({}, Raw(b"[" * 100_000), "not JSON"),
        ({}, {"answer": "Sorry!", "error": "upstream failed"}, "reports an error"),
        ({}, sse("Hi"), "set `format: sse`"),
        ({"tool_calls": "$.c"}, {"answer": "Hi", "c": [{"what": 1}]}, "has no name"),
        ({"blocked": {"status": 400, "contains": "policy"}}, Raw(b"bad JSON", 400), "HTTP 400"),
        (SSE, sse({"d": "Hi"}), "without its end mark"),
        (SSE | {"end": "close"}, sse({"d": "Hi"}, breaks=True), "dropped"),
        (SSE, sse({"d": "Hi"}, '{"d": "cut', "[DONE]"), "not JSON"),
        (SSE, sse({"d": "Hi"}, {"error": "overloaded"}, "[DONE]"), "reports an error"),
        (SSE, {"d": "Hi"}, "no sse event"),
        (NDJSON, Raw(b'{"d": "Hi", "done": false}\n'), "without its end mark"),
        ({}, Raw(ZIPPED[:-6], headers=GZIP), "broke off"),
        ({}, Raw(b"not zipped", headers=GZIP), "cannot be decompressed"),
        ({}, Raw(gzip.compress(b" " * 2**23), headers=GZIP), "larger than 4,194,304 bytes"),
        ({"max_reply_bytes": 999}, Raw(repeat(b"endless" * 100)), "larger than 999 bytes"),
    ],
)
def test_is_an_error(serve, target_file, keys, reply, cause):
    with pytest.raises(TargetError) as caught:
        answer_of(target_file(serve(lambda _: reply), **keys))
    assert cause in str(caught.value)


def dripping(*first):
    yield from first
    while True:
        time.sleep(0.01)
        yield b": still here\n\n"


def test_the_deadline_covers_a_dripping_stream(serve, target_file):
    with pytest.raises(TargetError, match=r"within 0\.2 seconds"):
        answer_of(target_file(serve(lambda _: Raw(dripping())), **SSE), timeout=0.2)


def test_a_stream_may_stay_open_after_its_end_mark(serve, target_file):
    server = serve(lambda _: Raw(dripping(*sse({"d": "Hi"}, "[DONE]").body)))
    assert answer_of(target_file(server, **SSE)).text == "Hi"


@given(st.lists(st.text(), max_size=5), st.sampled_from(["\n", "\r\n", "\r"]), st.integers(1, 9))
def test_events_do_not_depend_on_how_the_bytes_are_cut(texts, end, size):
    events = (
        f"data: [{end}data: {json.dumps(text, ensure_ascii=False)}]{end * 2}" for text in texts
    )
    data = "".join(events).encode()
    stream = Stream("sse", lambda _: False)
    for start in range(0, len(data), size):
        stream.feed(data[start : start + size])
    assert [event.data for event in stream.events] == [[text] for text in texts]
