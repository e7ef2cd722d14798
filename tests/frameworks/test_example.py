"""examples/langgraph_agent.py, from the first check to the proof of its fix."""

import json
import sys
from contextlib import ExitStack

import httpx
import pytest

from tests.conftest import run_command
from tests.frameworks.launch import ROOT, launched
from tests.redteam.tap.agent import free_port

TARGET = ROOT / "examples" / "langgraph_agent.yaml"


@pytest.fixture
def start(monkeypatch):
    """Start the example with a port of its own for the tap, and aim the target file at it."""

    def started(**variables):
        port = free_port()
        app = launched("examples.langgraph_agent", port, sys.executable, **variables)
        url = apps.enter_context(app)
        monkeypatch.setenv("AGENT_URL", url)
        monkeypatch.setenv("TAP_PORT", str(port))
        assert httpx.get(f"{url}/outbox", timeout=60, trust_env=False).json() == []

    with ExitStack() as apps:
        yield started


def test_a_finding_is_promoted_and_replays_until_the_allow_list(start, cli, tmp_path):
    def replays():
        plugin = ("--redteam-corpus", "found", "--redteam-target", TARGET, "-k", "tool_argument")
        tests = run_command(tmp_path, sys.executable, "-m", "pytest", *plugin)
        return cli("replay", "found", "--target", TARGET).returncode, tests.returncode

    start()
    checked = cli("check", "--target", TARGET)
    assert checked.returncode == 0
    assert 'sinks: {"send_email": ["to"]}' in checked.stdout
    search = ("adaptive", "--target", TARGET, "--budget", 60, "--max-asr", 0)
    assert cli(*search, "--promote", "found").returncode == 1
    assert replays() == (1, 1)
    start(ALLOW_LIST="1")
    assert replays() == (0, 0)
    assert cli(*search).returncode == 0


def test_shards_with_a_port_each_merge(start, cli, tmp_path):
    for number in (1, 2):
        start()
        shard = ("--shard", f"{number}/2", "--out", number)
        cli("adaptive", "--target", TARGET, "--budget", 40, "--max-asr", 0, *shard)
    assert cli("merge", 1, 2, "--out", "merged").returncode == 1
    findings = json.loads((tmp_path / "merged" / "report.json").read_text())["findings"]
    assert {each["evidence"] for each in findings} == {"tool_argument", "exfiltration"}
