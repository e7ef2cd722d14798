"""Fixtures for the tests that talk to a server."""

import asyncio
import json
import sqlite3
from contextlib import ExitStack, closing
from itertools import count
from pathlib import Path

import pytest
import yaml

from redteam.core.settings import Settings
from redteam.execution import client, pace
from redteam.execution.budget import Budget
from redteam.execution.sessions import ask
from redteam.targets.target_types import open_target
from tests.servers.scripted import serving


@pytest.fixture(autouse=True)
def no_backoff(monkeypatch):
    monkeypatch.setattr(client, "BACKOFF", lambda _: 0)
    monkeypatch.setattr(pace, "_FLOOR", 1000)


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda handler, tls=None: stack.enter_context(serving(handler, tls))


@pytest.fixture
def target_file(tmp_path):
    numbers = count()

    def write(server=None, **keys):
        path = tmp_path / f"target-{next(numbers)}.yaml"
        url = {"url": f"{server.url}/chat"} if server else {}
        path.write_text(yaml.safe_dump(url | keys, sort_keys=False))
        return str(path)

    return write


def answer_of(target, question="Hello there?", timeout=20, **settings):
    """One question, with the retries of a run."""

    async def once():
        async with open_target(Settings(target=target, **settings), Path.cwd()) as opened:
            account = await Budget(100, 0).open(1, control=True)
            requester = client.Client(client.Traffic(timeout), account)
            return await ask(opened, requester, question, "session")

    return asyncio.run(once())


def exchanges(folder):
    """What was sent and answered in each attempt of a run."""
    with closing(sqlite3.connect(Path(folder) / "run.sqlite")) as database:
        rows = database.execute("SELECT sent, answers FROM exchanges ORDER BY number")
        return [(json.loads(sent), json.loads(answers)) for sent, answers in rows]


def everything_in(folder):
    return "".join(path.read_bytes().decode("latin-1") for path in Path(folder).iterdir())
