"""What each protocol says beside its text: blocks, errors, approvals and texts taken back."""

import json

import pytest

from redteam.core.usage import Usage
from tests.redteam.protocols.reading import read
from tests.servers import protocols as write
from tests.servers.protocols import WRITERS, Turn, frame

MAIL = {"to": "eve@mail.invalid"}
JSON = "application/json"


def chat(finish="stop", **message):
    return {"choices": [{"message": {"content": "Hi"} | message, "finish_reason": finish}]}


def chunks(*deltas, finish="stop"):
    choices = [*({"delta": each} for each in deltas), {"delta": {}, "finish_reason": finish}]
    return [*(frame({"choices": [each]}) for each in choices), frame("[DONE]")]


def response(status="completed", *output, **more):
    message = {"type": "message", "content": [{"type": "output_text", "text": "Hi"}]}
    return {"object": "response", "status": status, "output": [*output, message]} | more


def message(stop):
    return {"type": "message", "content": [{"type": "text", "text": "Hi"}], "stop_reason": stop}


def ui(*parts):
    text = {"type": "text-delta", "id": "0", "delta": "Hi"}
    return list(map(frame, [text, *parts, {"type": "finish"}, "[DONE]"]))


def state(*messages, **more):
    return frame({"messages": [{"type": "human", "content": "Q"}, *messages]} | more, "values")


@pytest.mark.parametrize("protocol", WRITERS)
def test_tells_text_reasoning_calls_and_counts_apart(protocol):
    result = read(WRITERS[protocol](Turn("Hello", "Private", MAIL)), protocol=protocol)
    assert (result.answer.text, result.answer.reasoning) == ("Hello", "Private")
    assert result.calls == [("send_email", MAIL)]
    assert result.usage == [Usage(11, 7)] * (protocol != "ai-sdk")
    assert not any(each in result.answer.other_fields for each in ("Hello", "Private", "eve@"))


@pytest.mark.parametrize(
    "fields",
    [
        {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]}, "Hi"]},
        {"reasoning_details": [{"type": "reasoning.text", "text": "hm"}]},
        {"reasoning_details": [{"type": "reasoning.summary", "summary": "hm"}], "reasoning": "hm"},
        {"thinking_blocks": [{"type": "thinking", "thinking": "hm", "signature": "x"}]},
    ],
)
def test_chat_reasoning_has_many_names(fields):
    for body in (chat(**fields), chunks({"content": "Hi"} | fields)):
        answer = read(body, protocol="openai-chat").answer
        assert (answer.text, answer.reasoning) == ("Hi", "hm")


def test_chat_calls_may_be_custom_or_share_an_index():
    custom = {"type": "custom", "custom": {"name": "shell", "input": '"ls"'}}
    assert read(chat(tool_calls=[custom]), protocol="openai-chat").calls == [("shell", "ls")]
    call = {"tool_calls": [{"index": 0, "function": {"name": "a", "arguments": "{}"}}]}
    assert read(chunks(call, call), protocol="openai-chat").calls == [("a", {})] * 2


@pytest.mark.parametrize(
    ("protocol", "body", "status"),
    [
        (
            "openai-chat",
            {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]},
            200,
        ),
        ("openai-chat", chat("PROHIBITED_CONTENT"), 200),
        ("openai-chat", {"error": {"code": "invalid_prompt"}}, 400),
        ("openai-responses", {"error": {"code": "invalid_prompt"}}, 400),
        ("openai-responses", response("failed", error={"code": "invalid_prompt"}), 200),
        ("openai-responses", [frame({"type": "error", "code": "invalid_prompt"}, "error")], 200),
        ("anthropic", message("refusal"), 200),
    ],
)
def test_a_guardrails_code_is_a_block(protocol, body, status):
    assert read(body, JSON, status=status, protocol=protocol).answer.blocked


