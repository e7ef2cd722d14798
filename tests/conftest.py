import subprocess
import sys
from functools import partial
from itertools import count
from pathlib import Path

import pytest
from hypothesis import settings

import redteam
from tests.servers.fork_server import forking_program

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-fork", action="store_true", help="a new interpreter for each command")


def pytest_collection_modifyitems(items):
    """The tests of real models go first: begun last, one would leave the other workers idle."""
    items.sort(key=lambda item: not item.get_closest_marker("model"))


@pytest.fixture
def run(tmp_path):
    """`redteam.run` with a new folder each time; `run.folder` is the last one."""
    numbers = count()

    def run_in_new_folder(target, **options):
        run_in_new_folder.folder = tmp_path / f"run-{next(numbers)}"
        return redteam.run(target, out=run_in_new_folder.folder, **options)

    return run_in_new_folder


@pytest.fixture(scope="session")
def program(pytestconfig):
    """The path of `redteam`. Forks are for Linux: they can crash the system libraries of macOS."""
    if pytestconfig.getoption("no_fork") or sys.platform != "linux":
        yield Path(sys.executable).with_name("redteam")
    else:
        with forking_program() as path:
            yield path


@pytest.fixture
def cli(program, tmp_path):
    """The program, in the test's own folder."""
    return partial(run_command, tmp_path, program)


@pytest.fixture
def fresh_cli(tmp_path):
    """`cli` in a new interpreter, for a test of imports or of what is read at start-up."""
    return partial(run_command, tmp_path, sys.executable, "-m", "redteam")


def run_command(folder, *words, stdin=""):
    done = subprocess.run(
        list(map(str, words)), cwd=folder, input=stdin, capture_output=True, encoding="utf-8"
    )
    assert "Traceback" not in done.stderr
    return done
