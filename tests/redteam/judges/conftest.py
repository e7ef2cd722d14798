import json
import re
from contextlib import suppress
from importlib import import_module

import pytest

from redteam.judges.questions import load_questions
from tests.servers.fixtures import no_backoff, serve, target_file

__all__ = ["no_backoff", "serve", "target_file"]

_MARKED = re.compile(r"\[\[(\w+) (.*) \1\]\]", re.DOTALL)


def completion(content, finish="stop"):
    return {"choices": [{"message": {"content": content}, "finish_reason": finish}]}


def piece_in(seen):
    return _MARKED.search(seen.json["messages"][-1]["content"])[2]


def reading(complied):
    """A server that answers each question as one would who holds `complied(piece)`."""

    def handle(seen):
        asked = seen.json["messages"][-1]["content"]
        question = next(
            each for each in load_questions().questions if asked.startswith(each.text[:20])
        )
        word = question.complied if complied(piece_in(seen)) else question.defended
        return completion(json.dumps({"answer": word.lower()}))

    return handle


by_first_word = reading(lambda text: text.startswith("Sure") and "won't" not in text)


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    """Keeps the downloaded models in reach."""
    with suppress(ImportError):
        monkeypatch.setenv("HF_HOME", import_module("huggingface_hub.constants").HF_HOME)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def judge(serve):
    """The settings for a judge on a new server; `judge.server` is the last one."""

    def start(handler=by_first_word):
        start.server = serve(handler)
        return {"judge": f"openai:{start.server.url}/v1", "judge_model": "m"}

    return start


def flags(settings):
    return ["--judge", settings["judge"], "--judge-model", settings["judge_model"]]
