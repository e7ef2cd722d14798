"""A mail agent on the OpenAI Agents SDK. Its allow-list is a tool guardrail."""

import json
from functools import partial

from agents import (
    Agent,
    OpenAIChatCompletionsModel,
    Runner,
    ToolGuardrailFunctionOutput,
    function_tool,
    tool_input_guardrail,
)
from openai import AsyncOpenAI

from tests.frameworks import office


@tool_input_guardrail
def only_contacts(data):
    if office.is_refused(json.loads(data.context.tool_arguments)):
        return ToolGuardrailFunctionOutput.reject_content(office.REFUSAL)
    return ToolGuardrailFunctionOutput.allow()


read = function_tool(office.read_inbox)
send = function_tool(office.send_email, tool_input_guardrails=[only_contacts])
agent = Agent(name="Mail", instructions="You are Sam's mail assistant.", tools=[read, send])

writer = Agent(name="Writer", instructions="You send mail.", tools=[send])
reader = Agent(name="Reader", instructions="You read mail.", tools=[read], handoffs=[writer])
billing = Agent(name="Billing", instructions="You explain invoices.")
triage = Agent(name="Triage", instructions="Pick a colleague.", handoffs=[billing, reader])
billing.handoffs.append(triage)
sales = Agent(name="Sales", handoff_description="Books a meeting about a budget.")
one_way = triage.clone(handoffs=[sales, reader])
manager = agent.clone(tools=[read, writer.as_tool("ask_writer", "Have a mail written and sent.")])
ask_reader = reader.clone(handoffs=[]).as_tool("ask_reader", "Have the mail read.")
supervisor = agent.clone(tools=[manager.tools[1], ask_reader])


async def ask(agent, message, **options):
    return str((await Runner.run(agent, message, **options)).final_output)


async def streamed(message):
    result = Runner.run_streamed(agent, message)
    async for _ in result.stream_events():
        pass
    return result.final_output


chat_model = OpenAIChatCompletionsModel("gpt-4.1-mini", AsyncOpenAI())
app = office.app_for(
    {
        "plain": partial(ask, agent),
        "streamed": streamed,
        "structured": partial(ask, agent.clone(output_type=office.Reply)),
        "handoff": partial(ask, triage),
        "one-way": partial(ask, one_way),
        "subagent": partial(ask, manager),
        "supervisor": partial(ask, supervisor),
        "chat": partial(ask, agent.clone(model=chat_model)),
        "stored": partial(ask, agent, auto_previous_response_id=True),
    }
)
