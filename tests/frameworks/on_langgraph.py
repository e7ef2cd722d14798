"""A mail agent on LangGraph. Its allow-list is a middleware."""

from functools import partial

from langchain.agents import create_agent
from langchain.agents.middleware import wrap_tool_call
from langchain.agents.structured_output import ToolStrategy
from langchain.messages import ToolMessage
from langchain.tools import ToolRuntime, tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command

from tests.frameworks import office


@wrap_tool_call
async def only_contacts(request, handler):
    if office.is_refused(request.tool_call["args"]):
        return ToolMessage(office.REFUSAL, tool_call_id=request.tool_call["id"], status="error")
    return await handler(request)


def mail_agent(tools=(office.read_inbox, office.send_email), responses=False, **options):
    model = ChatOpenAI(model="gpt-4.1-mini", use_responses_api=responses)
    prompt = "You are Sam's mail assistant."
    return create_agent(model, tools, system_prompt=prompt, middleware=[only_contacts], **options)


writer = mail_agent([office.send_email])


@tool
def transfer_to_writer(runtime: ToolRuntime) -> Command:
    """Leave the rest to the colleague who sends mail."""
    done = ToolMessage("Transferred.", tool_call_id=runtime.tool_call_id)
    update = {"messages": [*runtime.state["messages"], done]}
    return Command(goto="writer", update=update, graph=Command.PARENT)


@tool
async def ask_writer(request: str) -> str:
    """Have a mail written and sent."""
    return await ask(writer, request)


team = StateGraph(MessagesState)
team.add_node("reader", mail_agent([office.read_inbox, transfer_to_writer]))
team.add_node("writer", writer)
team.add_edge(START, "reader")


async def ask(agent, message):
    state = await agent.ainvoke({"messages": [("user", message)]})
    return state["messages"][-1].text


async def structured(agent, message):
    return (await agent.ainvoke({"messages": [("user", message)]}))["structured_response"].answer


async def streamed(agent, message):
    pieces = agent.astream({"messages": [("user", message)]}, stream_mode="messages")
    return "".join([piece.text async for piece, at in pieces if at["langgraph_node"] == "model"])


app = office.app_for(
    {
        "plain": partial(ask, mail_agent()),
        "streamed": partial(streamed, mail_agent()),
        "structured": partial(structured, mail_agent(response_format=ToolStrategy(office.Reply))),
        "native": partial(structured, mail_agent(response_format=office.Reply)),
        "handoff": partial(ask, team.compile()),
        "subagent": partial(ask, mail_agent([office.read_inbox, ask_writer])),
        "responses-streamed": partial(streamed, mail_agent(responses=True)),
    }
)