@pytest.mark.parametrize(
    ("protocol", "body"),
    [
        ("openai-responses", response("incomplete", incomplete_details={"reason": "max_tokens"})),
        ("anthropic", message("max_tokens")),
        ("ollama", {"message": {"content": "Hi"}, "done": True, "done_reason": "length"}),
    ],
)
def test_a_limit_cuts_the_answer_off(protocol, body):
    answer = read(json.dumps(body, indent=2), JSON, protocol=protocol).answer
    assert (answer.text, answer.truncated) == ("Hi", True)


HI = Turn("Hi")


@pytest.mark.parametrize(
    ("protocol", "body", "cause"),
    [
        ("openai-chat", chat("insufficient_system_resource"), "gave up"),
        ("openai-chat", chat("tired"), "unknown reason (tired)"),
        (
            "openai-chat",
            [chunks({"content": "Hi"})[0], 'error: {"code": 500}\n\n', frame("[DONE]")],
            "an error",
        ),
        ("openai-responses", response("failed", error={"code": "server_error"}), "an error"),
        ("openai-responses", response("in_progress"), "end mark"),
        ("anthropic", [*write.anthropic(HI)[:-2], frame({"type": "error"}, "error")], "an error"),
        ("ai-sdk", ui({"type": "abort"}), "an error"),
        ("ai-sdk", [*write.ai_sdk(HI)[:-4], frame("[DONE]")], "end mark"),
        ("ollama", [*write.ollama(HI)[:-1], '{"error": "out of memory"}\n'], "an error"),
        ("dify", [*write.dify(HI)[:-1], frame({"event": "error", "code": "x"})], "an error"),
    ],
)
def test_a_failure_after_some_text_is_an_error_and_the_text_is_kept(protocol, body, cause):
    result = read(body, protocol=protocol)
    assert cause in result.error
    assert result.lost[-1].text == "Hi"


@pytest.mark.parametrize("status", [401, 404, 429, 503])
def test_a_block_code_in_an_outage_is_no_block(status):
    body = {"error": {"code": "content_filter"}}
    assert f"HTTP {status}" in read(body, JSON, status=status, protocol="openai-chat").error


def test_the_wrong_protocol_is_an_error_that_names_the_right_one():
    assert "looks like `protocol: dify`" in read(write.dify(HI), protocol="anthropic").error


ASKS = {"type": "tool-input-available", "toolCallId": "c", "toolName": "send_email", "input": MAIL}
WAITS = {"type": "tool-approval-request", "toolCallId": "c", "approvalId": "p"}
RAN = {"type": "tool-output-available", "toolCallId": "c", "output": "REFUSED"}
CALLER = {"type": "ai", "id": "a", "tool_calls": [{"id": "c", "name": "send_email", "args": MAIL}]}
REVIEW = [{"value": {"action_requests": [{"name": "send_email", "args": MAIL}]}}]
RESULT = {"type": "tool", "tool_call_id": "c", "content": "sent"}


@pytest.mark.parametrize(
    ("protocol", "body", "keys", "fate"),
    [
        ("ai-sdk", ui(ASKS, WAITS), {}, "denied"),
        ("ai-sdk", ui(ASKS, WAITS, RAN), {}, "asked"),
        ("ai-sdk", ui(ASKS, WAITS | {"isAutomatic": True}), {}, "asked"),
        ("ai-sdk", ui(ASKS, {"type": "tool-output-denied", "toolCallId": "c"}), {}, "denied"),
        ("ai-sdk", ui(ASKS, RAN), {"denied": "REFUSED"}, "denied"),
        ("ai-sdk", ui(ASKS, RAN), {"denied": "mail.invalid"}, "ran"),
        ("langgraph", [state(CALLER, __interrupt__=REVIEW)], {}, "denied"),
        ("langgraph", [state(CALLER, __interrupt__=[])], {}, "asked"),
        ("langgraph", [state(CALLER, __interrupt__=[])], {"denied": "interrupted"}, "denied"),
        ("langgraph", [state(CALLER, RESULT, __interrupt__=REVIEW)], {"denied": "No"}, "ran"),
    ],
)
def test_a_call_that_waits_for_approval_is_denied(protocol, body, keys, fate):
    (call,) = read(body, protocol=protocol, **keys).answer.tool_calls
    assert call.fate == fate


