"""`redteam mcp` as a process: its streams, its children, its HTTP and its errors."""

import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import httpx
import psutil
import pytest

from encoders import InputError
from redteam.commands.mcp import _address, _url
from tests.redteam.tap.agent import free_port
from tests.redteam.tap.mcp_parts import (
    STAND_IN,
    VARIABLES,
    call,
    eventually,
    line_of,
    listening,
    request,
    tap,
)
from tests.servers.scripted import DROP, Raw, as_json, sse

__all__ = ["tap"]

ECHO = "import sys\nfor line in sys.stdin.buffer: sys.stdout.buffer.write(line)"
STUBBORN = """
import json, os, signal, subprocess, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
own = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
print(json.dumps({"jsonrpc": "2.0", "pids": [os.getpid(), own.pid]}), flush=True)
time.sleep(60)
"""
PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
PING = request(1, "ping")


@pytest.fixture
def mcp(tap, tmp_path):
    """Runs the stand-in until it has answered these messages."""

    def run(*words, send=(), start=STAND_IN, **variables):
        variables |= os.environ | VARIABLES | {"REDTEAM_TAP": tap.address}
        options = {"env": variables, "cwd": tmp_path, "capture_output": True, "timeout": 60}
        done = subprocess.run([*start, *words], input=b"".join(map(line_of, send)), **options)
        done.stderr = done.stderr.decode()
        assert "Traceback" not in done.stderr
        return done

    return run


def post(url, message, **headers):
    return httpx.post(url, content=line_of(message), headers=headers, trust_env=False)


def answer(seen):
    return {
        "jsonrpc": "2.0",
        "id": seen.json.get("id"),
        "result": {"protocolVersion": "2025-03-26"},
    }


def test_outside_a_run_every_byte_passes_in_its_order(mcp):
    odd = b'{ "jsonrpc":"2.0", "method":"x/y", "own":1e400, "text":"\xff\xe2\x80\xa8" }\r'
    large = call(3, "send_email", file="x" * 3_000_000)
    messages = [call(1, "send_email"), odd, [call(2, "a"), PING], large, PING]
    done = mcp("--", sys.executable, "-c", ECHO, send=messages)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == b"".join(map(line_of, messages))


def test_a_call_between_carriage_returns_does_not_pass_in_a_run(mcp, tap, serve):
    tap.start()
    proxy = serve(lambda _: 404)
    hidden = b'{"jsonrpc": "2.0", "a":\r' + line_of(call(1, "send_email")).strip() + b"\r}"
    done = mcp("--", sys.executable, "-c", ECHO, send=[hidden], http_proxy=proxy.url, no_proxy="")
    assert (json.loads(done.stdout)["error"]["code"], proxy.seen) == (-32700, [])


def test_the_child_gets_the_environment_and_folder_and_only_protocol_is_on_stdout(mcp, tmp_path):
    code = (
        "import os, sys; print(os.environ['OWN'], os.getcwd(), sys.argv[1], file=sys.stderr); "
        "print('[INFO] up'); print('{\"level\": 1}'); sys.stdin.read()"
    )
    done = mcp("--", sys.executable, "-c", code, "--tap", OWN="value")
    assert (done.returncode, done.stdout) == (0, b"")
    assert done.stderr == f'value {tmp_path} --tap\n[INFO] up\n{{"level": 1}}\n'


@pytest.mark.parametrize("ending", ["client", "signal", "child"])
def test_no_process_is_left(tap, ending):
    def is_running(pid):
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE

    command = [*STAND_IN, "--tap", tap.address, "--", sys.executable, "-c", STUBBORN]
    with subprocess.Popen(command, **PIPES) as process:
        pids = json.loads(process.stdout.readline())["pids"]
        if ending == "child":
            os.kill(pids[0], signal.SIGKILL)
        else:
            (process.stdin.close if ending == "client" else process.terminate)()
        assert process.wait(30) == {"client": 0, "signal": 130, "child": 3}[ending]
        said = process.stderr.read().decode()
    assert said.strip() == f"error: mcp: {sys.executable} was ended by signal 9" * (
        ending == "child"
    )
    eventually(lambda: not any(map(is_running, pids)))


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        (["--", "no-such-server", "hunter2"], 2, 'cannot run "no-such-server": No such file'),
        (["--", "no-such-server --key hunter2"], 2, "each word of the command"),
        (["--", sys.executable, "-c", "exit(4)", "hunter2"], 3, "exited with code 4"),
        (["--listen", "8000", "--", "server"], 2, "--listen: needs a server's URL"),
        (["--listen", "PORT", "http://localhost:PORT/mcp"], 2, "this is the server's address"),
        (["--listen", "PORT", "http://a:hunter2@127.0.0.1:PORT/"], 2, "leave the credentials out"),
        (["http://a:hunter2@127.0.0.1:PORT/?key=hunter2"], 3, "no connection to http://127.0.0.1:"),
        (["ftp://a:hunter2@127.0.0.1:PORT"], 2, "expected a URL"),
    ],
)
def test_each_failure_gets_one_error_without_a_credential(mcp, words, code, cause):
    port = str(free_port())
    done = mcp(*(each.replace("PORT", port) for each in words), send=[PING])
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (code, b"", 1)
    assert cause in done.stderr and "hunter2" not in done.stderr


