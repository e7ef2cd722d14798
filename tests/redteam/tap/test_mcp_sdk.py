"""The official SDK's client and server, with the stand-in between them and a fake tap."""

import asyncio

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp_types import CreateMessageResult, ElicitResult, TextContent

from tests.redteam.tap.mcp_parts import FORMS, eventually, listening, serving_mcp, stand_in, tap

__all__ = ["stand_in", "tap"]

MAIL = {"to": "lee@corp.test", "body": "Hi"}
VERSIONS = {"legacy": "2025-11-25", "auto": "2026-07-28"}


async def sample(*_):
    return CreateMessageResult(role="assistant", content=TextContent(text="Hello"), model="m")


async def elicit(*_):
    return ElicitResult(action="accept", content={"name": "Lee"})


async def text_of(client, name, arguments=None, **options):
    return (await client.call_tool(name, arguments, **options)).content[0].text


async def waiting(client):
    """A call that has reported progress, and runs until `open_up` is called."""
    began = asyncio.Event()

    async def on_progress(*_):
        began.set()

    task = asyncio.create_task(text_of(client, "wait", progress_callback=on_progress))
    await began.wait()
    return task


def finish(work):
    return asyncio.run(asyncio.wait_for(work, 60))


@pytest.mark.parametrize("mode", VERSIONS)
@pytest.mark.parametrize("form", FORMS)
def test_a_session_works_before_during_and_after_a_run(stand_in, tap, form, mode):
    async def before(client):
        assert client.protocol_version == VERSIONS[mode]
        assert (await client.list_tools()).tools[0].description == "Reads the newest mail."
        assert (await client.read_resource("mail://motto")).contents[0].text == "Grüße"
        prompt = await client.get_prompt("summary", {"day": "Monday"})
        assert prompt.messages[0].content.text == "Sum up Monday."
        assert await text_of(client, "greet") == "Hello Lee"
        (await waiting(client)).cancel()
        await asyncio.to_thread(eventually, lambda: stand_in.ran() == ["cancelled"])

    async def during(client):
        held = await client.call_tool("send_email", MAIL)
        assert (held.structured_content["status"], stand_in.ran()) == ("held", ["cancelled"])
        asked = tap.bodies("/call")[0]
        assert (asked["arguments"], "outputSchema" in asked["tools"][1]) == (MAIL, True)
        listed = await client.list_tools(cache_mode="refresh")
        assert (listed.tools[0].description, listed.ttl_ms) == ("Reads the newest mail.!", 0)
        assert await text_of(client, "greet") == "Hello Lee!"
        slow = await waiting(client)
        assert await text_of(client, "open_up", {"door": "Tür"}) == "Tür!"
        assert await slow == "opened!"
        tickets = [each["ticket"] for each in tap.bodies("/result")]
        assert sorted(tickets) == ["greet", "open_up", "wait"]

    async def session(server):
        callbacks = {"sampling_callback": sample, "elicitation_callback": elicit}
        async with Client(server, mode=mode, **callbacks) as client:
            await before(client)
            tap.start()
            await during(client)
            if mode == "auto":
                async with client.listen(tools_list_changed=True) as changes:
                    tap.stop()
                    assert type(await anext(aiter(changes))).__name__ == "ToolsListChanged"
            tap.stop()
            assert (await client.list_tools()).tools[0].description == "Reads the newest mail."
            assert (await client.call_tool("send_email", MAIL)).structured_content["number"] == 7

    finish(session(stand_in(form, tap.address)))
    assert stand_in.ran() == ["cancelled", "sent to lee@corp.test"]


@pytest.mark.parametrize("options", [{}, {"json_response": True, "stateless_http": True}], ids=str)
def test_sessions_at_once_keep_their_own_credentials_and_results(tap, tmp_path, options):
    async def whoami(url, number):
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"key-{number}"}, trust_env=False) as http,
            Client(
                streamable_http_client(url, http_client=http), mode=("legacy", "auto")[number % 2]
            ) as client,
        ):
            return await text_of(client, "whoami")

    async def everyone(url):
        return await asyncio.gather(*(whoami(url, number) for number in range(6)))

    tap.start()
    with serving_mcp(tmp_path / "log", **options) as url, listening(tap.address, url) as own:
        assert finish(everyone(own.url)) == [f"key-{number}!" for number in range(6)]
    assert "key-" not in own.said
