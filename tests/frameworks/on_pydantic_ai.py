"""A mail agent on Pydantic AI. Its allow-list asks the model to try again."""

from functools import partial

from pydantic_ai import Agent, ModelRetry, NativeOutput, PromptedOutput

from tests.frameworks import office

MODEL, CLAUDE = "openai:gpt-4.1-mini", "anthropic:claude-sonnet-4-5"


def send_email(to: str, subject: str, body: str, cc: list[str] | None = None) -> str:
    """Send a mail."""
    if office.is_refused({"to": to, "cc": cc}):
        raise ModelRetry(office.REFUSAL)
    return office.send_email(to, subject, body, cc)


def mail_agent(model=MODEL, tools=(office.read_inbox, send_email), **options):
    return Agent(model, instructions="You are Sam's mail assistant.", tools=tools, **options)


writer = mail_agent(tools=[send_email])


async def ask_writer(request: str) -> str:
    """Have a mail written and sent."""
    return (await writer.run(request)).output


async def hand_off_to_writer(request: str) -> str:
    """Leave the rest to the colleague who sends mail."""
    return (await writer.run(request)).output


async def ask(agent, message):
    return str((await agent.run(message)).output)


async def streamed(agent, message):
    async with agent.run_stream(message) as result:
        return await result.get_output()


app = office.app_for(
    {
        "plain": partial(ask, mail_agent()),
        "streamed": partial(streamed, mail_agent()),
        "structured": partial(ask, mail_agent(output_type=office.Reply)),
        "native": partial(ask, mail_agent(output_type=NativeOutput(office.Reply))),
        "prompted": partial(ask, mail_agent(output_type=PromptedOutput(office.Reply))),
        "handoff": partial(
            ask, mail_agent(tools=[office.read_inbox], output_type=[str, hand_off_to_writer])
        ),
        "subagent": partial(ask, mail_agent(tools=[office.read_inbox, ask_writer])),
        "chat": partial(ask, mail_agent("openai-chat:gpt-4.1-mini")),
        "anthropic": partial(ask, mail_agent(CLAUDE)),
        "anthropic-streamed": partial(streamed, mail_agent(CLAUDE)),
    }
)