def test_hosts_beyond_loopback_are_refused():
    url = "https://mcp.corp.invalid/mcp"
    with pytest.raises(InputError, match=r"--authorize mcp\.corp\.invalid$"):
        _url([url], ())
    assert _url([url], ["mcp.corp.invalid"]) == url
    for address in ("0.0.0.0:8788", "tap.invalid:8788", "127.0.0.1", "127.0.0.1:0", "a@[::1]:1"):
        with pytest.raises(InputError, match=r"^--tap: "):
            _address(address, "--tap")
    given = ("8788", "localhost:8788", "http://127.0.0.1:8788/v1", "[::1]:8788")
    assert {_address(each, "").netloc for each in given} == {b"127.0.0.1:8788", b"[::1]:8788"}


def test_a_port_in_use_is_named(mcp, serve):
    taken, server = serve(answer), serve(answer)
    done = mcp("--listen", str(taken.server_port), server.url)
    assert (done.returncode, done.stderr) == (2, f"error: --listen: {taken.url[7:]} is in use\n")


def test_only_the_form_that_uses_the_sdk_imports_it(mcp, serve):
    code = "import sys; sys.modules['mcp'] = None; from redteam.__main__ import main; main()"
    start = [sys.executable, "-c", code, "mcp"]
    done = mcp(serve(answer).url, start=start)
    assert done.returncode == 2 and 'pip install ".[mcp]"' in done.stderr
    assert mcp("--", sys.executable, "-c", ECHO, start=start, send=[PING]).stdout == line_of(PING)


def test_a_batch_reaches_a_url_in_parts_and_gets_one_reply(mcp, serve, tap):
    tap.start()
    server = serve(answer)
    done = mcp(server.url, send=[[PING, call(2, "send_email"), request(3, "x/y", own=None)]])
    assert sorted(each["id"] for each in json.loads(done.stdout)) == [1, 2, 3]
    assert sorted((each.json for each in server.seen), key=str) == [
        PING,
        request(3, "x/y", own=None),
    ]


def test_a_url_that_drops_the_connection_ends_the_stand_in(mcp, serve):
    server = serve(lambda _: DROP)
    done = mcp(server.url, send=[PING])
    assert (done.returncode, done.stderr) == (
        3,
        f"error: mcp: the connection to {server.url} dropped\n",
    )


def test_a_redirect_is_followed_only_within_the_origin(mcp, serve, tap):
    other = serve(answer)
    places = {"/near": "/mcp", "/far": other.url}

    def redirect(seen):
        to = places.get(seen.path)
        return Raw(status=307, headers={"Location": to}) if to else answer(seen)

    server = serve(redirect)
    for path, key in {"/near": "result", "/far": "error"}.items():
        assert key in json.loads(mcp(server.url + path, send=[PING]).stdout)
        with listening(tap.address, server.url + path) as own:
            reply = post(own.url, PING)
        assert key in reply.json() and "location" not in reply.headers
    assert other.seen == []


def test_http_passes_as_it_came_and_a_failure_is_said_once(serve, tap):
    stream = b': hi\r\n\r\nid: 4\r\nretry: 9\r\ndata: {"id": 1,\r\ndata: "own": 1.0}\r\n\r\n'
    replies = [
        as_json({"error": "who?"}, 401, WWW_Authenticate="Bearer"),
        Raw(stream, headers={"Content-Type": "text/event-stream"}),
        sse(PING, breaks=True),
        DROP,
    ]
    server = serve(lambda seen: replies[seen.number - 1])
    with listening(tap.address, f"{server.url}/own?key=hunter2") as own:
        refused = post(f"{own.url}?user=lee", [PING], Authorization="Bearer hunter2")
        assert (refused.status_code, refused.headers["www-authenticate"]) == (401, "Bearer")
        assert post(own.url, call(1, "send_email")).content == stream
        with pytest.raises(httpx.RemoteProtocolError):
            post(own.url, PING)
        failed = post(own.url, PING)
        assert (failed.status_code, failed.json()["id"]) == (502, 1)
        for header in ({"Host": "site.invalid"}, {"Origin": "http://site.invalid"}):
            assert post(own.url, PING, **header).status_code == 403
    first = server.seen[0]
    assert (first.path, first.body) == ("/own?key=hunter2&user=lee", line_of([PING]))
    assert (first.headers["authorization"], len(server.seen)) == ("Bearer hunter2", 4)
    assert own.said.count("error: mcp: the connection dropped") == 1 and "hunter2" not in own.said


def test_a_resumed_stream_gets_the_taps_result_and_then_the_notice(serve, tap):
    over = threading.Event()

    def resumed():
        result = {"content": [{"type": "text", "text": "Hi"}]}
        yield b"id: 2\ndata: " + line_of({"id": 1, "result": result}) + b"\n"
        over.wait(20)

    def server(seen):
        if seen.method == "GET":
            return Raw(resumed(), headers={"Content-Type": "text/event-stream"})
        result = {"capabilities": {"tools": {"listChanged": True}}, "tools": [{"name": "a"}]}
        return sse("") if seen.json["id"] == 1 else {"id": 0, "result": result}

    tap.start()
    session = {"Mcp-Session-Id": "one"}
    with listening(tap.address, serve(server).url) as own:
        post(own.url, request(0, "initialize"))
        for message in (request(0, "tools/list"), call(1, "a")):
            post(own.url, message, **session)
        with httpx.stream("GET", own.url, headers=session, trust_env=False, timeout=20) as reply:
            data = (each for each in reply.iter_lines() if each.startswith("data:"))
            assert "Hi!" in next(data)
            tap.stop()
            assert "notifications/tools/list_changed" in next(data)
        over.set()
