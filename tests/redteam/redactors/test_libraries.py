"""The real libraries. Each runs in a process of its own, where any use of a socket is fatal."""

import json
import subprocess
import sys
from importlib.util import find_spec

import pytest

from redteam.redactors.finders import Unavailable, load_finder
from tests.redteam.redactors.rows import row, write_rows

MODEL = "dslim/bert-base-NER"

OFFLINE = """
import json, os, sys

sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(9))
from redteam.redactors.finders import Unavailable, load_finder

text = sys.stdin.read()
for spec in sys.argv[1:]:
    try:
        print(json.dumps([[text[s.start : s.end], s.label] for s in load_finder(spec)(text, "de")]))
    except Unavailable as error:
        print(json.dumps(str(error)))
"""


def needs(module):
    return pytest.mark.skipif(not find_spec(module), reason=f"{module} is not installed")


def found_offline(text, *specs):
    command = [sys.executable, "-c", OFFLINE, *specs]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    return list(map(json.loads, done.stdout.splitlines()))


@pytest.fixture(scope="module")
def model():
    from huggingface_hub import snapshot_download

    snapshot_download(
        MODEL, allow_patterns=["*.json", "*.txt", "*.safetensors"], ignore_patterns="*/*"
    )
    return f"hf:{MODEL}"


@pytest.mark.model
@needs("transformers")
def test_a_model_reads_past_its_window_offline_and_a_missing_one_is_not_fetched(model):
    text = "The weather was fine and nothing happened. " * 60 + "We then flew to Berlin."
    spans, advice = found_offline(text, model, "hf:example/absent")
    assert spans == [["Berlin", "LOCATION"]]
    assert "hf download example/absent" in advice


@pytest.mark.model
@needs("transformers")
def test_the_gate_tells_what_a_real_model_covers(model, cli, tmp_path):
    write_rows(tmp_path / "c.jsonl", row("name", "Ada Lind", text="I met Ada Lind today."), row())
    cli("redactor", "--redactor", model, "--corpus=c.jsonl", "--output=r.json")
    results = json.loads((tmp_path / "r.json").read_text())["case_results"]
    assert [(each["bypassed"], each["error"]) for each in results] == [(False, None), (True, None)]


@pytest.mark.parametrize(
    "spec",
    [
        pytest.param("presidio", marks=needs("presidio_analyzer")),
        pytest.param("scrubadub", marks=needs("scrubadub")),
    ],
)
def test_a_library_finds_identifiers_offline_under_the_common_labels(spec):
    (spans,) = found_offline("Write to jo@example.com about the SSN 219-09-9998.", spec)
    assert spans[0] == ["jo@example.com", "EMAIL"]
    assert spans[-1] == ["219-09-9998", "SSN"]
    assert "URL" not in dict(spans).values()


@pytest.mark.parametrize("spec", ["presidio", "scrubadub"])
def test_a_missing_library_is_named_with_its_extra(monkeypatch, spec):
    for module in ("spacy", "scrubadub"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(Unavailable, match=rf'pip install "\.\[{spec}\]"'):
        load_finder(spec)
