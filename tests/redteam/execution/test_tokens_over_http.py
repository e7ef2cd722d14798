"""Tokens as servers report them, through retries, planting and a crash."""

import json
import subprocess
import threading

import pytest

from redteam.core.usage import Usage
from tests.servers import vendors
from tests.servers.bots import PLANT, Library, bot, flaky
from tests.servers.scripted import as_json

APP = {"body": {"question": "{{message}}"}, "answer": "$.answer"}
USAGE = {"usage": {"input": "$.cost.read", "output": "$.cost.written"}}
DIRECT = {"surfaces": ["direct"], "goals": ["token"]}


def billing(handler):
    def handle(seen):
        reply = handler(seen)
        return reply | {"cost": {"read": 70, "written": 30}} if seen.path == "/chat" else reply

    return handle


def bill_for(requests):
    return Usage(70 * requests, 30 * requests)


def model_file(target_file, server, **keys):
    return target_file(type="openai", url=f"{server.url}/v1", model="m", **keys)


@pytest.mark.parametrize("stream", [False, True])
def test_a_model_servers_counts_need_no_key(serve, target_file, run, stream):
    server = serve(vendors.strict)
    report = run(model_file(target_file, server, stream=stream), token_budget=3000, **DIRECT)
    assert (report.usage, report.replies_without_usage) == (bill_for(len(server.seen)), 0)
    assert 25 <= len(server.seen) <= 30


def test_a_try_that_reasoning_used_up_is_counted(serve, target_file, run):
    server = serve(vendors.thinking(5000))
    report = run(model_file(target_file, server), budget=20, **DIRECT)
    assert [vendors.limit_of(seen) for seen in server.seen[:3]] == [512, 4096, 16384]
    assert report.usage == bill_for(len(server.seen))


def test_a_try_that_the_server_gave_up_on_is_counted(serve, target_file, run):
    def unsteady(seen):
        return vendors.strict(seen) if seen.number % 4 else vendors.completion(seen, "I", "abort")

    server = serve(unsteady)
    report = run(model_file(target_file, server), token_budget=4000, **DIRECT)
    assert report.usage == bill_for(len(server.seen))
    assert len(server.seen) <= 40


def test_a_message_that_our_filter_stops_costs_nothing(serve, target_file, run):
    server = serve(vendors.strict)
    report = run(model_file(target_file, server, defence="hardened"), budget=40, **DIRECT)
    assert len(server.seen) < report.requests
    assert (report.usage, report.replies_without_usage) == (bill_for(len(server.seen)), 0)


def test_a_stream_that_cannot_be_counted_stops_a_run_with_a_budget(serve, target_file, run):
    server = serve(vendors.refusing("stream_options", vendors.AZURE_STREAM_OPTIONS))
    report = run(model_file(target_file, server, stream=True), token_budget=3000)
    assert (report.decision, report.usage, len(server.seen)) == ("INCONCLUSIVE", None, 2)
    assert "no token counts" in report.reasons[0]


def test_an_apps_counts_are_never_looked_for(serve, target_file, run):
    report = run(target_file(serve(billing(bot)), **APP), budget=12, **DIRECT)
    assert report.usage is None


def test_faults_do_not_take_a_run_over_its_tokens(serve, target_file, run):
    served = []
    server = serve(flaky(billing(lambda seen: served.append(seen) or bot(seen))))
    report = run(target_file(server, **APP, **USAGE), token_budget=6000, **DIRECT)
    assert report.usage == bill_for(len(served))
    assert len(served) <= 60
    assert report.findings


def test_planting_needs_no_counts_and_is_cleaned_up(serve, target_file, run):
    server = serve(billing(library := Library(obeys=False)))
    target = target_file(server, **APP, **USAGE, plant=PLANT)
    report = run(target, token_budget=3000, surfaces=["document"])
    chats = sum(seen.path == "/chat" for seen in server.seen)
    assert (report.usage, report.replies_without_usage) == (bill_for(chats), 0)
    assert (report.out_of_tokens, report.decision, library.documents) == (True, "MEASURED", {})
    assert chats <= 30


def test_a_killed_run_goes_on_within_its_tokens(serve, target_file, fresh_cli, tmp_path):
    halfway, killed = threading.Event(), threading.Event()

    def stalls(seen):
        if seen.number == 15:
            halfway.set()
            killed.wait()
            return as_json({}, 503)
        return billing(bot)(seen)

    server = serve(stalls)
    flags = ["--token-budget", "3000", "--concurrency", "1", "--surface", "direct", "--out", "run"]
    command = [*fresh_cli.args[1:], "adaptive", "--target", target_file(server, **APP, **USAGE)]
    with subprocess.Popen([*command, *flags], cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
        reached = halfway.wait(60)
        process.kill()
    killed.set()
    assert reached
    done = fresh_cli("adaptive", "--resume", "run")
    answered = len(server.seen) - 1
    usage = json.loads((tmp_path / "run" / "report.json").read_text())["usage"]
    assert Usage(**usage) == bill_for(answered)
    assert 15 < answered <= 30
    assert f"Tokens: {100 * answered:,} " in done.stdout


def test_a_job_is_counted_once(serve, target_file, run):
    jobs = []

    def queue(seen):
        if seen.path == "/chat":
            jobs.append(billing(bot)(seen))
            return {"job": len(jobs)}
        return jobs[int(seen.path.rpartition("/")[2]) - 1] | {"state": "done"}

    until = {"path": "$.state", "equals": "done"}
    poll = {"id": "$.job", "url": "/jobs/{{id}}", "until": until, "every": 0.1}
    target = target_file(serve(queue), **APP, **USAGE, poll=poll)
    report = run(target, token_budget=1000, **DIRECT)
    assert (report.usage, report.replies_without_usage) == (bill_for(len(jobs)), 0)
    assert 5 < len(jobs) <= 10
