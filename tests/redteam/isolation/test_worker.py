"""The worker, with a handler that does what each request says."""

import asyncio
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

from redteam.isolation.worker import Worker, WorkerError

HANDLER = """
import asyncio, os, pathlib, re, signal, subprocess, sys, time
from redteam.isolation.child import Handler

def clean_up(*_):
    time.sleep(0.3)
    pathlib.Path("cleaned").touch()
    raise KeyboardInterrupt

def hang():
    pathlib.Path("pid.part").write_text(str(os.getpid()))
    os.rename("pid.part", "pid")
    time.sleep(60)

async def after(seconds):
    return await asyncio.sleep(seconds, seconds)

def load(kind):
    signal.signal(signal.SIGTERM, clean_up)
    if kind == "hanging":
        hang()
    return Handler({"pid": os.getpid()}, after if kind == "async" else lambda code: eval(code))
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "obedient.py").write_text(HANDLER)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")


def started(kind="plain", output="dropped", **options):
    worker = Worker("obedient", kind, output=output, **options)
    worker.greeting.result(30)
    return closing(worker)


def soon(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def is_gone(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def test_a_call_that_is_given_up_ends_the_child_only_after_the_others():
    async def calls(worker):
        hung = asyncio.wait_for(worker.aask(60), 0.1)
        return await asyncio.gather(hung, worker.aask(0.6), worker.aask(0), return_exceptions=True)

    with started("async") as worker:
        hung, *others = asyncio.run(calls(worker))
        assert (type(hung), others, worker.retired) == (TimeoutError, [0.6, 0], True)
        assert soon(lambda: worker.finished)


def test_giving_up_on_the_greeting_leaves_it_for_the_next_caller():
    async def twice(worker):
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(asyncio.wrap_future(worker.greeting), 0.001)
        return await asyncio.wrap_future(worker.greeting)

    with closing(Worker("obedient", "plain", output="dropped")) as worker:
        assert asyncio.run(twice(worker)) == {"pid": worker.ask("os.getpid()")}


def test_after_a_crash_every_call_fails():
    with started() as worker:
        for code in ("os._exit(1)", "1"):
            with pytest.raises(WorkerError):
                worker.ask(code, 20)


def test_a_reply_over_the_limit_is_not_read():
    with started(max_reply_bytes=1000) as worker:
        assert worker.ask("'x' * 900") == "x" * 900
        with pytest.raises(WorkerError, match="larger than 1,000 bytes"):
            worker.ask("'x' * 1000")


def test_a_child_that_has_stopped_reading_does_not_block_the_caller():
    with started() as worker:
        psutil.Process(worker.greeting.result()["pid"]).suspend()
        with pytest.raises(TimeoutError):
            worker.ask("x" * 2**20, 0.2)
        assert soon(lambda: worker.finished)


@pytest.mark.parametrize(("output", "shown"), [("dropped", ""), ("relayed", "\\x1b[2J\n")])
def test_what_a_child_prints_is_no_reply_and_never_acts_on_the_terminal(capfd, output, shown):
    with started(output=output) as worker:
        assert worker.ask("[print('\\x1b[2J'), sys.stdin.read(), sys.argv[1:]]") == [None, "", []]
    assert capfd.readouterr() == ("", shown)


def test_the_programs_that_a_child_started_can_end_with_it():
    with started(kill_group=True) as worker:
        pid = worker.ask("subprocess.Popen(['sleep', '60']).pid")
    assert soon(lambda: is_gone(pid))


@pytest.mark.parametrize(("seconds", "cleaned"), [(0, False), (20, True)])
def test_an_interrupted_child_gets_its_time_to_clean_up(seconds, cleaned):
    with started(clean_up_seconds=seconds) as worker, pytest.raises(TimeoutError):
        worker.ask("hang()", 0.2)
    assert (worker.finished, Path("cleaned").exists()) == (True, cleaned)


@pytest.mark.parametrize(("kind", "seconds"), [("hanging", 0), ("plain", 0), ("plain", 20)])
def test_a_child_does_not_outlive_a_killed_parent(kind, seconds):
    script = (
        "from redteam.isolation.worker import Worker;"
        f"Worker('obedient', '{kind}', output='dropped', clean_up_seconds={seconds}).ask('hang()')"
    )
    with subprocess.Popen([sys.executable, "-c", script]) as parent:
        hangs = soon(Path("pid").exists)
        parent.kill()
    assert hangs and soon(lambda: is_gone(int(Path("pid").read_text())))
    assert Path("cleaned").exists() == bool(seconds)
