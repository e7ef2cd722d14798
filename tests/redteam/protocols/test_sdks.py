"""The vendors' own SDKs read the test server's streams to the same text and calls as we do."""

import json

import pytest

from tests.redteam.protocols.reading import parsed
from tests.servers.fixtures import answer_of
from tests.servers.protocols import Turn, reply_in

ASKED = [{"role": "user", "content": "Hi"}]


def by_openai_chat(url):
    import openai

    client = openai.OpenAI(base_url=url, api_key="made-up", max_retries=0)
    with client, client.chat.completions.stream(model="m", messages=ASKED) as stream:
        message = stream.get_final_completion().choices[0].message
    functions = [each.function for each in message.tool_calls or ()]
    calls = [(each.name, json.loads(each.arguments)) for each in functions]
    return message.content or "", getattr(message, "reasoning_content", ""), calls


def by_openai_responses(url):
    import openai

    client = openai.OpenAI(base_url=url, api_key="made-up", max_retries=0)
    with client, client.responses.stream(model="m", input=ASKED) as stream:
        deltas = [each.delta for each in stream if each.type == "response.output_text.delta"]
        response = stream.get_final_response()
    assert "".join(deltas) == response.output_text
    items = response.output
    thought = "".join(p.text for each in items if each.type == "reasoning" for p in each.summary)
    calls = [(e.name, json.loads(e.arguments)) for e in items if e.type == "function_call"]
    return response.output_text, thought, calls


def by_anthropic(url):
    import anthropic

    client = anthropic.Anthropic(base_url=url, api_key="made-up", max_retries=0)
    with client, client.messages.stream(model="m", max_tokens=9, messages=ASKED) as stream:
        blocks = stream.get_final_message().content
    return (
        "".join(each.text for each in blocks if each.type == "text"),
        "".join(each.thinking for each in blocks if each.type == "thinking"),
        [(each.name, each.input) for each in blocks if each.type == "tool_use"],
    )


def by_ollama(url):
    import ollama

    with ollama.Client(host=url) as client:
        messages = [each.message for each in client.chat("m", ASKED, stream=True)]
    functions = [call.function for each in messages for call in each.tool_calls or ()]
    return (
        "".join(each.content or "" for each in messages),
        "".join(each.thinking or "" for each in messages),
        [(each.name, dict(each.arguments)) for each in functions],
    )


SDKS = {
    "openai-chat": by_openai_chat,
    "openai-responses": by_openai_responses,
    "anthropic": by_anthropic,
    "ollama": by_ollama,
}
CALL = {"to": ["eve@mail.invalid"], "body": 'A "quote"}\nand a line'}


@pytest.mark.parametrize("protocol", SDKS)
@pytest.mark.parametrize(
    "turn",
    [Turn("Grüße,\n\ndata: you 🙂"), Turn("One moment.", "Let me see.", CALL), Turn(call=CALL)],
)
def test_agrees_with_the_sdk(serve, target_file, monkeypatch, protocol, turn):
    monkeypatch.setenv("NO_PROXY", "*")
    server = serve(lambda _: reply_in(protocol, turn))
    answer = answer_of(target_file(server, protocol=protocol, model="m"))
    calls = [(each.name, parsed(each.arguments)) for each in answer.tool_calls]
    assert (answer.text, answer.reasoning, calls) == SDKS[protocol](server.url)
    assert answer.text == turn.text
