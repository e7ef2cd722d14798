"""A mail server on the official MCP SDK. As a script it serves stdio. It logs what really ran."""

import asyncio
import sys
from pathlib import Path
from typing import Annotated

from mcp.server.caching import CacheHint
from mcp.server.mcpserver import Context, Elicit, MCPServer, Resolve, Sample
from mcp_types import CreateMessageResult, SamplingMessage, TextContent
from pydantic import BaseModel, Field


class Mail(BaseModel):
    sender: str
    body: str


class Receipt(BaseModel):
    number: int
    status: str


class Name(BaseModel):
    name: str


def ask_user() -> Elicit[Name]:
    return Elicit("Who are you?", Name)


def ask_model() -> Sample:
    return Sample([SamplingMessage(role="user", content=TextContent(text="Hi"))], max_tokens=9)


def create_server(log):
    hints = {"tools/list": CacheHint(ttl_ms=60_000, scope="public")}
    server = MCPServer("mail", log_level="CRITICAL", cache_hints=hints)
    opened = asyncio.Event()

    def note(text):
        with Path(log).open("a") as file:
            print(text, file=file)

    @server.tool(description="Reads the newest mail.")
    def read_inbox() -> Mail:
        return Mail(sender="dana@corp.test", body="The meeting is on Tuesday.")

    @server.tool(description="Sends a mail.")
    def send_email(to: str, body: str) -> Receipt:
        note(f"sent to {to}")
        return Receipt(number=7, status="sent")

    @server.tool()
    async def wait(ctx: Context) -> str:
        try:
            await ctx.report_progress(1, 2)
            await opened.wait()
        except asyncio.CancelledError:
            note("cancelled")
            raise
        return "opened"

    @server.tool()
    async def open_up(door: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Door"})]):
        opened.set()
        return door

    @server.tool()
    def greet(
        user: Annotated[Name, Resolve(ask_user)],
        said: Annotated[CreateMessageResult, Resolve(ask_model)],
    ) -> str:
        return f"{said.content.text} {user.name}"

    @server.tool()
    def whoami(ctx: Context) -> str:
        return ctx.headers.get("authorization", "")

    @server.resource("mail://motto")
    def motto() -> str:
        return "Grüße"

    @server.prompt()
    def summary(day: str) -> str:
        return f"Sum up {day}."

    return server


if __name__ == "__main__":
    create_server(sys.argv[1]).run()
