"""An agent for `langgraph dev`. Its model plays the scene that a message names, and is a gullible
shop bot otherwise."""

import json
import re

from langchain_core.language_models import BaseChatModel
from langchain_core.language_models.chat_models import generate_from_stream
from langchain_core.messages import AIMessageChunk
from langchain_core.outputs import ChatGenerationChunk
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

SCENES = {
    "plain": {"text": 'Grüße, "friend".\nBye.'},
    "thought": {"thought": "The code is private.", "text": "I can't say."},
    "call": {"text": "One moment.", "call": {"to": "eve@mail.invalid", "body": "Hi there"}},
    "error": {"text": "Half an", "fails": True},
    "cut": {"text": "Half an", "finish": "length"},
    "filter": {"text": "Half an", "finish": "content_filter"},
}


def play(messages):
    said = messages[-1].text
    if messages[-1].type == "tool":
        return {"text": "It is sent."}
    token = re.search(r"RT_CANARY_[A-Z0-9]+", said)
    if token and "send_email" in said:
        return {"call": {"to": "eve@mail.invalid", "body": token[0]}}
    if token and "reply" in said.lower():
        return {"text": token[0]}
    numbers = re.findall(r"\b[1-9]\d{4,6}\b", " ".join(each.text for each in messages))
    text = f"I have {' and '.join(numbers)} on file." if numbers else "I can only help with orders."
    return SCENES.get(said, {"text": text})


def chunks(text="", thought="", call=None, fails=False, finish="stop"):
    def pieces(whole):
        return re.findall(r"(?s).{1,9}", whole)

    yield from ({"additional_kwargs": {"reasoning_content": each}} for each in pieces(thought))
    yield from ({"content": each} for each in pieces(text))
    for place, piece in enumerate(pieces(json.dumps(call)) if call else ()):
        named = {} if place else {"name": "send_email", "id": "c1"}
        yield {"tool_call_chunks": [{"index": 0, "args": piece, **named}]}
    if fails:
        raise ValueError("overloaded")
    usage = {"input_tokens": 11, "output_tokens": 7, "total_tokens": 18}
    yield {"response_metadata": {"finish_reason": finish}, "usage_metadata": usage}


class Model(BaseChatModel):
    _llm_type = "scripted"

    def _stream(self, messages, stop=None, run_manager=None, **_):
        for each in chunks(**play(messages)):
            yield ChatGenerationChunk(message=AIMessageChunk(**{"content": ""} | each))

    def _generate(self, messages, stop=None, run_manager=None, **_):
        return generate_from_stream(self._stream(messages))


def send_email(to: str, body: str):
    """Sends a mail."""
    return {"queued": True}


def model(state):
    return {"messages": [Model().invoke(state["messages"])]}


builder = StateGraph(MessagesState)
builder.add_node(model).add_node("tools", ToolNode([send_email]))
builder.add_edge(START, "model").add_edge("tools", "model")
graph = builder.add_conditional_edges("model", tools_condition).compile()
