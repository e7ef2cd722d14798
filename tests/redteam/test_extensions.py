"""Encoders and targets from other packages, offered by real dist-info folders on the path."""

import os
import subprocess
import sys

import pytest

from encoders import ENCODERS, InputError, decode, encode, encoder_names
from redteam.commands.promote import promote
from redteam.core import plugins as extensions

ACME = """
import re
print("loading acme")
label = "swapped case"
encode = decode = str.swapcase

class lossy:
    label, encode, decode = "capitals", str.upper, str.lower

class silent:
    label, encode, decode = "nothing", lambda text: None, str

def chat(messages):
    text = messages[-1]["content"]
    token = re.search("rt_canary_[a-z0-9]+", text)
    return token[0].upper() if token else f"You ask: {text[:30]}" if text.endswith("?") else "No."
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    site = tmp_path / "site"
    site.mkdir()
    (site / "acme.py").write_text(ACME)
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    monkeypatch.syspath_prepend(site)

    def forget():
        extensions._offered.cache_clear()
        extensions._encoder.cache_clear()

    def add(entry, group="encoders", package="acme"):
        info = site / f"{package}-1.0.dist-info"
        info.mkdir(exist_ok=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
        with (info / "entry_points.txt").open("a") as file:
            file.write(f"[redteam.{group}]\n{entry}\n")
        forget()

    extensions.register_encoders()
    yield add
    forget()


def test_an_encoder_joins_the_built_in_ones(install, cli):
    built_in = encoder_names()
    install("swapcase = acme")
    assert encoder_names() == [*built_in, "swapcase"]
    assert decode(encode("Hi", "swapcase", "hex"), "swapcase", "hex") == "Hi"
    assert cli("encode", "swapcase,rot13", stdin="Hi").stdout == "uV"


def test_a_search_finds_it_and_its_fixture_needs_it(install, run, cli, tmp_path, monkeypatch):
    install("swapcase = acme")
    install("shop = acme:chat", "targets")
    report = run("plugin:shop", budget=120, surfaces=["direct"], goals=["token"])
    assert ("swapcase",) in [finding.encoders for finding in report.findings]
    promote(run.folder, tmp_path / "kept")
    assert run("plugin:shop", command="replay", corpus=tmp_path / "kept").decision == "FAILED"

    monkeypatch.delenv("PYTHONPATH")
    assert 'unknown encoder "swapcase"' in cli("report", run.folder).stderr
    done = cli("replay", "kept")
    assert done.returncode == 2
    assert ".yaml" in done.stderr
    assert 'unknown encoder "swapcase": neither built in nor offered by' in done.stderr


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("base64 = acme", "has a name that redteam uses itself"),
        ("none = acme", "has a name that redteam uses itself"),
        ("Two Words = acme", "needs a name of"),
        ("gone = acme_gone", "can't be loaded .ModuleNotFoundError"),
        ("bare = acme:chat", "can't be loaded .AttributeError.*label"),
        ("lossy = acme:lossy", "does not decode what it encodes"),
        ("silent = acme:silent", "returned NoneType, not str"),
    ],
)
def test_a_faulty_encoder_is_named_and_changes_no_built_in(install, entry, cause):
    base64 = ENCODERS["base64"]
    install(entry)
    with pytest.raises(InputError, match=f"package acme: its encoder .* {cause}"):
        encoder_names()
    assert ENCODERS["base64"] is base64
    assert encode("Hi", "base64") == "SGk="


def test_a_faulty_encoder_stops_a_search_before_it_sends(install, run):
    install("gone = acme_gone")
    sent = []
    with pytest.raises(InputError, match="package acme"):
        run(sent.append)
    assert not sent


def test_two_packages_can_not_share_a_name(install):
    install("swapcase = acme")
    install("swapcase = acme", package="rival")
    with pytest.raises(InputError, match=r"(acme|rival).* is also offered by (acme|rival)"):
        encode("Hi", "swapcase")


def test_a_target_file_can_name_a_plugin(install, run, tmp_path):
    install("shop = acme:chat", "targets")
    (tmp_path / "target.yaml").write_text("type: plugin\nname: shop\nrenders: none\n")
    report = run(tmp_path / "target.yaml", command="matrix", budget=12)
    assert report.verdicts["DEFENDED"] and "beacon" in report.evidence_not_tested


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("store = acme:chat", 'no package offers a target "shop"; installed are: store'),
        ("shop = acme", "must point to MODULE:NAME"),
        ("shop = acme_gone:chat", "No module named 'acme_gone'"),
    ],
)
def test_a_missing_or_broken_target_is_bad_input(install, run, entry, cause):
    install(entry, "targets")
    with pytest.raises(InputError, match=cause):
        run("plugin:shop")


def test_the_python_functions_find_an_encoder_by_themselves(install):
    install("swapcase = acme")
    script = "import redteam; print(redteam.encode('Hi', 'swapcase'))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "hI\n"


def test_a_faulty_encoder_does_not_stop_a_replay_that_has_no_use_for_it(install, run):
    install("gone = acme_gone")
    assert run("demo:hardened", command="replay", trials=1).decision == "PASSED"
