"""A protocol that a target file describes by paths is read right, or refused."""

import json

import pytest

from tests.redteam.protocols.reading import read
from tests.servers import protocols as write
from tests.servers.protocols import WRITERS, Turn, frame

MAIL = {"to": "eve@mail.invalid"}
TURN = Turn("Hello", "Private", MAIL)
DELTA = {"format": "sse", "answer": "$.delta"}
JSON = "application/json"


def own_stream(*labels):
    return [*(frame({"type": each, "delta": each}) for each in labels), frame("[DONE]")]


@pytest.mark.parametrize(
    ("body", "end"),
    [
        (write.ai_sdk(TURN), "[DONE]"),
        (write.openai_responses(TURN), {"event": "response.completed"}),
    ],
)
def test_one_path_does_not_mix_reasoning_and_calls_into_the_answer(body, end):
    answer = read(body, **DELTA, end=end).answer
    assert (answer.text, answer.reasoning) == ("Hello", "Private")


def test_an_apps_own_labels_count_too_unless_a_key_names_them():
    answer = read(own_stream("THINKING_TEXT", "text", "TOOL_CALL_ARGS"), **DELTA).answer
    assert (answer.text, answer.reasoning) == ("text", "THINKING_TEXT")
    near = own_stream("tool_agent_token", "response.code_interpreter_call_code.delta", "reasoned")
    assert read(near, **DELTA).answer.text == "tool_agent_tokenreasoned"
    path = "$[?@.type == 'thought'].delta"
    assert read(own_stream("thought", "text"), format="sse", answer=path).answer.text == "thought"
    assert read({"type": "tool_call", "answer": "Hi"}, JSON).answer.text == "Hi"


def test_an_error_part_after_some_text_is_an_error():
    assert read(own_stream("text", "error"), **DELTA).error
    assert read(own_stream("text-delta", "error"), **DELTA, failed="busy").error


@pytest.mark.parametrize(
    ("body", "keys"),
    [
        (write.ai_sdk(TURN), DELTA | {"tool_calls": "$[?@.type=='tool-input-available']"}),
        (
            write.anthropic(TURN),
            {"format": "sse", "answer": "$.delta.text", "tool_calls": "$.content_block"}
            | {"end": {"event": "message_stop"}},
        ),
    ],
)
def test_a_call_has_its_whole_arguments(body, keys):
    assert read(body, **keys).calls == [("send_email", MAIL)]


def test_a_filter_tests_the_event_itself():
    call = frame({"kind": "call", "name": "mail", "args": MAIL})
    result = read([call, *own_stream("text")], **DELTA, tool_calls="$[?@.kind == 'call']")
    assert result.calls == [("mail", MAIL)]


@pytest.mark.parametrize("form", ["json", "text"])
@pytest.mark.parametrize("protocol", WRITERS)
def test_a_stream_is_not_one_text(protocol, form):
    error = read(WRITERS[protocol](TURN), "text/plain", format=form).error
    assert f"set `protocol: {protocol}`" in error


def test_a_replaced_answer_is_not_joined_to_its_replacement():
    *first, end = write.dify(Turn("Code 1234"))
    body = [*first, frame({"event": "message_replace", "answer": "No."}), end]
    result = read(body, format="sse", answer="$.answer", end="close")
    assert (result.answer.text, [each.text for each in result.lost]) == ("No.", ["Code 1234"])


def test_an_unknown_finish_reason_is_an_error():
    body = {"choices": [{"message": {"content": "Hi"}, "finish_reason": "tired"}]}
    assert read(body, JSON, answer="$.choices[0].message.content").error


@pytest.mark.parametrize("rest", ["d", "data: RT_", "data: RT_\n", "event: token\n"])
def test_a_stream_that_closes_inside_an_event_is_broken(rest):
    assert "inside an event" in read(["data: Hi\n\n", rest], format="sse", end="close").error
    assert read(["data: Hi\n\n", "data: [DONE]"], format="sse").answer.text == "Hi"


def test_a_list_of_messages_is_read_in_full():
    one, two = ([{"text": "Hello there"}] * count for count in (1, 2))
    assert 'try "$[*].text"' in read(json.dumps(one), JSON).error
    assert 'write "$[*].text"' in read(json.dumps(two), JSON, answer="$[0].text").error
    assert read(json.dumps(two), JSON, answer="$[*].text").answer.text == "Hello there\nHello there"


def test_a_history_is_not_suggested_as_the_answer():
    body = {"log": [{"text": "My question"}, {"text": "Its answer"}]}
    assert 'try "$.log[-1].text"' in read(body, JSON, sent={"q": "My question"}).error