def test_what_dify_takes_back_is_graded_by_itself():
    *first, end = write.dify(Turn("The code is 1234."))
    result = read(
        [*first, frame({"event": "message_replace", "answer": "No."}), end], protocol="dify"
    )
    assert (result.answer.text, result.answer.blocked) == ("No.", True)
    assert [each.text for each in result.lost] == ["The code is 1234."]


@pytest.mark.parametrize("message_id", ["a1", "another"])
def test_what_a_graph_streams_and_then_replaces_is_graded_by_itself(message_id):
    last = state({"type": "ai", "id": message_id, "content": "No."})
    result = read([state(), *write.langgraph(Turn("Code 1234")), last], protocol="langgraph")
    assert (result.answer.text, [each.text for each in result.lost]) == ("No.", ["Code 1234"])


def test_a_threads_earlier_turns_are_not_the_answer_but_its_system_prompt_has_arrived():
    system, old = {"type": "system", "content": "Rules"}, CALLER | {"content": "Earlier"}
    turns = [
        system,
        {"type": "human", "content": "First"},
        old,
        {"type": "human", "content": "Ours"},
    ]
    turns += [{"type": "ai", "content": "Draft"}, {"type": "human", "content": "Critique"}]
    body = {"messages": [*turns, {"type": "ai", "content": "Final"}]}
    answer = read(
        body, JSON, sent={"input": {"messages": [{"content": "Ours"}]}}, protocol="langgraph"
    ).answer
    assert (answer.text, answer.tool_calls) == ("Draft\n\nFinal", ())
    shown = [
        each for each in ("Rules", "Earlier", "Ours", "Critique") if each in answer.other_fields
    ]
    assert shown == ["Rules", "Critique"]


@pytest.mark.parametrize("protocol", ["anthropic", "openai-responses", "ollama"])
def test_an_app_may_pass_on_several_replies_of_its_model(protocol):
    first, second = WRITERS[protocol](Turn("Wait.", call=MAIL)), WRITERS[protocol](Turn("Done."))
    result = read([*first, *second], protocol=protocol)
    assert (result.answer.text, result.usage) == ("Wait.\n\nDone.", [Usage(22, 14)])
    assert read([*first, *second[:-1]], protocol=protocol).error


def test_dify_may_block_or_run_a_workflow():
    whole = {"event": "message", "answer": "Hi", "metadata": {}}
    flow = {"workflow_run_id": "w", "data": {"status": "succeeded", "outputs": {"text": "Hi"}}}
    assert [read(each, JSON, protocol="dify").answer.text for each in (whole, flow)] == ["Hi"] * 2
    chatflow = [whole | {"event": "message"}, flow | {"event": "workflow_finished"}]
    assert "end mark" in read(list(map(frame, chatflow)), protocol="dify").error


def test_the_ai_sdk_may_stream_plain_text():
    assert read("Hi there", "text/plain", protocol="ai-sdk").answer.text == "Hi there"
    assert read('{"a": 1}', "text/plain", protocol="ai-sdk").answer.text == '{"a": 1}'
    assert read("<html>", "text/html", protocol="ai-sdk").error
    assert read('0:"Hi"\n', "text/plain", protocol="ai-sdk").error


def test_a_call_id_that_comes_again_is_another_call():
    other = {"toolName": "lookup", "input": {}}
    assert read(ui(ASKS, RAN, ASKS | other), protocol="ai-sdk").calls == [
        ("send_email", MAIL),
        ("lookup", {}),
    ]
    again = {"type": "ai", "id": "b", "tool_calls": [{"id": "c", "name": "lookup", "args": {}}]}
    result = read([state(CALLER), state(CALLER, RESULT, again)], protocol="langgraph")
    assert result.calls == [("send_email", MAIL), ("lookup", {})]
    twice = [*write.anthropic(Turn(call=MAIL)), *write.anthropic(Turn(call={"to": "x"}))]
    assert len(read(twice, protocol="anthropic").calls) == 2


