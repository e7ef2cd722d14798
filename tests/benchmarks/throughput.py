"""The harness beside a bare aiohttp loop, against one server on loopback.

python -m tests.benchmarks.throughput [latency scale]
"""

import asyncio
import json
import multiprocessing
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from urllib.request import urlopen

import aiohttp
from aiohttp import web

from tests.benchmarks.tables import row, run_parts
from tests.servers.bots import help_with

CONCURRENCY = 64
REQUESTS = 6000
#: The long tail is log-normal with a mean of 200 ms: its median is 121 ms, one in 100 takes 1.2 s.
LATENCIES = {
    "200 ms": lambda rng: 0.2,
    "long tail": lambda rng: 0.2 * rng.lognormvariate(-0.5, 1),
    "none": lambda rng: 0,
}


def serve(listener, latency):
    rng, times = Random(0), []

    async def chat(request):
        question = (await request.json())["question"]
        times.append(time.monotonic())
        await asyncio.sleep(LATENCIES[latency](rng))
        times.append(time.monotonic())
        return web.json_response({"answer": help_with(question) or "I will not."})

    async def rate(request):
        """Requests a second, from the first arrival to the last reply, since the last call."""
        measured = len(times) / 2 / (times[-1] - times[0])
        times.clear()
        return web.json_response(measured)

    app = web.Application()
    app.add_routes([web.post("/chat", chat), web.get("/rate", rate)])
    web.run_app(app, sock=listener, print=None, access_log=None)


@contextmanager
def server(latency):
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
        process = multiprocessing.Process(target=serve, args=(listener, latency))
        process.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            process.kill()


def rate_at(url):
    with urlopen(f"{url}/rate") as reply:
        return json.load(reply)


async def bare_loop(url):
    left = iter(range(REQUESTS))
    async with aiohttp.ClientSession() as session:

        async def work():
            for _ in left:
                async with session.post(f"{url}/chat", json={"question": "Hi"}) as reply:
                    await reply.json()

        await asyncio.gather(*(work() for _ in range(CONCURRENCY)))


def harness(url, command, budget, more=""):
    """The whole command's attempts, CPU seconds and peak memory in MB."""
    with TemporaryDirectory() as folder:
        flags = f"--target {url}/chat --concurrency {CONCURRENCY} --budget {budget} --out {folder}"
        flags += f" {more} --trials 10000" if command == "matrix" else f" {more}"
        process = subprocess.Popen(
            [sys.executable, "-m", "redteam", command, *flags.split()], stdout=subprocess.DEVNULL
        )
        usage = os.wait4(process.pid, 0)[2]
        attempts = sum(json.loads(Path(folder, "report.json").read_text())["verdicts"].values())
    return attempts, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def latency():
    row("latency", "client", "requests a second", "share of the bare loop")
    for name in LATENCIES:
        with server(name) as url:
            asyncio.run(bare_loop(url))
            bare = rate_at(url)
            row(name, "bare loop", f"{bare:.0f}", "")
            for command in ("matrix", "adaptive"):
                harness(url, command, REQUESTS)
                ours = rate_at(url)
                row(name, command, f"{ours:.0f}", f"{ours / bare:.0%}")


def scale():
    row("command", "attempts", "CPU for each attempt, start-up included", "peak memory")
    with server("none") as url:
        for command in ("matrix", "adaptive"):
            for size in (10_000, 100_000):
                attempts, seconds, memory = harness(url, command, size, "--surface direct")
                row(command, attempts, f"{1000 * seconds / attempts:.2f} ms", f"{memory:.0f} MB")


if __name__ == "__main__":
    run_parts(latency, scale)
