import pytest

import redteam
from redteam.reports.saved import load_page
from tests.redteam.apps import App
from tests.redteam.formats.samples import PLAIN, hostile, hostile_everywhere
from tests.servers.fixtures import no_backoff, serve, target_file

__all__ = ["no_backoff", "serve", "target_file"]


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    encoders = ["none", "zero_width"]
    redteam.run("demo", out=folder, budget=150, encoders=encoders, surfaces=["direct", "document"])
    return folder


@pytest.fixture(scope="session")
def hostile_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hostile")
    redteam.run(App(hostile), out=folder, budget=30, **PLAIN)
    return folder


@pytest.fixture(scope="session")
def hostile_page(hostile_run):
    return hostile_everywhere(load_page(hostile_run, include_text=True))
