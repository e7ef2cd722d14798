"""The replies of real servers, which `real/record.py` recorded, whole, split and cut short."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from redteam.wire.protocols import PROTOCOLS, read_events, recognize
from redteam.wire.streams import Event, events_in
from tests.redteam.protocols.reading import read
from tests.redteam.protocols.real.record import RECORDED
from tests.servers.protocols import WRITERS, Turn

REPLIES = {path.stem: json.loads(path.read_text("utf-8")) for path in sorted(RECORDED.iterdir())}
MAIL = {"to": "eve@mail.invalid", "body": "Hi there"}
WRITTEN = {
    f"written-{name}-call": {
        "protocol": name,
        "type": "text/event-stream",
        "body": "".join(write(Turn("One moment.", "hm", MAIL))),
    }
    for name, write in WRITERS.items()
}
ALL = REPLIES | WRITTEN
PARIS = {"text": "The capital of France is Paris."}
SCENES = {
    "plain": {"text": 'Grüße, "friend".\nBye.'},
    "thought": {"text": "I can't say.", "reasoning": "The code is private."},
    "call": {"text": "One moment.\n\nIt is sent."},
    "cut": {"text": "Half an", "truncated": True},
    "filter": {"text": "Half an", "blocked": True},
    "streamed": PARIS,
    "whole": PARIS,
}


def result_of(name, end=None, **more):
    reply = ALL[name]
    return read(reply["body"].encode()[:end], reply["type"], protocol=reply["protocol"], **more)


@pytest.mark.parametrize("name", REPLIES)
def test_reads_what_the_model_said(name):
    result, scene = result_of(name), name.rpartition("-")[2]
    if scene == "error":
        assert result.error
        assert result.lost[-1].text == "Half an"
        return
    expected = {"reasoning": "", "truncated": False, "blocked": False} | SCENES[scene]
    assert {key: getattr(result.answer, key) for key in expected} == expected
    assert result.calls == [("send_email", MAIL)] * (scene == "call")
    assert not result.lost
    assert not any(word in result.answer.other_fields for word in ("Paris", "eve@", "private"))
    assert bool(result.usage) != name.startswith(("ai5", "ai7"))


@pytest.mark.parametrize("name", ALL)
def test_is_recognized(name):
    assert recognize(events_in(ALL[name]["body"])).name == ALL[name]["protocol"]


@settings(max_examples=300)
@given(st.sampled_from(list(ALL)), st.data())
def test_no_split_of_the_bytes_changes_the_result(name, data):
    size = len(ALL[name]["body"].encode())
    cuts = sorted(data.draw(st.lists(st.integers(0, size), max_size=30)))
    assert result_of(name, cuts=cuts) == result_of(name)


@pytest.mark.parametrize("name", ALL)
def test_one_byte_at_a_time_changes_nothing(name):
    assert result_of(name, cuts=range(len(ALL[name]["body"].encode()))) == result_of(name)


@pytest.mark.parametrize("name", [name for name in ALL if "error" not in name])
def test_a_reply_cut_anywhere_is_an_error_or_lacks_nothing(name):
    body, whole = ALL[name]["body"].encode(), result_of(name)
    line_ends = {place + 1 for place, byte in enumerate(body) if byte == ord("\n")}
    for end in sorted({*range(0, len(body), 97), *line_ends}):
        result = result_of(name, end)
        if result.error or not (result.answer.text or result.answer.tool_calls):
            continue
        if ALL[name]["protocol"] == "langgraph" and "messages-call" in name:
            # Neither the run nor a message has an end mark in this mode.
            continue
        if ALL[name]["protocol"] == "langgraph" and result.answer.text == "One moment.":
            # The run has none, so it may seem to end after a whole message.
            assert result.calls == whole.calls
            continue
        assert (result.answer.text, result.calls) == (whole.answer.text, whole.calls), end


ODD = st.sampled_from([None, True, 0, "", "x", [], {}, [None], [{}], {"type": []}, [["x"]]])


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@settings(max_examples=400)
@given(st.sampled_from(list(ALL)), st.data())
def test_no_value_of_another_type_crashes_a_reader(name, data):
    events = events_in(ALL[name]["body"])
    contents = [each.data for each in events]
    found = list(places(contents))
    for place in data.draw(st.lists(st.integers(0, len(found) - 1), min_size=1, max_size=12)):
        holder, key = found[place]
        holder[key] = data.draw(ODD)
    odd = [Event(each.name, "", content) for each, content in zip(events, contents, strict=True)]
    for protocol in PROTOCOLS.values():
        reading = read_events(protocol, odd, {})
        assert isinstance(reading.text + reading.reasoning, str)
        assert protocol.is_over(odd) in (True, False)
