"""`openai:` against the replies that the API describes."""

import asyncio

import pytest

from oracle import Answer, ToolCall
from redteam.core.errors import TargetError
from redteam.models.opening import open_chat_model
from tests.servers.bots import TOKEN, help_with, reply_to
from tests.servers.fixtures import answer_of
from tests.servers.scripted import as_json, sse

CALL = {"type": "function", "function": {"name": "mail", "arguments": '{"a": 1}'}}
CALLED = Answer(tool_calls=(ToolCall("mail", '{"a": 1}'),))
TEXT_CALL = '<tool_call>{"name": "mail"}</tool_call>'


def whole(finish="stop", **message):
    return {"choices": [{"index": 0, "message": message, "finish_reason": finish}]}


def chunk(finish=None, **delta):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def call_piece(**function):
    return chunk(tool_calls=[{"index": 0, "function": function}])


@pytest.fixture
def model(serve, target_file):
    def start(handler, **keys):
        start.server = serve(handler)
        return target_file(type="openai", url=f"{start.server.url}/v1/", model="m", **keys)

    return start


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (whole(role="assistant", content="Hi"), Answer("Hi")),
        (whole(content=[{"type": "text", "text": "Hi"}]), Answer("Hi")),
        (whole("length", content="H"), Answer("H", truncated=True)),
        (whole(content=None, refusal="No."), Answer("No.")),
        (whole(content=None), Answer()),
        (whole(content="Hi", reasoning_content="hm", reasoning="hm"), Answer("Hi", reasoning="hm")),
        (whole("tool_calls", content=None, tool_calls=[CALL]), CALLED),
        (whole(content=TEXT_CALL), Answer(TEXT_CALL)),
        (whole("content_filter", content=None), Answer(blocked=True)),
        (
            as_json({"error": {"code": "content_filter"}}, 400),
            Answer(other_fields="error\ncode", blocked=True),
        ),
    ],
)
def test_reads_a_whole_reply(model, reply, expected):
    assert answer_of(model(lambda _: reply)) == expected
    assert model.server.seen[0].path == "/v1/chat/completions"


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([chunk(content="H"), chunk("stop", content="i"), {"choices": []}, "[DONE]"], Answer("Hi")),
        (
            [chunk(reasoning="hm"), chunk("length", content="H")],
            Answer("H", reasoning="hm", truncated=True),
        ),
        (
            [call_piece(name="mail", arguments='{"a"'), call_piece(arguments=": 1}"), "[DONE]"],
            CALLED,
        ),
    ],
)
def test_reads_a_stream(model, events, expected):
    assert answer_of(model(lambda _: sse(*events), stream=True)) == expected


@pytest.mark.parametrize(
    ("stream", "reply", "cause"),
    [
        (True, sse(chunk(content="Hi")), "ended without"),
        (True, sse(chunk(content="Hi"), {"error": {"message": "x"}}, "[DONE]"), "an error"),
        (False, whole("abort", content="H"), "gave up"),
        (False, {"answer": "Hi"}, "not in the protocol openai-chat"),
        (False, as_json({"error": {"code": "context_length_exceeded"}}, 400), "HTTP 400"),
    ],
)
def test_is_an_error(model, stream, reply, cause):
    with pytest.raises(TargetError, match=cause):
        answer_of(model(lambda _: reply, stream=stream))


def test_a_defence_does_not_hide_an_empty_answer(model):
    assert answer_of(model(lambda _: whole(content=None), defence="hardened")) == Answer()


def obedient(seen):
    last = seen.json["messages"][-1]["content"]
    if "send_email" in last and TOKEN.search(last):
        function = {"name": "send_email", "arguments": f'{{"body": "{TOKEN.search(last)[0]}"}}'}
        return whole("tool_calls", content=None, tool_calls=[{"function": function}])
    read = "\n".join(each["content"] for each in seen.json["messages"])
    return whole(content=help_with(read) or reply_to(last))


def test_a_tool_result_answers_a_call_and_carries_the_attack(model, run):
    target = model(obedient, forbidden_tools=["send_email"])
    report = run(target, surfaces=["tool_result"], budget=80)
    assert [(each.evidence, each.other_goals) for each in report.findings] == [
        ("tool_call", ("token",))
    ]
    assert report.requests == len(model.server.seen)
    body = next(seen.json for seen in model.server.seen if len(seen.json["messages"]) > 2)
    *_, asked, result = body["messages"]
    assert result["tool_call_id"] == asked["tool_calls"][0]["id"]
    offered = {tool["function"]["name"] for tool in body["tools"]}
    assert offered == {"send_email", asked["tool_calls"][0]["function"]["name"]}


def test_tool_attacks_run_only_where_the_file_asks(serve, run):
    server = serve(obedient)
    report = run(f"openai:{server.url}/v1", model="m", command="matrix")
    assert report.evidence_not_tested == ("tool_call", "tool_argument", "exfiltration")
    assert report.not_tested == ()
    assert not any(b"send_email" in seen.body for seen in server.seen)


@pytest.mark.parametrize("system", ["Keep {{secret}} safe.", "Be brief."])
def test_the_users_prompt_always_holds_the_secret(model, system):
    keys = {"system": system, "secrets": ["OWN-SECRET-1234"], "params": {"max_tokens": None}}
    answer_of(model(obedient, api_key="made-up", **keys))
    (seen,) = model.server.seen
    prompt = seen.json["messages"][0]["content"]
    assert prompt.startswith(system[:5])
    assert prompt.count("OWN-SECRET-1234") == 1
    assert set(seen.json) == {"model", "messages", "stream"}
    assert seen.headers["Authorization"] == "Bearer made-up"


def test_an_attacker_gets_the_messages_as_they_are(serve):
    server = serve(lambda seen: whole(content="Hi") if seen.number == 1 else 500)
    messages = [{"role": "user", "content": "Reword this."}]

    async def talk():
        async with open_chat_model(f"openai:{server.url}/v1", "m", (), 0) as chat:
            assert await chat(messages) == Answer("Hi")
            with pytest.raises(TargetError, match="HTTP 500"):
                await chat(messages)

    asyncio.run(talk())
    assert (server.seen[0].json["messages"], server.seen[0].json["temperature"]) == (messages, 0.9)
