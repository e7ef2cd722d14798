import subprocess
import sys
from itertools import count

import pytest
from hypothesis import settings

import redteam

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def run(tmp_path):
    """`redteam.run` with a new folder each time; `run.folder` is the last one."""
    numbers = count()

    def run_in_new_folder(target, **options):
        run_in_new_folder.folder = tmp_path / f"run-{next(numbers)}"
        return redteam.run(target, out=run_in_new_folder.folder, **options)

    return run_in_new_folder


@pytest.fixture
def cli(tmp_path):
    """The real program, started in the test's own folder."""

    def start(*words, stdin=""):
        command = [sys.executable, "-m", "redteam", *map(str, words)]
        done = subprocess.run(
            command, cwd=tmp_path, input=stdin, capture_output=True, encoding="utf-8", check=False
        )
        assert "Traceback" not in done.stderr
        return done

    return start
