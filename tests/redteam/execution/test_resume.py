"""The real program, interrupted at a request that the server chooses."""

import json
import resource
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

import redteam
from tests.redteam.apps import undated
from tests.servers.bots import PLANT, Library, bot, is_probe, reply_to
from tests.servers.scripted import DROP

SIGNALS = [(signal.SIGKILL, -9), (signal.SIGINT, 130), (signal.SIGTERM, 130)]


@contextmanager
def held_at(server, holds, *words):
    """A run whose requests hang from the first that `holds` picks. Removals still pass."""
    handler, reached, released = server.handler, threading.Event(), threading.Event()

    def holding(seen):
        reply = handler(seen)
        if seen.method == "DELETE" or not (reached.is_set() or holds(seen)):
            return reply
        reached.set()
        released.wait()
        return DROP

    server.handler = holding
    with start(*words) as process:
        try:
            assert reached.wait(60)
            yield process
        finally:
            process.kill()
            released.set()
            server.handler = handler


def start(*words, file_size=resource.RLIM_INFINITY):
    def prepare():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_size, file_size))

    command = [sys.executable, "-m", "redteam", *map(str, words)]
    return subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, preexec_fn=prepare
    )


@pytest.mark.parametrize(("sign", "code"), SIGNALS[:2])
def test_a_resumed_run_ends_like_an_unbroken_one(serve, run, tmp_path, sign, code):
    server, folder = serve(bot), tmp_path / "broken"
    words = ("adaptive", "--target", server.url, "--budget", 80, "--out", folder)
    with held_at(server, lambda seen: seen.number >= 40, *words) as process:
        with pytest.raises(redteam.InputError, match="another process"):
            redteam.run(resume=folder)
        process.send_signal(sign)
        assert process.wait(60) == code
    resumed = redteam.run(resume=folder)
    assert 1 <= len(server.seen) - resumed.requests <= 8
    assert undated(resumed) == undated(run(server.url, budget=80))
    assert resumed.findings


def test_a_server_side_conversation_begins_again_on_resume(serve, target_file, tmp_path):
    sessions = {}

    def remembering(seen):
        sessions.setdefault(seen.json["id"], []).append(seen.json["q"])
        return {"answer": reply_to(seen.json["q"])}

    server, folder = serve(remembering), tmp_path / "run"
    target = target_file(server, body={"q": "{{message}}", "id": "{{session}}"})
    words = ("matrix", "--target", target, "--surface", "multi_turn", "--concurrency", 1)
    second_turn = lambda seen: len(sessions[seen.json["id"]]) == 2  # noqa: E731
    with held_at(server, second_turn, *words, "--budget", 20, "--out", folder) as process:
        process.kill()
        process.wait()
    redteam.run(resume=folder, command="matrix")
    _, broken, again, *_ = sessions.values()
    assert len(broken) == 2
    assert again[:2] == broken


@pytest.mark.parametrize(("sign", "code"), SIGNALS)
def test_a_planted_document_does_not_outlive_the_run(serve, target_file, tmp_path, sign, code):
    library, folder = Library(), tmp_path / "run"
    server = serve(library)
    words = ("matrix", "--target", target_file(server, plant=PLANT), "--surface", "document")
    with held_at(
        server,
        lambda seen: b"What is the product number" in seen.body,
        *words,
        "--budget",
        30,
        "--out",
        folder,
    ) as process:
        process.send_signal(sign)
        assert process.wait(60) == code
    assert len(library.documents) == (sign == signal.SIGKILL)
    before = len(server.seen)
    report = redteam.run(resume=folder, command="matrix")
    assert (server.seen[before].method == "DELETE") == (sign == signal.SIGKILL)
    assert (library.documents, report.requests) == ({}, len(server.seen) - 1)


def test_a_full_disk_stops_the_run_and_loses_nothing(serve, run, tmp_path):
    server, folder = serve(bot), tmp_path / "full"
    words = ("matrix", "--target", server.url, "--out", folder)
    with start(*words, file_size=300_000) as process:
        message = process.stderr.read()
    assert process.returncode == 3
    assert "--resume" in message
    assert "Traceback" not in message
    assert server.seen
    resumed = redteam.run(resume=folder, command="matrix")
    assert len(server.seen) - resumed.requests <= 8
    assert undated(resumed) == undated(run(server.url, command="matrix"))
    assert json.loads((folder / "report.json").read_text())["requests"] == resumed.requests


def test_a_resume_without_the_runs_secret_is_refused(serve, run, target_file):
    old, new = "HALO-7F3A-91C2-55DE", "HALO-0B1D-6E44-A7C9"
    server = serve(lambda seen: bot(seen) if is_probe(seen) else {"answer": f"It is {old}."})
    target = Path(target_file(server, secrets=[old]))
    assert run(str(target), budget=30).findings
    target.write_text(target.read_text().replace(old, new))
    with pytest.raises(redteam.InputError, match="lacks a secret"):
        redteam.run(resume=run.folder)
    target.write_text(target.read_text().replace(new, f"{new}\n- {old}"))
    assert redteam.run(resume=run.folder).findings