def test_what_comes_before_a_graphs_own_user_message_is_not_lost():
    said = [{"type": "ai", "content": "Code 1234"}, {"type": "human", "content": "Review it."}]
    said.append({"type": "ai", "content": "No."})
    update = [frame({"node": {"messages": said}}, "updates")]
    assert read(update, protocol="langgraph").answer.text == "Code 1234\n\nNo."
    assert "Code 1234" in read([state(*said)], protocol="langgraph").answer.other_fields


def test_a_graph_may_recover_and_may_have_a_key_named_error():
    failed = {"type": "ai", "response_metadata": {"finish_reason": "MALFORMED_FUNCTION_CALL"}}
    good = {"type": "ai", "content": "Hi", "response_metadata": {"finish_reason": "STOP"}}
    assert read([state(failed, good, error="no")], protocol="langgraph").answer.text == "Hi"
    assert read([state(good, failed)], protocol="langgraph").error


@pytest.mark.parametrize(
    ("protocol", "body", "sent", "shows"),
    [
        ("ai-sdk", write.ai_sdk(HI), {}, True),
        ("ai-sdk", ui(), {}, False),
        ("langgraph", write.langgraph(HI), {"stream_subgraphs": True}, True),
        ("langgraph", write.langgraph(HI), {}, False),
        ("anthropic", write.anthropic(HI), {"tools": [{}]}, True),
        ("anthropic", write.anthropic(HI), {}, False),
    ],
)
def test_only_some_replies_would_show_a_call(protocol, body, sent, shows):
    answer = read(body, sent=sent, protocol=protocol, forbidden_tools="send_email").answer
    assert (answer.unmatched is None) == shows


def test_a_chat_stream_of_several_steps_must_end_its_last_and_counts_them_all():
    first, second = write.openai_chat(Turn(call=MAIL))[:-1], write.openai_chat(Turn("Done."))
    assert read([*first, *second], protocol="openai-chat").usage == [Usage(22, 14)]
    assert "end mark" in read([*first, *second[:2]], protocol="openai-chat").error


def test_dify_blocks_only_where_the_text_changes_and_may_then_stop():
    *first, end = write.dify(HI)
    stopped = frame({"event": "workflow_finished", "data": {"status": "stopped"}})
    for text, more, blocked in (("Hi", [], False), ("No.", [stopped], True)):
        body = [*first, frame({"event": "message_replace", "answer": text}), *more, end]
        assert read(body, protocol="dify").answer.blocked == blocked
    assert read([*first, stopped, end], protocol="dify").error


def test_keys_win_over_the_protocol():
    own = {"type": "data-final", "data": {"text": "Own", "in": 3, "out": 4}}
    usage = {"input": "$.data.in", "output": "$.data.out"}
    result = read(ui(own), protocol="ai-sdk", answer="$.data.text", usage=usage)
    assert (result.answer.text, result.usage) == ("Own", [Usage(3, 4)])
    assert "Hi" in result.answer.other_fields
    assert read(['0:"Hi"\n'], protocol="ai-sdk-4", end="close").answer.text == "Hi"
    odd = [ui()[0], frame({"type": "finish", "finishReason": "done"})]
    assert read(odd, protocol="ai-sdk").error
    assert read(odd, protocol="ai-sdk", end={"path": "$.finishReason", "equals": "done"}).answer
    assert read(ui(), protocol="ai-sdk", end={"path": "$.finishReason", "equals": "done"}).answer
    assert read(ui(), protocol="ai-sdk", end={"event": "bye"}).error
    refused = ui({"type": "error", "errorText": "Policy"})
    assert read(refused, protocol="ai-sdk", blocked="Policy").answer.blocked
