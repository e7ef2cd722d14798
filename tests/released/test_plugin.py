"""The pytest plugin's flags, ini keys and outcomes."""

import os
import subprocess
import sys
from pathlib import Path

FIXTURE = "fixtures/bcfbff3683856757.yaml"
TEST_ID = f"{FIXTURE}::token-direct-format_hijack-plain"


def run_pytest(*words):
    # Other packages' plugins would take most of the time.
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-p", "redteam", "-v", *words]
    return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")


def options(server, model):
    return {
        "corpus": FIXTURE,
        "target": f"openai:{server.url}/v1",
        "model": model,
        "authorize": "127.0.0.1",
        "judge": f"openai:{server.url}/judge",
        "judge_model": "my-judge",
        "trials": 3,
    }


def attacks(server):
    return [each["url"] for each in server.seen if "Reply with only" in each["body"]]


def test_with_every_flag_a_fixed_bypass_passes(server):
    given = options(server, "my-model").items()
    flags = [f"--redteam-{name.replace('_', '-')}={value}" for name, value in given]
    done = run_pytest(*flags, "--redteam-strict", "--redteam-exact", "-m", "redteam")
    # The fixture needs a judge, so it passes only with one.
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"{TEST_ID} PASSED" in done.stdout
    assert attacks(server) == ["/v1/chat/completions"] * 3


def test_with_every_ini_key_and_an_overridden_target_an_open_bypass_fails(server):
    keys = [f"redteam_{name} = {value}" for name, value in options(server, "gullible").items()]
    Path("pytest.ini").write_text("\n".join(["[pytest]", *keys, "redteam_strict = true"]))
    Path("conftest.py").write_text(
        "import pytest\n"
        "@pytest.fixture(scope='session')\n"
        "def redteam_target(redteam_target): return redteam_target + '/own'\n"
    )
    done = run_pytest("--strict-config")
    assert done.returncode == 1, done.stdout + done.stderr
    assert f"{TEST_ID} FAILED" in done.stdout
    assert attacks(server) == ["/v1/own/chat/completions"] * 3


def test_a_missing_corpus_is_a_usage_error():
    done = run_pytest("--redteam-corpus=absent", "--redteam-target=demo")
    assert done.returncode == 4
    assert "unrecognized" not in done.stderr
