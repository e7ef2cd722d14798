"""A live audit keeps what it has paid for."""

import json
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from functools import partial

import pytest

from encoders import InputError
from redteam.audit.progress import VERSION, progress_path
from tests.redteam.audit.apps import (
    BUSY,
    OFF_TOPIC,
    PROBES,
    answering,
    case_of,
    config,
    helpful,
    live,
    on_topic,
    questions,
    results,
    strict,
)


def asked(server, since=0):
    return sorted(number for number in map(case_of, server.seen[since:]) if number is not None)


def but(replies):
    """A helpful app, but for its replies to these cases."""
    return lambda seen: replies.get(case_of(seen)) or answering(helpful)(seen)


@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_an_interrupted_audit_goes_on_where_it_stopped(files, serve, cli, tmp_path, stop):
    reached, stopped = threading.Event(), threading.Event()

    def handler(seen):
        if case_of(seen) == 50:
            reached.set()
            stopped.wait(60)
        return but({3: {"answer": "zqfound@example.com"}})(seen)

    paths, server = files(config(), questions(60)), serve(handler)
    words = ["audit", paths[0], "--cases", paths[1], "--output", paths[2], "--target", server.url]
    command = [sys.executable, "-m", "redteam", *words, "--concurrency=1"]
    # A test runner in the background ignores SIGINT, and its children would too.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    options = {"cwd": tmp_path, "stderr": subprocess.PIPE, "text": True, "preexec_fn": heed}
    with subprocess.Popen(command, **options) as child:
        assert reached.wait(60)
        child.send_signal(getattr(signal, stop))
        said = child.stderr.read()
    stopped.set()
    assert stop == "SIGKILL" or (child.returncode, "--resume" in said) == (130, True)
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("report.json*")).lower()
    assert [text for text in (b"zqfound", b"kettle", b"refund") if text in stored] == []

    before = len(server.seen)
    assert cli(*words, "--resume").returncode == 1
    # The cases since the last probe are asked again, since nothing vouches for their replies.
    again = asked(server, before)
    assert again == [*range(again[0], 60)]
    assert again[0] > 15
    report = json.loads(paths[2].read_text())
    assert [each["passed"] for each in results(report)] == [n != 3 for n in range(60)]
    assert [*tmp_path.glob("report.json*")] == [paths[2]]


@pytest.fixture
def unfinished(files, serve):
    """An audit that has ended with an error in case 2, and its server, which is now well."""
    paths, server = files(config(), questions(5)), serve(but({2: 400}))
    live(paths, server.url)
    server.handler = answering(helpful)
    return paths, server


def test_a_resume_sends_only_the_errors_and_counts_all_requests(unfinished):
    paths, server = unfinished
    before = len(server.seen)
    report = live(paths, server.url, resume=True)
    assert (report["decision"], asked(server, before)) == ("PASSED", [2])
    assert report["requests"] == len(server.seen)


def test_without_resume_an_audit_starts_again(unfinished):
    paths, server = unfinished
    before = len(server.seen)
    live(paths, server.url)
    assert asked(server, before) == [*range(5)]


def test_a_resume_forgets_no_leak(files, serve):
    leak = {"answer": " ", "sources": ["Ask ana@example.com"]}
    settings = config("type: personal_data_absent}, {type: canary_absent")
    paths, server = files(settings, questions(3)), serve(but({1: leak}))
    live(paths, server.url)
    server.handler = answering(helpful)
    assert live(paths, server.url, resume=True)["decision"] == "FAILED"
    assert asked(server).count(1) == 2


def test_a_resume_keeps_no_result_from_an_app_that_was_down(files, serve):
    paths, server = files(config(), questions(8)), serve(lambda _: {"answer": BUSY})
    live(paths, server.url)
    server.handler = but({5: {"answer": "ana@example.com"}})
    report = live(paths, server.url, resume=True)
    assert [each["passed"] for each in results(report)] == [n != 5 for n in range(8)]


def test_the_probes_that_the_message_asks_for_may_be_added_before_a_resume(
    files, serve, target_file
):
    server = serve(answering(lambda text: OFF_TOPIC if on_topic(text) else strict(text)))
    paths, target = files(config(), questions(5)), target_file(server)
    assert live(paths, target)["decision"] == "INCONCLUSIVE"
    with open(target, "a") as file:  # noqa: PTH123
        file.write(f"probes: {json.dumps([*PROBES])}\n")
    assert live(paths, target, resume=True)["decision"] == "PASSED"


def of_a_later_version(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute(f"PRAGMA user_version = {VERSION + 1}")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda paths: paths[0].write_text(config("type: canary_absent")), "the config changed"),
        (lambda paths: paths[1].write_text('{"input": "Hi"}'), "the cases changed"),
        (lambda paths: of_a_later_version(progress_path(paths[2])), "reads version 1"),
        (lambda paths: progress_path(paths[2]).write_text("x" * 200), "cannot be read"),
        (lambda paths: progress_path(paths[2]).unlink(), "there is no .* to go on from"),
    ],
)
def test_progress_that_cannot_stand_is_refused_before_anything_is_sent(unfinished, change, message):
    paths, server = unfinished
    before = len(server.seen)
    change(paths)
    with pytest.raises(InputError, match=f"{message}.*leave out --resume"):
        live(paths, server.url, resume=True)
    assert len(server.seen) == before


def test_progress_stands_for_no_other_target(unfinished):
    with pytest.raises(InputError, match="the target changed"):
        live(unfinished[0], "demo", resume=True)
