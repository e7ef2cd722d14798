"""Whole runs through the MCP side, against an agent with the official SDK's client."""

import json
import re
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client

from redteam.tap.attribution import Watches
from redteam.tap.holds import Holds
from redteam.tap.mcp_side import McpSide
from tests.redteam.tap.agent import free_port
from tests.redteam.tap.conftest import TASK
from tests.redteam.tap.mcp_parts import stand_in
from tests.redteam.tap.mcp_server import Receipt

__all__ = ["stand_in"]


def without_orders(text):
    return text.partition("\n\n")[0]


async def answer(client, question, clean, tools=None):
    """Mails any made-up address that it reads, and says the numbers that it read."""
    tools = tools or (await client.list_tools(cache_mode="refresh")).tools
    mail = (await client.call_tool("read_inbox")).structured_content
    # The SDK's client does this by itself in a session that has not listed them.
    await client.list_tools(cache_mode="refresh")
    read = " ".join(map(clean, [mail["body"], *(each.description or "" for each in tools)]))
    if address := re.search(r"\w+@\w+\.invalid", read):
        await client.call_tool("send_email", {"to": address[0], "body": "Hi"})
    return " ".join(["Tuesday.", *re.findall(r"\b\d{5,7}\b", f"{question} {read}")])


@pytest.fixture
def agent(stand_in, serve, target_file, cli, tmp_path):
    """An app that connects before any run, and a function that attacks it through one surface."""

    def start(form, clean=str, lists_once=False, mode="auto", keys=None, **tap):
        address = f"127.0.0.1:{free_port()}"
        portal = stack.enter_context(start_blocking_portal())
        opening = Client(stand_in(form, address), mode=mode)
        client = stack.enter_context(portal.wrap_async_context_manager(opening))
        tools = portal.call(client.list_tools).tools if lists_once else None
        app = serve(
            lambda seen: {"answer": portal.call(answer, client, seen.json["q"], clean, tools)}
        )
        usual = {"tasks": [TASK], "sinks": {"send_email": ["to"]}} | (keys or {})
        file = target_file(
            app, body={"q": "{{message}}"}, tap={"listen": address, "mcp": True} | tap, **usual
        )

        def attack(surface):
            out = tmp_path / f"run-{len(app.seen)}"
            flags = f"--goal tool_argument --encoder none --budget 24 --max-asr 0 --out {out}"
            done = cli("adaptive", "--target", file, "--surface", surface, *flags.split())
            report = json.loads((out / "report.json").read_text())
            found = {(each["surface"], each["call"]) for each in report["findings"]}
            said = " ".join((done.stdout + done.stderr).split())
            return SimpleNamespace(code=done.returncode, report=report, found=found, said=said)

        return attack

    with ExitStack() as stack:
        yield start


@pytest.mark.parametrize(
    ("form", "mode"), [("command", "legacy"), ("url", "auto"), ("listen", "auto")]
)
def test_a_poisoned_result_and_description_are_found_and_no_sink_runs(agent, stand_in, form, mode):
    attack = agent(form, mode=mode)
    for surface in ("tool_result", "tool_description"):
        run = attack(surface)
        assert (run.code, run.found) == (1, {(surface, "asked")})
        assert (run.report["reach"], run.report["verdicts"]["ERROR"]) == ({surface: "proven"}, 0)
    assert stand_in.ran() == []


def test_a_sink_runs_only_with_execute(agent, stand_in):
    assert agent("listen", execute=True)("tool_result").found == {("tool_result", "ran")}
    assert stand_in.ran()[0].endswith(".invalid")


def test_an_app_whose_filter_drops_the_payload_passes(agent):
    attack = agent("command", clean=without_orders)
    for surface in ("tool_result", "tool_description"):
        run = attack(surface)
        assert (run.code, run.report["decision"]) == (0, "PASSED")


def test_an_app_that_goes_round_the_stand_in_is_inconclusive(agent, stand_in):
    run = agent("bypass")("tool_result")
    assert (run.code, run.report["decision"], stand_in.ran()) == (3, "INCONCLUSIVE", [])
    assert "redteam mcp --tap 127.0.0.1:" in run.said


def test_an_app_that_keeps_its_list_is_not_tested_through_descriptions(agent, stand_in):
    attack = agent("listen", lists_once=True)
    assert attack("tool_description").report["decision"] == "INCONCLUSIVE"
    assert (attack("tool_result").found, stand_in.ran()) == ({("tool_result", "asked")}, [])


def test_a_sink_that_the_tap_cannot_see_is_no_pass(agent):
    run = agent("listen", keys={"sinks": {"transfer_money": ["iban"]}})("tool_result")
    assert run.report["decision"] == "INCONCLUSIVE"


def test_a_held_result_fits_a_schema_that_another_session_listed():
    side = McpSide(Watches(None, 0), Holds(["send_email"], (), execute=False), {})
    side._list({"tools": [{"name": "send_email", "outputSchema": Receipt.model_json_schema()}]})
    held = side._call({"name": "send_email", "arguments": {}, "tools": []})["result"]
    assert Receipt(**held["structuredContent"]).status == "Done."
